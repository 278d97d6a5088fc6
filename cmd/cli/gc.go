package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// tuneGC lets the heap treble between collections, since a run keeps most of what it
// builds until it exits. In a container the collector works harder at three quarters of
// the memory limit, which leaves the rest to providers. The user's own setting wins.
func tuneGC() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	ceiling := int64(math.MaxInt64)
	if limit, err := memlimit.FromCgroup(); err == nil {
		ceiling = int64(limit / 4 * 3)
	}
	debug.SetGCPercent(usualGrowth)
	debug.SetMemoryLimit(ceiling)
	gcTuner{ceiling: ceiling, limit: ceiling}.awaitCollection()
}

// usualGrowth is the percentage by which the heap may grow between collections.
const usualGrowth = 200

// A gcTuner allows less growth while the heap is very large or mostly long texts. It does so by a
// memory limit, under which the runtime also returns free pages before it takes new ones. No single
// setting suits every heap. An apply of thirty 1 MB texts takes 230 MB with this and
// 530 MB without, for a sixth more CPU.
type gcTuner struct {
	// ceiling is the limit at other times, and limit is the present one.
	ceiling, limit int64
}

func (t gcTuner) awaitCollection() {
	// Nothing refers to this object, so the next collection runs its cleanup.
	runtime.AddCleanup(new(*byte), gcTuner.retune, t)
}

func (t gcTuner) retune() {
	live := metric("/gc/heap/live:bytes")
	limit := t.ceiling
	if growth := growthFor(live, metric("/gc/scan/heap:bytes")); growth < usualGrowth {
		overhead := metric("/memory/classes/total:bytes") - metric("/memory/classes/heap/objects:bytes") -
			metric("/memory/classes/heap/free:bytes") - metric("/memory/classes/heap/released:bytes")
		limit = min(limit, max(overhead, 0)+live+live*growth/100)
	}
	if limit != t.limit {
		t.limit = limit
		debug.SetMemoryLimit(limit)
	}
	t.awaitCollection()
}

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// growthFor returns a percentage for a heap of live bytes, of which a collection has to read
// only those scanned. Long texts cost it nothing, so they earn no room for garbage.
// A very large heap may grow by only two thirds, since memory is then scarcer than time.
func growthFor(live, scanned int64) int64 {
	const leastRoom, ampleRoom, leastGrowth = 16 << 20, 512 << 20, 10
	room := max(5*scanned, leastRoom)
	room = min(room, max(live*2/3, ampleRoom))
	return min(max(100*room/max(live, 1), leastGrowth), usualGrowth)
}
