// Package forecast reckons with the durations of an apply's operations: which should start
// first, how long the rest will take, and in the end which chain the apply waited for.
//
// All three rest on an operation's path: its own duration, and that of the longest chain of
// operations that wait for it. With c waiting for b, and b for a:
//
//	operation  a   b   c   d
//	duration   2s  1s  4s  5s
//	path       7s  5s  4s  5s
//
// So a starts before d, although d takes longer. A forecast never decides what is done, only
// which of the operations that are ready goes first.
package forecast

import (
	"sync"
	"time"

	"github.com/engine/engine/runtime/internal/plan"
)

// A Work stands for the operations that take about as long as each other. It names no object.
type Work struct {
	// Library is the source of a provider, and Type one of its types.
	Library, Type string
	Decision      plan.Decision
}

// Timings remember how long operations took in earlier applies. They are only a hint, so
// neither method can fail.
type Timings interface {
	// Usual returns the durations that are known.
	Usual() map[Work]time.Duration
	// Note takes the mean durations of one apply.
	Note(map[Work]time.Duration)
}

// assumed is the duration of unknown work when operations are ranked. No time left rests on it.
const assumed = time.Second

// A Forecast follows one apply. Its methods take a vertex of the graph, and are safe for
// concurrent use.
type Forecast struct {
	graph graph
	// paths are those before the apply, with unknown durations assumed.
	paths   []time.Duration
	workers int

	mu         sync.Mutex
	operations []operation
	kinds      map[Work]*kind
	// unstarted is the weight of the operations that have yet to start.
	unstarted time.Duration
	// running operations were at most peak at once.
	running, peak int
	anyEnded      bool
	// upset says that an operation has not succeeded, so that some others will never start.
	upset  bool
	survey survey
}

// An operation is a vertex. One without a kind, such as a join, takes no time.
type operation struct {
	kind         *kind
	began, ended time.Time
}

// A kind holds what is known of one Work.
type kind struct {
	// usual is zero if no earlier apply has timed it.
	usual time.Duration
	// total is what count operations of this apply have taken.
	total time.Duration
	count int
}

func (k *kind) weight() time.Duration {
	switch {
	case k == nil:
		return 0
	case k.usual > 0:
		return k.usual
	}
	return assumed
}

// expected prefers earlier applies to this one, in which the quickest operations end first.
func (k *kind) expected() (d time.Duration, known bool) {
	if k.usual > 0 || k.count == 0 {
		return k.usual, k.usual > 0
	}
	return k.mean(), true
}

func (k *kind) mean() time.Duration { return k.total / time.Duration(k.count) }

// New returns the Forecast for an acyclic graph in which vertex v does works[v], which may
// be zero, after the vertices after[v]. About workers operations will run at once.
func New(after [][]int32, works []Work, usual map[Work]time.Duration, workers int) *Forecast {
	f := &Forecast{graph: newGraph(after), workers: workers, operations: make([]operation, len(works)), kinds: map[Work]*kind{}}
	for v, work := range works {
		if work == (Work{}) {
			continue
		}
		if f.kinds[work] == nil {
			f.kinds[work] = &kind{usual: usual[work]}
		}
		f.operations[v].kind = f.kinds[work]
		f.unstarted += f.operations[v].kind.weight()
	}
	f.paths = f.graph.paths(func(v int32) time.Duration { return f.operations[v].kind.weight() })
	return f
}

// Rank is higher for the vertex that should start first.
func (f *Forecast) Rank(v int) int64 { return int64(f.paths[v]) }

// Start notes that an operation starts. It is pressing if what waits for it takes so long,
// beside all other work, that any delay of that would delay the apply.
func (f *Forecast) Start(v int, now time.Time) (pressing bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	op := &f.operations[v]
	op.began = now
	f.running++
	f.peak = max(f.peak, f.running)
	f.unstarted -= op.kind.weight()
	behind := f.paths[v] - op.kind.weight()
	// A chain that misses its turn at each step takes twice as long.
	return behind > 0 && 2*behind >= f.unstarted/time.Duration(f.workers)
}

// End notes that an operation is over.
func (f *Forecast) End(v int, succeeded bool, now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	op := &f.operations[v]
	op.ended = now
	f.running--
	f.anyEnded = true
	if !succeeded {
		f.upset = true
		return
	}
	op.kind.total += now.Sub(op.began)
	op.kind.count++
}

// Measured returns the mean duration of each Work that has succeeded.
func (f *Forecast) Measured() map[Work]time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	means := map[Work]time.Duration{}
	for work, k := range f.kinds {
		if k.count > 0 {
			means[work] = k.mean()
		}
	}
	return means
}
