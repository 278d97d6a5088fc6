// Package cachefile writes files that only save time.
package cachefile

import (
	"os"
	"path/filepath"
)

// Write replaces the file in one step, so concurrent runs see all of it or none.
// It neither syncs nor reports failure: readers check what they find, and a run
// with a full or read-only cache is only slower.
func Write(path string, data []byte) {
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil {
		return
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return
	}
	_, err = temp.Write(data)
	if temp.Close() != nil || err != nil || os.Rename(temp.Name(), path) != nil {
		os.Remove(temp.Name())
	}
}
