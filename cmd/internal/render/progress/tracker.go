// Package progress shows a run's events: live on a terminal, as plain lines, or as JSON.
package progress

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

type stepKey struct {
	address  stateref.Address
	by       stateref.Address
	deposed  string
	decision runtime.Decision
}

// A tracker follows the events of one phase after another.
type tracker struct {
	text.Painter
	print func(line string) // leaves a line on the screen

	phase               runtime.Phase // empty between phases
	began               time.Time
	total, done, failed int
	draining            bool
	running             map[stepKey]runtime.Event
	slowest             []runtime.Event
	// due is when the phase is expected to end. It has passed if that cannot be told.
	due time.Time
}

// Steps are named as the slowest of a phase only if they took this long.
const (
	slow        = 5 * time.Second
	slowestKept = 3
)

// take records an event, and prints the lines that it leaves behind.
func (t *tracker) take(e runtime.Event) {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	if e.Kind == runtime.EventBegin || t.running == nil {
		*t = tracker{Painter: t.Painter, print: t.print, phase: e.Phase, began: e.Time, total: e.Total, running: map[stepKey]runtime.Event{}}
	}
	key := stepKey{e.Address, e.TriggeredBy, e.Deposed, e.Decision}
	if Foretells(e) {
		t.due = e.Time.Add(e.Left)
	}
	switch e.Kind {
	case runtime.EventStart:
		t.running[key] = e
	case runtime.EventDone:
		delete(t.running, key)
		t.done++
		t.rank(e)
		if reported(e) {
			t.print(t.about(e, review.For(e.Decision).Tone, verbs(e).done) + t.Paint(text.Faint, " in "+text.Duration(e.Elapsed)))
		}
	case runtime.EventFailed:
		delete(t.running, key)
		t.failed++
		if e.Phase == runtime.PhaseApply {
			t.print(t.about(e, text.Red.Strong(), "failed") + t.Paint(text.Faint, " after "+text.Duration(e.Elapsed)))
		}
	case runtime.EventDeferred:
		delete(t.running, key)
		t.done++
		if reported(e) {
			t.print(t.about(e, text.Yellow, "deferred"))
		}
	case runtime.EventOutput:
		t.output(e)
	case runtime.EventDraining:
		t.draining = true
		if len(t.running) > 0 {
			waiting := "Waiting for " + text.Count(len(t.running), "running step")
			t.print(t.Paint(text.Yellow, "Stopping: "+e.Text+". "+waiting+"."))
		} else if t.phase == runtime.PhaseApply && e.Text == "interrupted" {
			// The reads that end an apply are no steps, but may take as long.
			t.print(t.Paint(text.Yellow, "Stopping: interrupted."))
		}
	case runtime.EventWarning:
		t.print(t.Paint(text.Yellow, "Warning: "+text.Clean(e.Text)))
	case runtime.EventNote:
		t.print(text.Clean(e.Text))
	case runtime.EventEnd:
		t.end()
	}
}

// Foretells reports whether the time left in e, even if it is zero, replaces that of earlier events.
func Foretells(e runtime.Event) bool {
	return e.Kind != runtime.EventOutput && e.Kind != runtime.EventWarning && e.Kind != runtime.EventNote
}

// left returns such as ", about 40s left", or nothing.
func (t *tracker) left(now time.Time) string {
	left := t.due.Sub(now).Round(time.Second)
	if left < time.Second {
		return ""
	}
	return ", about " + left.String() + " left"
}

// reported says whether a step gets lines of its own. Those of a plan are too
// many and too alike.
func reported(e runtime.Event) bool {
	return e.Phase == runtime.PhaseApply && review.For(e.Decision).Symbol != ""
}

func (t *tracker) about(e runtime.Event, tone text.Tone, what string) string {
	return text.Clean(nameOf(e)) + ": " + t.Paint(tone, what)
}

// nameOf tells apart the runs of an action that several resources trigger.
func nameOf(e runtime.Event) string {
	if e.TriggeredBy.IsZero() {
		return review.Name(e.Address, e.Deposed)
	}
	return e.Address.String() + " (for " + e.TriggeredBy.String() + ")"
}

func (t *tracker) output(e runtime.Event) {
	prefix := t.Paint(text.Faint, text.Clean(nameOf(e))+" |")
	lines := text.Lines(e.Text)
	if lines == nil {
		t.print(prefix)
	}
	for _, line := range lines {
		t.print(prefix + " " + text.Clean(line))
	}
}

func (t *tracker) rank(e runtime.Event) {
	if e.Elapsed >= slow {
		t.slowest = append(t.slowest, e)
		slices.SortStableFunc(t.slowest, func(a, b runtime.Event) int { return cmp.Compare(b.Elapsed, a.Elapsed) })
		t.slowest = t.slowest[:min(len(t.slowest), slowestKept)]
	}
}

func (t *tracker) end() {
	if len(t.slowest) > 0 && t.done > 1 {
		t.print(t.Paint(text.Faint, "Slowest steps:"))
		for _, e := range t.slowest {
			t.print(t.Paint(text.Faint, "  "+text.Pad(text.Duration(e.Elapsed), 7)+nameOf(e)))
		}
	}
	*t = tracker{Painter: t.Painter, print: t.print}
}

// oldestFirst returns the start events of the running steps.
func (t *tracker) oldestFirst() []runtime.Event {
	return slices.SortedFunc(maps.Values(t.running), func(a, b runtime.Event) int {
		return cmp.Or(a.Time.Compare(b.Time), a.Address.Compare(b.Address))
	})
}

type verb struct{ doing, done string }

func verbs(e runtime.Event) verb {
	switch e.Decision {
	case runtime.Create:
		if e.Replacing {
			return verb{"creating replacement", "created replacement"}
		}
		return verb{"creating", "created"}
	case runtime.Destroy:
		if e.Replacing {
			return verb{"destroying old object", "destroyed old object"}
		}
		return verb{"destroying", "destroyed"}
	case runtime.Update:
		return verb{"updating", "updated"}
	case runtime.Replace:
		return verb{"replacing", "replaced"}
	case runtime.Forget:
		return verb{"forgetting", "forgotten"}
	case runtime.Read:
		return verb{"reading", "read"}
	case runtime.Rerun:
		return verb{"running", "ran"}
	}
	switch e.Phase {
	case runtime.PhasePlan:
		return verb{"planning", "planned"}
	case runtime.PhaseRefresh, runtime.PhaseDiscover:
		return verb{"reading", "read"}
	}
	return verb{"evaluating", "evaluated"}
}
