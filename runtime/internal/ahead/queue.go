package ahead

import (
	"sync"

	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/sched"
)

// belowTheWalk is the rank that gives a free worker, or a free place at a provider, to the walk first.
const belowTheWalk = -1

// A queue hands reads to the scheduler a few at a time. Given all at once, they would hold
// every worker when the walk finds its next step. The Reader's lock guards it.
type queue struct {
	run     *run.Run
	mu      *sync.Mutex
	openers *openers
	// room is how many more tasks the scheduler may be given.
	room    int
	stopped bool
	lines   map[*provider.Provider]*line
	// due holds the lines whose client is to be configured, and open those for which that is done.
	due, open []*line
}

// A line holds the reads of one provider.
type line struct {
	provider *provider.Provider
	client   *provider.Client
	// needed says that the client may be configured now, and starting that this has begun.
	needed, starting bool
	// waiting is taken from its end, where the objects lie that the walk reaches last. So the
	// walk seldom spends a worker on waiting for a read that is under way.
	waiting []*read
	tasks   int
}

func newQueue(r *run.Run, mu *sync.Mutex, room int, openers *openers) *queue {
	return &queue{run: r, mu: mu, openers: openers, room: room, lines: map[*provider.Provider]*line{}}
}

func (q *queue) line(p *provider.Provider) *line {
	if q.lines[p] == nil {
		q.lines[p] = &line{provider: p}
	}
	return q.lines[p]
}

func (q *queue) add(one *read) {
	l := q.line(one.provider)
	l.waiting = append(l.waiting, one)
	q.start(l)
	q.dispatch()
}

// offer gives a line its client, unless it has one.
func (q *queue) offer(l *line, client *provider.Client) {
	if l.client == nil {
		l.client = client
	}
	q.start(l)
}

func (q *queue) need(l *line) {
	l.needed = true
	q.start(l)
}

// start has the client of a line configured, if the line is ready for that.
func (q *queue) start(l *line) {
	if l.starting || !l.needed || l.client == nil || len(l.waiting) == 0 {
		return
	}
	l.starting = true
	q.due = append(q.due, l)
	q.dispatch()
}

// configure is a task of its own, so that the reads hold no workers meanwhile.
func (q *queue) configure(l *line) error {
	if err := l.client.Hold().Client().Start(); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.open = append(q.open, l)
	return nil
}

// over reports whether reading ahead has lost its use: the walk has ended, or is going to fail.
func (q *queue) over() bool { return q.stopped || q.run.Scheduler.AnyFailed() }

// dispatch fills the room with tasks.
func (q *queue) dispatch() {
	for q.room > 0 && !q.over() {
		if len(q.due) > 0 {
			l := q.due[0]
			q.due = q.due[1:]
			q.schedule(l, func() error { return q.configure(l) })
			continue
		}
		l := q.idlest()
		if l == nil {
			return
		}
		last := len(l.waiting) - 1
		one := l.waiting[last]
		l.waiting[last] = nil
		l.waiting = l.waiting[:last]
		if !one.claimed {
			q.schedule(l, func() error { return q.read(one, l.client) })
		}
	}
}

// idlest returns the line with the fewest tasks among those that can use another, or nil.
func (q *queue) idlest() (found *line) {
	for _, l := range q.open {
		bound := l.provider.Decl.Parallelism
		if len(l.waiting) > 0 && (bound == 0 || l.tasks < bound) && (found == nil || l.tasks < found.tasks) {
			found = l
		}
	}
	return found
}

// schedule runs f within the bounds of the line's provider, and then fills the room again.
func (q *queue) schedule(l *line, f sched.Func) {
	q.room--
	l.tasks++
	task := new(sched.Task)
	task.Rank(belowTheWalk)
	task.Limit(l.provider.Limits()...)
	q.run.Scheduler.Add(task, func() error {
		// Whoever needs the provider or the object meets the same failure, and reports it.
		_ = sched.Recover(f)
		q.mu.Lock()
		defer q.mu.Unlock()
		q.room++
		l.tasks--
		q.dispatch()
		return nil
	})
}

// read makes a read, unless the plan has got there first. It counts as begun only now that it
// has a worker, so whoever waits for it cannot be what keeps it from running.
func (q *queue) read(one *read, client *provider.Client) error {
	q.mu.Lock()
	if one.claimed || q.over() {
		q.mu.Unlock()
		return nil
	}
	one.begun = true
	one.exposed = q.openers.left > 0
	one.running.Add(1)
	q.mu.Unlock()
	defer one.running.Done()
	return one.ask(q.run, client)
}
