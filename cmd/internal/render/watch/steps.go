package watch

import (
	"strings"
	"time"

	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
)

// A state says what has become of a step. One that changes nothing has none, unless it fails.
type state string

const (
	waiting   state = "waiting"
	running   state = "running"
	partial   state = "partial" // of a replacement: one of its two operations is done
	done      state = "done"
	failed    state = "failed"
	skipped   state = "skipped"
	deferred  state = "deferred"
	replanned state = "replanned" // it was deferred, and a later round has taken it up
)

const (
	longestError = 4 << 10
	// outputBudget bounds the output that is kept of all the steps that have ended.
	outputBudget = 8 << 20
)

type step struct {
	vertex int
	// version is the board's at the step's last change.
	version int
	state   state
	// silent says that the step has no operation, and so no events: an import, for one.
	silent bool

	// began is when the latest operation did, and elapsed is the time of those that have ended.
	began, elapsed time.Duration
	started        bool
	succeeded      int

	note, problem string
	output        tail
}

// A stepTable holds the steps of all plans, and moves them from state to state.
type stepTable struct {
	all []*step
	// version is that of the change which is being made.
	version int

	// These list the steps that have ended and still have output, oldest first.
	keptOfFailed, keptOfOthers []*step
	keptBytes                  int
}

// add returns the steps of a plan, whose first has the vertex start.
func (t *stepTable) add(plan *runtime.PlanFile, start int) []*step {
	steps := make([]*step, len(plan.Steps))
	for i, planned := range plan.Steps {
		action, shown := review.Of(planned)
		steps[i] = &step{vertex: start + i, silent: action == review.Import || action == review.Record}
		if planned.Decision == runtime.Deferred {
			t.set(steps[i], deferred)
		} else if shown {
			t.set(steps[i], waiting)
		}
	}
	t.all = append(t.all, steps...)
	return steps
}

func (t *stepTable) set(s *step, to state) {
	s.state = to
	s.version = t.version
}

// move gives another state to those of steps that have the state from.
func (t *stepTable) move(steps []*step, from, to state) {
	for _, s := range steps {
		if s.state == from {
			t.set(s, to)
		}
	}
}

// take records an event about s, which came that long after the board was opened.
func (t *stepTable) take(s *step, e runtime.Event, at time.Duration) {
	s.version = t.version
	s.elapsed += e.Elapsed
	switch e.Kind {
	case runtime.EventStart:
		s.state = running
		s.began = at
		s.started = true
	case runtime.EventOutput:
		s.output.add(e.Text)
	case runtime.EventFailed:
		s.state = failed
		s.problem = shorten(text.CleanLines(e.Text), longestError)
		t.keep(s)
	case runtime.EventDeferred:
		s.state = deferred
		t.keep(s)
	case runtime.EventDone:
		s.succeeded++
		if s.succeeded < e.Operations {
			s.state = partial
			s.note = firstHalf(e.Decision)
			return
		}
		s.state = done
		s.note = ""
		t.keep(s)
	}
}

// firstHalf says where a replacement stands after that operation.
func firstHalf(d runtime.Decision) string {
	switch d {
	case runtime.Create:
		return "The new object has been created."
	case runtime.Forget:
		return "The old object has been forgotten."
	}
	return "The old object has been destroyed."
}

// settle brings the steps of an apply that has ended in line with its result. Events alone
// do not tell all: a condition fails without any, and a step that was about to start when
// the run was stopped reports a failure, but counts as skipped. failures holds errors by
// position, and succeeded says that whatever is left waits for deferred work.
func (t *stepTable) settle(steps []*step, failures map[int]string, succeeded bool) {
	for i, s := range steps {
		problem, hasFailed := failures[i]
		switch {
		case hasFailed:
			s.problem = shorten(text.CleanLines(strings.TrimSpace(problem)), longestError)
			t.set(s, failed)
		case s.state == failed && s.succeeded > 0:
			s.problem = ""
			t.set(s, partial)
		case s.state == failed:
			s.problem = ""
			t.set(s, skipped)
		case s.state == waiting && s.silent:
			t.set(s, done)
		case succeeded && (s.state == waiting || s.state == partial):
			t.set(s, deferred)
		case s.state == waiting:
			t.set(s, skipped)
		}
	}
}

// keep counts the output of a step that has ended against the budget, and drops the oldest
// that does not fit. That of failed steps goes last.
func (t *stepTable) keep(s *step) {
	if s.output.size == 0 {
		return
	}
	t.keptBytes += s.output.size
	if s.state == failed {
		t.keptOfFailed = append(t.keptOfFailed, s)
	} else {
		t.keptOfOthers = append(t.keptOfOthers, s)
	}
	for _, kept := range []*[]*step{&t.keptOfOthers, &t.keptOfFailed} {
		for t.keptBytes > outputBudget && len(*kept) > 0 {
			oldest := (*kept)[0]
			*kept = (*kept)[1:]
			t.keptBytes -= oldest.output.size
			oldest.output.drop()
			oldest.version = t.version
		}
	}
}

// A stepReport is a step as the page's script reads it. Times are in milliseconds.
type stepReport struct {
	Vertex  int    `json:"vertex"`
	State   state  `json:"state"`
	Timed   bool   `json:"timed,omitempty"`
	Began   int64  `json:"began,omitempty"`
	Elapsed int64  `json:"elapsed,omitempty"`
	Note    string `json:"note,omitempty"`
	Error   string `json:"error,omitempty"`
	Output  string `json:"output,omitempty"`
	Omitted int    `json:"omitted,omitempty"`
}

// since returns the steps that have changed after that version.
func (t *stepTable) since(version int) []stepReport {
	reports := []stepReport{}
	for _, s := range t.all {
		if s.version > version {
			reports = append(reports, stepReport{
				Vertex: s.vertex, State: s.state, Timed: s.started, Began: s.began.Milliseconds(), Elapsed: s.elapsed.Milliseconds(),
				Note: s.note, Error: s.problem, Output: strings.Join(s.output.lines, "\n"), Omitted: s.output.omitted,
			})
		}
	}
	return reports
}
