package install

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/safefile"
)

// Mirror copies the locked providers' packages for the platforms into dir, beside
// what it holds. The folder then serves as a filesystem or a network mirror.
func (in *Installer) Mirror(ctx context.Context, dir string, platforms []string) error {
	return in.eachOffer(ctx, platforms, func(r release, o *offer, p pin) error {
		home := filepath.Join(dir, mirrorPaths(r.source)[0])
		if err := os.MkdirAll(home, 0o755); err != nil {
			return err
		}
		var pkg *installed
		err := publish(filepath.Join(home, r.archiveName()), func(out *os.File) (err error) {
			if o.url != nil {
				pkg, err = in.accept(ctx, r, o, p, out.Name())
				return err
			}
			pkg, err = in.accept(ctx, r, o, p, "")
			if err != nil {
				return err
			}
			return writeArchive(out, o)
		})
		if err != nil {
			return err
		}
		return addToIndex(home, pkg)
	})
}

// publish replaces a file of a mirror, which a web server must be able to read.
func publish(path string, fill func(*os.File) error) error {
	return safefile.Replace(path, func(f *os.File) error {
		_ = f.Chmod(0o644) // some file systems have no modes
		return fill(f)
	})
}

// writeArchive copies a local archive, or makes one of a folder.
func writeArchive(out io.Writer, o *offer) error {
	if o.file != "" {
		return copyFrom(out, o.file)
	}
	names, err := listFiles(o.dir)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	for _, name := range names {
		if err := addFile(archive, name, filepath.Join(o.dir, name)); err != nil {
			return err
		}
	}
	return archive.Close()
}

// addFile follows links, which zip.Writer.AddFS refuses.
func addFile(archive *zip.Writer, name, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(info.Mode())
	entry, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	return copyFrom(entry, path)
}

func copyFrom(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func addToIndex(home string, pkg *installed) error {
	// Terraform checks a download by its entries, and older engines by its files.
	hashes := []string{pkg.contentHash}
	entriesHash, err := hashEntries(filepath.Join(home, pkg.archiveName()), nil)
	if err != nil {
		return err
	}
	if entriesHash != "" {
		hashes = append(hashes, entriesHash)
	}
	listed := mirrorVersion{Archives: map[string]mirrorArchive{pkg.platform: {URL: pkg.archiveName(), Hashes: hashes}}}
	index := mirrorIndex{Versions: map[string]struct{}{pkg.version: {}}}
	if err := mergeJSON(filepath.Join(home, pkg.version+".json"), listed); err != nil {
		return err
	}
	return mergeJSON(filepath.Join(home, "index.json"), index)
}

// mergeJSON lays the entries of added over those in the file.
func mergeJSON[T mirrorVersion | mirrorIndex](path string, added T) error {
	var merged T
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &merged)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return diag.Failf("provider-mirror", "cannot add to %s: %w", path, err)
	}
	data, _ = json.Marshal(added)
	_ = json.Unmarshal(data, &merged) // decoding keeps a map's other entries
	data, _ = json.MarshalIndent(merged, "", "  ")
	return publish(path, func(f *os.File) error {
		_, err := f.Write(append(data, '\n'))
		return err
	})
}
