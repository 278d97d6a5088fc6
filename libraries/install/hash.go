package install

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/engine/engine/internal/checksum"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/safefile"
)

func isContentHash(hash string) bool { return strings.HasPrefix(hash, "h1:") }

// fileSums holds the sums of files that need not be read again, by their clean names.
type fileSums map[string]checksum.Sum

// hashFolder returns the "h1:" hash of dir. It is remembered under home, which is where
// dir stays or is about to be moved.
func (c cache) hashFolder(dir, home string, known fileSums) (string, error) {
	names, err := listFiles(dir)
	if err != nil {
		return "", err
	}
	return c.remembered(home, dir, names, func() (string, error) { return hashListed(dir, names, known) })
}

// hashListed returns the "h1:" hash of the named files in dir.
func hashListed(dir string, names []string, known fileSums) (string, error) {
	return hashFiles(names, func(name string) (checksum.Sum, error) {
		if sum, ok := known[name]; ok {
			return sum, nil
		}
		return sumOf(os.Open(filepath.Join(dir, name)))
	})
}

// hashFiles returns an "h1:" hash: the SHA-256 of what sha256sum prints for the files, in
// the order of their names.
func hashFiles(names []string, sumByName func(name string) (checksum.Sum, error)) (string, error) {
	listing := sha256.New()
	for _, name := range slices.Sorted(slices.Values(names)) {
		if strings.Contains(name, "\n") {
			return "", diag.Failf("provider-install", "the name of its file %q has a line break", name)
		}
		sum, err := sumByName(name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(listing, "%x  %s\n", sum, name)
	}
	return "h1:" + base64.StdEncoding.EncodeToString(listing.Sum(nil)), nil
}

// sumOf takes the results of opening a file, and reads and closes it.
func sumOf(file io.ReadCloser, openErr error) (checksum.Sum, error) {
	if openErr != nil {
		return checksum.Sum{}, openErr
	}
	defer file.Close()
	return checksum.Copy(io.Discard, file)
}

func listFiles(dir string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// hashEntries returns the "h1:" hash that Terraform gives a zip archive, which covers
// every entry by its name. It returns "" if each entry is a file under its plain name,
// since the hash is then that of the unpacked folder. An entry such as "docs/" or
// "./LICENSE" makes the two differ.
func hashEntries(zipPath string, known fileSums) (string, error) {
	archive, err := zip.OpenReader(zipPath)
	if err != nil {
		return "", err
	}
	defer archive.Close()
	differs := func(entry *zip.File) bool { return entry.Mode().IsDir() || !fs.ValidPath(entry.Name) }
	if !slices.ContainsFunc(archive.File, differs) {
		return "", nil
	}
	var names []string
	entries := map[string]*zip.File{}
	for _, entry := range archive.File {
		names = append(names, entry.Name)
		entries[entry.Name] = entry
	}
	return hashFiles(names, func(name string) (checksum.Sum, error) {
		if sum, ok := known[path.Clean(name)]; ok {
			return sum, nil
		}
		return sumOf(entries[name].Open())
	})
}

// hashArchive returns the "zh:" hash of a file.
func (c cache) hashArchive(path string) (string, error) {
	return c.remembered(path, filepath.Dir(path), []string{filepath.Base(path)}, func() (string, error) {
		sum, err := sumOf(os.Open(path))
		return fmt.Sprintf("zh:%x", sum), err
	})
}

// remembered returns what compute gave for key before, unless one of the files has
// since changed in size, time or identity. A provider can be over a gigabyte.
func (c cache) remembered(key, dir string, names []string, compute func() (string, error)) (string, error) {
	var stats strings.Builder
	for _, name := range names {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		if !info.Mode().IsRegular() {
			return "", diag.Failf("provider-install", "%s is not a regular file", filepath.Join(dir, name))
		}
		fmt.Fprintf(&stats, "%q %d %d %d\n", name, info.Size(), info.ModTime().UnixNano(), fileID(info))
	}
	if c.dir == "" {
		return compute()
	}
	// A note is the hash, then a checksum of that hash and of the files' sizes, times and
	// IDs. So it stops matching when a file changes, and when the note itself is damaged.
	note := func(hash string) string {
		return fmt.Sprintf("%s v1 %x\n", hash, sha256.Sum256([]byte(hash+stats.String())))
	}
	path := c.path("hashes", fmt.Sprintf("%x", sha256.Sum256([]byte(key))))
	saved, _ := os.ReadFile(path)
	if hash, _, _ := strings.Cut(string(saved), " "); string(saved) == note(hash) {
		return hash, nil
	}
	unsavedKey := key + "\n" + stats.String()
	if hash, ok := unsavedHashes.Load(unsavedKey); ok && c.readOnly {
		return hash.(string), nil
	}
	hash, err := compute()
	if err != nil {
		return "", err
	}
	if c.readOnly {
		unsavedHashes.Store(unsavedKey, hash)
	} else {
		safefile.WriteCache(path, []byte(note(hash)))
	}
	return hash, nil
}

// unsavedHashes keeps, for the life of the process, what a read-only cache cannot note.
var unsavedHashes sync.Map
