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

// retuneGC runs after each collection, and lets the heap grow by a fixed amount
// or by a share of its size, whichever is more.
func retuneGC(int) {
	const (
		headroom   = 64 << 20
		leastHeap  = 4 << 20 // what Go assumes before its first collection
		leastShare = 50
	)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100*headroom/max(live[0].Value.Uint64(), leastHeap), leastShare)))
	runtime.AddCleanup(new([64]byte), retuneGC, 0)
}
