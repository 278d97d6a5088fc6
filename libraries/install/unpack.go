package install

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The limits on a package, far above any real one.
const (
	maxArchiveBytes  = 2 << 30
	maxUnpackedBytes = 8 << 30
	maxFiles         = 10_000
)

var errArchiveTooLarge = fmt.Errorf("its archive is over the size limit of %d GiB, or %d GiB and %d files unpacked",
	maxArchiveBytes>>30, maxUnpackedBytes>>30, maxFiles)

// unpack extracts a provider's archive into the empty folder dir.
func unpack(ctx context.Context, archive, dir string, r release) error {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return fmt.Errorf("its archive is damaged: %w", err)
	}
	defer reader.Close()
	if err := checkEntries(reader.File); err != nil {
		return err
	}
	for _, entry := range reader.File {
		if err := errors.Join(context.Cause(ctx), extract(entry, dir)); err != nil {
			return fmt.Errorf("unpacking %q: %w", entry.Name, err)
		}
	}
	path, err := findExecutable(dir, r)
	if err != nil {
		return err
	}
	return os.Chmod(path, 0o755) // archives made on Windows carry no modes
}

// checkEntries may trust the sizes, since the zip reader refuses data beyond them.
func checkEntries(entries []*zip.File) error {
	var total uint64
	for _, entry := range entries {
		total += min(entry.UncompressedSize64, maxUnpackedBytes+1)
		switch {
		case len(entries) > maxFiles || total > maxUnpackedBytes:
			return errArchiveTooLarge
		case !filepath.IsLocal(entry.Name) || strings.Contains(entry.Name, `\`):
			return fmt.Errorf("its archive holds %q, a path that leaves the package's folder", entry.Name)
		case entry.Mode().Type()&^fs.ModeDir != 0:
			return fmt.Errorf("its archive holds %q, which is a link or a device", entry.Name)
		}
	}
	return nil
}

func extract(entry *zip.File, dir string) error {
	path := filepath.Join(dir, entry.Name)
	if entry.Mode().IsDir() {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	in, err := entry.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|entry.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	// The file's hash is about to be remembered, so a power cut must not change it.
	return errors.Join(err, out.Sync(), out.Close())
}

// findExecutable returns the provider's program in a package's folder.
func findExecutable(dir string, r release) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry.Name(), r.executablePrefix())
		if ok && !entry.IsDir() && (rest == "" || rest[0] == '_' || rest[0] == '.') {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", fmt.Errorf("the package of %s holds no program named %s", r, r.executablePrefix())
}
