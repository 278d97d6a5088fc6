// Package timings keeps in the cache how long each type's operations took.
//
// The file is only a hint, and names no object. One that is missing, damaged or of another
// version reads as empty. It is replaced whole, so runs that end at the same moment may lose
// each other's news, but never see half a file.
package timings

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/engine/engine/internal/safefile"
	"github.com/engine/engine/runtime"
)

const (
	version = 1
	// mostEntries are kept: those that were timed last.
	mostEntries = 1000
	mostBytes   = 1 << 20
	// longest keeps the sum of any apply's durations from overflowing.
	longest = 2 * time.Hour
)

type document struct {
	Version int     `json:"version"`
	Entries []entry `json:"entries"` // the latest first
}

type entry struct {
	Library      string           `json:"library"`
	Type         string           `json:"type"`
	Decision     runtime.Decision `json:"decision"`
	Milliseconds int64            `json:"milliseconds"`
}

func (e entry) work() runtime.Work {
	return runtime.Work{Library: e.Library, Type: e.Type, Decision: e.Decision}
}

type file struct{ path string }

// In returns the timings in a cache folder, or nil if dir is empty. It reads nothing yet.
func In(dir string) runtime.Timings {
	if dir == "" {
		return nil
	}
	return file{filepath.Join(dir, "timings.json")}
}

func (f file) Usual() map[runtime.Work]time.Duration { return durations(f.read()) }

// Note moves each duration halfway to the new one, so that one odd apply does not undo it.
func (f file) Note(measured map[runtime.Work]time.Duration) {
	old := f.read()
	usual := durations(old)
	var entries []entry
	for _, work := range slices.SortedFunc(maps.Keys(measured), compare) {
		took := measured[work]
		blend := (took + cmp.Or(usual[work], took)) / 2
		entries = append(entries, entry{work.Library, work.Type, work.Decision, max(1, min(blend, longest).Milliseconds())})
	}
	for _, e := range old {
		if _, again := measured[e.work()]; !again {
			entries = append(entries, e)
		}
	}
	data, _ := json.Marshal(document{version, entries[:min(len(entries), mostEntries)]}) // Strings and numbers cannot fail.
	safefile.WriteCache(f.path, data)
}

func compare(a, b runtime.Work) int {
	return cmp.Or(cmp.Compare(a.Library, b.Library), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Decision, b.Decision))
}

func durations(entries []entry) map[runtime.Work]time.Duration {
	usual := make(map[runtime.Work]time.Duration, len(entries))
	for _, e := range entries {
		usual[e.work()] = time.Duration(e.Milliseconds) * time.Millisecond
	}
	return usual
}

func (f file) read() []entry {
	r, err := os.Open(f.path)
	if err != nil {
		return nil
	}
	defer r.Close()
	var doc document
	if json.NewDecoder(io.LimitReader(r, mostBytes)).Decode(&doc) != nil || doc.Version != version {
		return nil
	}
	return slices.DeleteFunc(doc.Entries, func(e entry) bool { return e.Milliseconds < 1 || e.Milliseconds > longest.Milliseconds() })
}
