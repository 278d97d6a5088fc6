package progress

import (
	"bufio"
	"context"
	"errors"
	"io"
	"time"

	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

// version changes when a field of an event changes its meaning or is removed.
const version = 1

// An event is one line of the stream. Which fields it has depends on its Type.
type event struct {
	Version     int              `json:"version"`
	Type        string           `json:"type"`
	Time        time.Time        `json:"time"`
	Project     string           `json:"project,omitempty"`
	Phase       runtime.Phase    `json:"phase,omitempty"`
	Address     stateref.Address `json:"address,omitzero"`
	Deposed     string           `json:"deposed,omitempty"`
	TriggeredBy stateref.Address `json:"triggered_by,omitzero"`
	From        stateref.Address `json:"from,omitzero"`
	Action      string           `json:"action,omitempty"`
	Replacing   bool             `json:"replacing,omitempty"`
	Total       *int             `json:"total,omitempty"`
	Elapsed     *float64         `json:"elapsed_seconds,omitempty"`
	Text        string           `json:"text,omitempty"`
	Status      string           `json:"status,omitempty"`
	Counts      *runtime.Counts  `json:"counts,omitempty"`
	Failed      *int             `json:"failed,omitempty"`
	Skipped     *int             `json:"skipped,omitempty"`
	Diagnostic  *Diagnostic      `json:"diagnostic,omitempty"`
	Check       *check           `json:"check,omitempty"`
	Rule        string           `json:"rule,omitempty"`
	Left        float64          `json:"left_seconds,omitempty"`
	Chain       []link           `json:"chain,omitempty"`
}

type link struct {
	Address stateref.Address `json:"address"`
	Deposed string           `json:"deposed,omitempty"`
	Action  string           `json:"action"`
	Elapsed float64          `json:"elapsed_seconds"`
}

type check struct {
	Kind  string `json:"kind"`
	Owner string `json:"owner,omitempty"`
	location
}

// A Diagnostic is an error or warning as events have it.
type Diagnostic struct {
	Severity string `json:"severity"`
	Code     string `json:"code,omitempty"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail,omitempty"`
	Hint     string `json:"hint,omitempty"`
	Address  string `json:"address,omitempty"`
	location
	Related []location `json:"related,omitempty"`
	Stack   []location `json:"stack,omitempty"`
}

type location struct {
	File   string `json:"file,omitempty"`
	Line   int32  `json:"line,omitempty"`
	Column int32  `json:"column,omitempty"`
	Text   string `json:"text,omitempty"`
}

func locationOf(pos diag.Pos, text string) location {
	return location{pos.File, pos.Line, pos.Col, text}
}

// A stream keeps its first error, so that events are still drained after one.
type stream struct {
	out *bufio.Writer
	err error
}

func newStream(w io.Writer) *stream { return &stream{out: bufio.NewWriterSize(w, bufferSize)} }

func (s *stream) write(e event) {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Version = version
	e.Time = e.Time.UTC()
	line, err := text.JSON(e, "")
	if s.err == nil {
		s.err = err
	}
	// Whole lines only, for a reader that follows the stream.
	if len(line) > s.out.Available() {
		_ = s.out.Flush()
	}
	_, _ = s.out.Write(line) // close reports the error
}

func (s *stream) close() error { return errors.Join(s.err, s.out.Flush()) }

// JSON writes each event as one line, until events is closed.
func JSON(w io.Writer, events <-chan runtime.Event) error {
	s := newStream(w)
	follow(events, flushEvery, func(e runtime.Event) {
		out := event{
			Type: string(e.Kind), Time: e.Time, Phase: e.Phase, Address: e.Address, Deposed: e.Deposed, TriggeredBy: e.TriggeredBy,
			Action: review.For(e.Decision).Word, Replacing: e.Replacing, Text: e.Text, Left: e.Left.Round(time.Second).Seconds(),
		}
		switch e.Kind {
		case runtime.EventBegin:
			out.Total = &e.Total
		case runtime.EventDone, runtime.EventFailed, runtime.EventDeferred, runtime.EventEnd:
			out.Elapsed = new(e.Elapsed.Seconds())
		}
		s.write(out)
	}, func(time.Time) { _ = s.out.Flush() })
	return s.close()
}

// PlanJSON writes what a plan found and will do, without any value.
func PlanJSON(w io.Writer, plan *runtime.PlanFile) error {
	s := newStream(w)
	for _, in := range plan.Interrupted {
		s.write(event{Type: "interrupted", Address: in.Address, Deposed: in.Deposed, Action: string(in.Operation)})
	}
	for _, m := range plan.Moves {
		s.write(event{Type: "planned", Action: "move", Address: m.To, From: m.From})
	}
	for _, step := range plan.Steps {
		if step.Drifted || step.Gone {
			s.write(event{Type: "drift", Address: step.Address, Deposed: step.Deposed, Action: review.DriftOf(step).Word})
		}
		if action, shown := review.Of(step); shown {
			e := event{Type: "planned", Address: step.Address, Deposed: step.Deposed, Action: action.Word, Text: review.Reason(step)}
			if step.Invocation != nil {
				e.TriggeredBy = step.Invocation.By
			}
			s.write(e)
		}
	}
	for _, step := range plan.Steps {
		for _, c := range step.Checks {
			s.write(event{Type: "check", Address: step.Address, Text: c.Message, Check: &check{c.Kind, c.Owner, locationOf(c.Pos, "")}})
		}
	}
	if plan.Policy != nil {
		for _, f := range plan.Policy.Findings {
			s.write(event{Type: "policy", Address: f.Address, Deposed: f.Deposed, Text: f.Text, Status: string(f.Status), Rule: f.Rule})
		}
	}
	s.write(event{Type: "plan", Counts: new(plan.Counts()), Text: review.Summary(plan)})
	return s.close()
}

// ResultJSON writes the totals of an apply, if it began.
func ResultJSON(w io.Writer, r *runtime.Result, err error) error {
	if r == nil {
		return nil
	}
	e := event{Type: "result", Status: Status(err), Counts: &r.Done, Failed: &r.Failed, Skipped: &r.Skipped, Elapsed: new(r.Elapsed.Seconds())}
	if ChainOf(r).Summary != "" {
		for _, l := range r.Chain {
			e.Chain = append(e.Chain, link{l.Address, l.Deposed, review.For(l.Decision).Word, l.Elapsed.Seconds()})
		}
	}
	s := newStream(w)
	s.write(e)
	return s.close()
}

// Status says in one word how an apply that returned err ended.
func Status(err error) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case err != nil:
		return "failed"
	}
	return "complete"
}

// DiagnosticsJSON writes one line for each error and warning.
func DiagnosticsJSON(w io.Writer, list diag.List) error {
	s := newStream(w)
	for _, d := range list {
		s.write(event{Type: "diagnostic", Diagnostic: DiagnosticOf(d)})
	}
	return s.close()
}

// DiagnosticOf returns d as events have it.
func DiagnosticOf(d *diag.Diagnostic) *Diagnostic {
	out := &Diagnostic{Severity: "error", Code: d.Code, Summary: d.Summary, Detail: d.Detail, Hint: d.Hint, Address: d.Address, location: locationOf(d.Pos, "")}
	if d.Warning {
		out.Severity = "warning"
	}
	for _, note := range d.Related {
		out.Related = append(out.Related, locationOf(note.Pos, note.Text))
	}
	for _, frame := range d.Stack {
		out.Stack = append(out.Stack, locationOf(frame.Pos, frame.Func))
	}
	return out
}
