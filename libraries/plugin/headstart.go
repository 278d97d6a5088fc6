package plugin

import (
	"context"

	"github.com/engine/engine/libraries/plugin/internal/process"
)

// A headStart is a process that starts while the program compiles and the state loads. It
// matters only if the schemas came from the cache: otherwise the process that gave them
// is there already. The library's mutex guards it.
type headStart struct {
	wanted bool
	// cancel is set once it has begun, which it does only once.
	cancel context.CancelFunc
	// ready gives the process, or nil if it failed. It is nil unless there is one to take.
	ready chan *process.Process
}

// giveUp sees to it that nobody gets the process. If that has started, it ends with the library.
func (h *headStart) giveUp() {
	h.wanted = false
	h.ready = nil
	if h.cancel != nil {
		h.cancel()
	}
}

// ExpectCalls says that whoever looks up the schema of a type will go on to [Library.Open].
// The first such lookup then starts a process in the background, if none is running.
func (l *Library) ExpectCalls() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.early.wanted = true
}

func (l *Library) beginHeadStart(c *catalog) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.early.wanted || l.early.cancel != nil || l.closed {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	ready := make(chan *process.Process, 1)
	l.early.cancel = cancel
	l.early.ready = ready
	l.background.Go(func() {
		proc, _ := l.prepare(ctx, c) // Open tries again, and reports the failure.
		ready <- proc
	})
}

// takeHeadStart waits for the process. It returns nil if there is none, or ctx ends first.
func (l *Library) takeHeadStart(ctx context.Context) *process.Process {
	l.mu.Lock()
	ready := l.early.ready
	l.early.ready = nil
	l.early.wanted = false
	l.mu.Unlock()
	if ready == nil {
		return nil
	}
	select {
	case proc := <-ready:
		return proc
	case <-ctx.Done():
		return nil
	}
}
