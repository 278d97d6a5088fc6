// Package sched runs tasks in dependency order with bounded parallelism.
//
// Tasks may be added while it runs, and a task may find out as it goes what else
// it must wait for. Waiting, for a task or for a [Limit], takes no worker.
package sched

import (
	"fmt"
	"runtime/debug"
	"sync"
)

// A Func is one stretch of a task's work.
type Func func() error

// A Status says how a task ended.
type Status uint8

// The statuses of a task.
const (
	Unfinished Status = iota // it has not run, because of a drain if Run has returned
	Done
	Failed
	Skipped // something that it waited for failed or was skipped
)

// A Limit bounds how many of the tasks that name it run at once.
type Limit struct {
	size   int
	taken  int
	parked queue
}

// NewLimit returns a Limit for n tasks.
func NewLimit(n int) *Limit { return &Limit{size: n} }

// A Task is a unit of work. Its zero value may be waited for before it is added.
type Task struct {
	next    Func
	after   []*Task
	limits  []*Limit
	waiters []*Task
	pending int
	rank    int64
	// ticket orders tasks by when they became ready.
	ticket uint64
	doomed bool
	status Status
	err    error
}

// Then, called from the task's own Func, makes the task go on with next once all
// of after are done.
func (t *Task) Then(next Func, after ...*Task) {
	t.next = next
	t.after = after
}

// Limit names the limits that the task's next Func needs.
func (t *Task) Limit(limits ...*Limit) { t.limits = limits }

// Rank puts the task ahead of the ready ones with a lower rank. Call it before the task is added.
func (t *Task) Rank(rank int64) { t.rank = rank }

// Status says how the task ended. Read it once the task is known to be over.
func (t *Task) Status() Status { return t.status }

// Err returns the error of a failed task.
func (t *Task) Err() error { return t.err }

// A Scheduler runs tasks. Its methods are safe for concurrent use.
type Scheduler struct {
	mu      sync.Mutex
	quiet   sync.Cond
	workers int
	busy    int // tasks that hold a worker
	aside   int // tasks inside Aside
	ready   queue
	tickets uint64
	// idle holds goroutines without a task. Their stacks have grown, which a new one must do again.
	idle     []chan *Task
	started  bool
	draining bool
	failed   bool

	shared  *Bound
	drained chan struct{} // closed once draining is set
}

// New returns a Scheduler with that many workers.
func New(workers int) *Scheduler { return NewWithin(workers, nil) }

// NewWithin is [New] for a Scheduler whose tasks also count towards a shared Bound.
func NewWithin(workers int, shared *Bound) *Scheduler {
	s := &Scheduler{workers: workers, shared: shared, drained: make(chan struct{})}
	s.quiet.L = &s.mu
	return s
}

// Workers returns how many tasks can run at once.
func (s *Scheduler) Workers() int { return s.workers }

// Add makes t run f once all of after are done. A nil f only waits.
func (s *Scheduler) Add(t *Task, f Func, after ...*Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.Then(f, after...)
	s.wait(t)
	s.dispatch()
}

// Run works until no task can go on. It may be called again after more are added.
func (s *Scheduler) Run() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = true
	s.dispatch()
	for s.busy+s.aside > 0 {
		s.quiet.Wait()
	}
	for _, inbox := range s.idle {
		close(inbox)
	}
	s.started = false
	s.idle = nil
}

// Resize makes l a Limit for n tasks. Those that run beyond that go on.
func (s *Scheduler) Resize(l *Limit, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.size = n
	for free := n - l.taken; free > 0 && !l.parked.empty(); free-- {
		s.ready.push(l.parked.pop())
	}
	s.dispatch()
}

// Crowded reports whether any task waits for l.
func (s *Scheduler) Crowded(l *Limit) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !l.parked.empty()
}

// Drain starts no more tasks, and reports whether this call began the drain.
func (s *Scheduler) Drain() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := !s.draining
	if first {
		s.draining = true
		close(s.drained)
	}
	return first
}

// Draining reports whether Drain was called.
func (s *Scheduler) Draining() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.draining
}

// AnyFailed reports whether a task has returned an error.
func (s *Scheduler) AnyFailed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failed
}

// Aside, called from a task whose work is all but done, lends its worker to another
// while wait runs. The task then finishes without waiting for a worker. Fewer than
// twice the workers' number of tasks are ever under way.
func (s *Scheduler) Aside(wait func()) {
	s.mu.Lock()
	s.busy--
	s.aside++
	s.dispatch()
	s.mu.Unlock()
	s.shared.leave()
	defer func() {
		s.shared.enter(nil)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.busy++
		s.aside--
	}()
	wait()
}

func (s *Scheduler) wait(t *Task) {
	for _, dep := range t.after {
		switch dep.status {
		case Unfinished:
			dep.waiters = append(dep.waiters, t)
			t.pending++
		case Failed, Skipped:
			t.doomed = true
		case Done:
		}
	}
	t.after = nil
	if t.pending == 0 {
		s.release([]*Task{t})
	}
}

// release takes tasks that wait for nothing more. Those with no work end here,
// without recursion, since a chain of them may be very long.
func (s *Scheduler) release(tasks []*Task) {
	for ; len(tasks) > 0; tasks = tasks[1:] {
		t := tasks[0]
		switch {
		case t.err != nil:
			t.status = Failed
		case t.doomed:
			t.status = Skipped
			t.next = nil
		case t.next == nil:
			t.status = Done
		default:
			s.tickets++
			t.ticket = s.tickets
			s.ready.push(t)
			continue
		}
		for _, w := range t.waiters {
			w.doomed = w.doomed || t.status != Done
			w.pending--
			if w.pending == 0 {
				tasks = append(tasks, w)
			}
		}
		t.waiters = nil
	}
}

func (s *Scheduler) dispatch() {
	for t := s.take(); t != nil; t = s.take() {
		if last := len(s.idle) - 1; last >= 0 {
			s.idle[last] <- t
			s.idle = s.idle[:last]
		} else {
			go s.work(t)
		}
	}
}

// take claims a worker and a task that can run now, or returns nil.
func (s *Scheduler) take() *Task {
	for s.started && !s.draining && s.busy < s.workers && s.busy+s.aside < 2*s.workers-1 {
		if s.ready.empty() {
			break
		}
		t := s.ready.pop()
		if s.acquire(t) {
			s.busy++
			return t
		}
	}
	return nil
}

func (s *Scheduler) acquire(t *Task) bool {
	for _, l := range t.limits {
		if l.taken >= l.size {
			l.parked.push(t)
			// t may have been woken for another limit, and passes that turn on.
			s.wake(t.limits)
			return false
		}
	}
	for _, l := range t.limits {
		l.taken++
	}
	return true
}

func (s *Scheduler) wake(limits []*Limit) {
	for _, l := range limits {
		if l.taken < l.size && !l.parked.empty() {
			s.ready.push(l.parked.pop())
		}
	}
}

func (s *Scheduler) work(t *Task) {
	inbox := make(chan *Task, 1)
	for t != nil {
		held := t.limits
		ran, err := s.call(t)

		s.mu.Lock()
		for _, l := range held {
			l.taken--
		}
		s.wake(held)
		t.err = err
		if err != nil {
			t.Then(nil)
			s.failed = true
		}
		if ran {
			s.wait(t)
		}
		s.busy--
		t = s.take()
		s.dispatch()
		if s.busy+s.aside == 0 {
			s.quiet.Broadcast()
		}
		if t == nil {
			s.idle = append(s.idle, inbox)
		}
		s.mu.Unlock()
		if t == nil {
			t = <-inbox
		}
	}
}

// call runs the next Func of t, unless a drain begins while it waits for the shared Bound.
func (s *Scheduler) call(t *Task) (ran bool, err error) {
	if !s.shared.enter(s.drained) {
		return false, nil
	}
	defer s.shared.leave()
	f := t.next
	t.next = nil
	t.limits = nil
	return true, Recover(f)
}

// A PanicError is a panic that [Recover] caught.
type PanicError struct {
	Text  string
	Stack string
}

func (e *PanicError) Error() string { return "panic: " + e.Text }

// Recover calls f, and returns a [*PanicError] if it panics.
func Recover(f Func) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = &PanicError{Text: fmt.Sprint(r), Stack: string(debug.Stack())}
		}
	}()
	return f()
}
