package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneGC spends memory to save time while the heap is small. A run builds its
// program and plan and then exits, so early collections find little to free. The
// user's GOGC or GOMEMLIMIT wins.
func tuneGC() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retuneGC(0)
	}
}

// retuneGC runs after each collection. The heap may treble until it nears the
// budget, and beyond that grow by a third.
func retuneGC(int) {
	const (
		leastRoom = 64 << 20
		leastHeap = 4 << 20 // what Go assumes before its first collection
		budget    = 1100 << 20
	)
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), leastHeap)
	room := max(leastRoom, min(2*live, budget-live), live/3)
	debug.SetGCPercent(int(100 * room / live))
	runtime.AddCleanup(new([64]byte), retuneGC, 0)
}
