package ripple

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/engine/engine/runtime/internal/sched"
)

// aheadOfSteps is the rank of a read for a baseline. A step that has started is waiting for it.
const aheadOfSteps = math.MaxInt64

// baselines says of each lasting object whether it was still as state has it before any change
// named it. It is safe for concurrent use.
type baselines struct {
	scheduler *sched.Scheduler

	mu     sync.Mutex
	byStep map[int]*baseline
}

type baseline struct {
	// offered says that the scheduler has a task for it, and begun that someone is reading it or has.
	offered, begun atomic.Bool
	// holds is final once done is closed.
	holds bool
	done  chan struct{}
}

// take returns once each of steps has its baseline. It calls unchanged for those that have none yet.
//
// The caller is a task that holds a worker and the limits. It offers the reads to other workers,
// and makes itself every one that they have not begun. So it waits only for reads that are under
// way, which cannot deadlock even if every worker is in here.
func (bs *baselines) take(steps []int, limits []*sched.Limit, unchanged func(step int) bool) {
	all := make([]*baseline, len(steps))
	for at, step := range steps {
		all[at] = bs.of(step)
		if at == 0 || all[at].offered.Swap(true) {
			continue
		}
		task := &sched.Task{}
		task.Rank(aheadOfSteps)
		task.Limit(limits...)
		bs.scheduler.Add(task, func() error {
			bs.read(all[at], step, unchanged)
			return nil
		})
	}
	for at, step := range steps {
		bs.read(all[at], step, unchanged)
	}
	for _, b := range all {
		<-b.done
	}
}

// read settles b, unless another has begun to. After a drain it asks nothing, since nothing
// will be read at the end either.
func (bs *baselines) read(b *baseline, step int, unchanged func(step int) bool) {
	if b.begun.Swap(true) {
		return
	}
	defer close(b.done)
	b.holds = !bs.scheduler.Draining() && unchanged(step)
}

// holds reports whether the object of a step was found unchanged. Call it once every step is done.
func (bs *baselines) holds(step int) bool {
	b := bs.byStep[step]
	return b != nil && b.holds
}

func (bs *baselines) of(step int) *baseline {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if bs.byStep[step] == nil {
		bs.byStep[step] = &baseline{done: make(chan struct{})}
	}
	return bs.byStep[step]
}
