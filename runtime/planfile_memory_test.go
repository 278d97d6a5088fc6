package runtime_test

import (
	"bytes"
	goruntime "runtime"
	"testing"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/std"
	"github.com/engine/engine/runtime"
)

// liveBytes collects twice, since pools keep their buffers through one collection.
func liveBytes() int {
	goruntime.GC()
	goruntime.GC()
	var stats goruntime.MemStats
	goruntime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// A heapWatcher discards what is written, and notes the most memory that is in use meanwhile.
type heapWatcher struct{ written, most int }

func (w *heapWatcher) Write(p []byte) (int, error) {
	w.written += len(p)
	if len(p) > 1<<10 {
		w.most = max(w.most, liveBytes())
	}
	goruntime.KeepAlive(p)
	return len(p), nil
}

func TestALargePlanIsNotCopied(t *testing.T) {
	// Each core holds a few lines, which must be little beside the file.
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(2))
	const bodies = 30 * 300_000
	s := newStack(t, t.TempDir())
	s.Libraries = libraries.NewSet(s.cloud, std.New(s.Dir))
	plan := s.plan(s.compile(`[std.resource.value(("v", i), input=str(10 + i) * 150000) for i in range(30)]`), runtime.PlanOptions{})
	key, err := encrypt.NewKey("AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		enc     encrypt.Encrypter
		percent int // of the file's size, which writing it may take
	}{"unencrypted": {nil, 60}, "encrypted": {key, 130}} {
		var watcher heapWatcher
		before := liveBytes()
		if err := plan.SealTo(t.Context(), &watcher, c.enc); err != nil {
			t.Fatal(err)
		}
		if held := watcher.most - before; held > watcher.written*c.percent/100 {
			t.Errorf("%s: writing %d bytes held %d", name, watcher.written, held)
		}
	}

	sealed, err := plan.Seal(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	before := liveBytes()
	opened, err := runtime.OpenPlanInPlace(t.Context(), sealed, key)
	if err != nil {
		t.Fatal(err)
	}
	if held := liveBytes() - before; held > bodies*3/2 {
		t.Errorf("a plan with %d bytes of text holds %d", bodies, held)
	}
	clear(sealed)
	want, err := plan.Seal(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got bytes.Buffer
	if err := opened.SealTo(t.Context(), &got, nil); err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("the plan that was read is written differently: %v", err)
	}
}
