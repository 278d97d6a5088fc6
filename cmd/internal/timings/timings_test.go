package timings

import (
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/engine/engine/runtime"
)

type times = map[runtime.Work]time.Duration

var (
	create  = runtime.Work{Library: "builtin/std", Type: "file", Decision: runtime.Create}
	destroy = runtime.Work{Library: "builtin/std", Type: "file", Decision: runtime.Destroy}
)

func TestRunsAddToEachOther(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	In(dir).Note(times{create: 4 * time.Second, destroy: time.Microsecond})
	In(dir).Note(times{create: 2 * time.Second})
	if got, want := In(dir).Usual(), (times{create: 3 * time.Second, destroy: time.Millisecond}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheOldestAreDropped(t *testing.T) {
	f := In(t.TempDir())
	f.Note(times{create: time.Second})
	others := times{}
	for i := range mostEntries {
		others[runtime.Work{Type: strconv.Itoa(i)}] = time.Second
	}
	f.Note(others)
	if got := f.Usual(); !maps.Equal(got, others) {
		t.Errorf("%d are kept, and the oldest has %v", len(got), got[create])
	}
}

func TestABadFileIsEmptyAndIsReplaced(t *testing.T) {
	for _, text := range []string{
		"", "\x00\x00", `{"version": 1, "entries": [{"type": "a", "milli`, `[]`,
		`{"version": 2, "entries": [{"type": "a", "milliseconds": 5}]}`,
		`{"version": 1, "entries": [{"type": "a", "milliseconds": -5}, {"type": "b", "milliseconds": 9223372036854775807}]}`,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "timings.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		In(dir).Note(times{create: time.Second})
		if got := In(dir).Usual(); !maps.Equal(got, times{create: time.Second}) {
			t.Errorf("after %q: %v", text, got)
		}
	}
}
