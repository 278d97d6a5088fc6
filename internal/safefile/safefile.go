// Package safefile replaces files in one step, so that a reader sees the old content
// or the new, never a mixture.
//
// [Write] also makes the new content survive a power cut. [Replace] does only the
// replacing, for content that can be made again.
package safefile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/engine/engine/internal/ospath"
)

// TempPattern matches the names of the files that a killed [Write] leaves behind.
const TempPattern = ".tmp-*"

const private = 0o600 // what os.CreateTemp gives

// Write durably replaces path with data, readable by its owner only. It follows a
// symbolic link, and writes to a device or pipe in place.
func Write(path string, data []byte) error { return WriteMode(path, data, private) }

// WriteMode is [Write] for a file that is not private.
func WriteMode(path string, data []byte, mode fs.FileMode) error {
	return write(path, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteFrom is [Write] for what fill writes. If fill fails, a file at path is left as it was.
func WriteFrom(path string, fill func(io.Writer) error) error { return write(path, private, fill) }

func write(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return writeInPlace(path, mode, fill)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	err := Replace(path, func(f *os.File) error {
		if mode != private {
			_ = f.Chmod(mode) // some file systems have no modes, and the file is only stricter for it
		}
		if err := fill(f); err != nil {
			return err
		}
		return f.Sync()
	})
	if err != nil {
		return err
	}
	return syncDir(folderOf(path))
}

func writeInPlace(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	err = fill(f)
	return cmp.Or(err, f.Close())
}

// WriteCache replaces a file that only saves time, and makes its folder. It neither
// syncs nor reports failure: readers must check what they find, and a run with a full
// or read-only cache is only slower.
func WriteCache(path string, data []byte) {
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil {
		return
	}
	_ = Replace(path, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

// Replace has fill write a new, private file beside path, which then takes its place.
// If anything fails, path is left as it was. A link at path is replaced, not followed.
func Replace(path string, fill func(*os.File) error) error {
	temp, err := os.CreateTemp(folderOf(path), TempPattern)
	if err != nil {
		return cannotWrite(path, err)
	}
	return fillAndRename(temp, path, fill)
}

// ReplaceVia is [Replace] with a chosen name for the new file, so that one left by a
// crash goes with the next write. No two writers may use one name at once.
func ReplaceVia(path, tempName string, fill func(*os.File) error) error {
	tempPath := filepath.Join(folderOf(path), tempName)
	_ = os.Remove(tempPath) // if one stays, the next line fails
	temp, err := os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, private)
	if err != nil {
		return cannotWrite(path, err)
	}
	return fillAndRename(temp, path, fill)
}

func folderOf(path string) string { return filepath.Dir(ospath.From("", path)) }

// cannotWrite names the file that the user knows, in place of the temporary one.
func cannotWrite(path string, err error) error {
	return &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
}

func fillAndRename(temp *os.File, path string, fill func(*os.File) error) error {
	err := fill(temp)
	closeErr := temp.Close()
	if err == nil {
		err = closeErr
	}
	if err == nil {
		err = rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// MkdirAll durably makes a private folder and its parents.
func MkdirAll(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) || parent == dir {
		return err
	}
	if err := MkdirAll(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return syncDir(parent)
}

// rename waits for readers on Windows, where an open file cannot be replaced.
func rename(from, to string) error {
	for try := 0; ; try++ {
		err := os.Rename(from, to)
		if err == nil || runtime.GOOS != "windows" || try == 100 {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	// Some network and container file systems cannot sync a folder.
	if err := d.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}
