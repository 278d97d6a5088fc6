//go:build unix

package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteSetsTheModeAndKeepsALink(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	link := filepath.Join(dir, "link")
	expect := func(err error, content string, mode os.FileMode) {
		t.Helper()
		data, readErr := os.ReadFile(file)
		info, statErr := os.Stat(file)
		if err := errors.Join(err, readErr, statErr); err != nil {
			t.Fatal(err)
		}
		if string(data) != content || info.Mode() != mode {
			t.Errorf("the file holds %q with mode %v, want %q with %v", data, info.Mode(), content, mode)
		}
	}
	expect(Write(file, []byte("one")), "one", 0o600)
	expect(errors.Join(os.Symlink(file, link), WriteMode(link, []byte("two"), 0o775)), "two", 0o775)
	expect(Write(link, []byte("three")), "three", 0o600)
}

func TestAFailedReplacementLeavesOnlyTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := errors.Join(Write(path, []byte("old")), Write(filepath.Join(dir, "leftover"), nil)); err != nil {
		t.Fatal(err)
	}
	full := errors.New("the disk is full")
	fail := func(f *os.File) error {
		_, _ = f.WriteString("half")
		return full
	}
	for _, err := range []error{Replace(path, fail), ReplaceVia(path, "leftover", fail)} {
		if !errors.Is(err, full) {
			t.Errorf("error = %v", err)
		}
	}
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if string(data) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q, and the folder %v", data, entries)
	}
}

func TestAFailureHalfwayKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	if err := Write(file, []byte("old")); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("no good")
	err := WriteFrom(file, func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, failure)
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if data, err := os.ReadFile(file); err != nil || string(data) != "old" {
		t.Errorf("the file holds %q, %v", data, err)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 {
		t.Errorf("the folder holds %v, %v", left, err)
	}
}
