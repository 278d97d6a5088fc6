// Package watch serves the page on which a run is watched.
//
// The command line tells a [Board] what happens, and [Serve] shows that to browsers. The
// board keeps the present state of each step, and no history. So the run never waits for a
// browser: each is sent what has changed since it was last served, however long ago that was.
package watch

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/graph"
	"github.com/engine/engine/cmd/internal/render/page"
	"github.com/engine/engine/cmd/internal/render/progress"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime"
)

// A Board holds all that the page shows. It is safe for concurrent use. The nil board is
// that of a run which nobody watches, and ignores what it is told.
//
// The name of a project is empty if it runs alone.
type Board struct {
	opened time.Time

	mu sync.Mutex
	// version counts the changes, and changed is closed at the next, if anyone waits for it.
	version int
	changed chan struct{}

	graph  graph.Graph
	sheets []func() ([]byte, error)
	// rounds holds the latest of each project.
	rounds   map[string]*round
	steps    stepTable
	problems []problem
	course   course
}

// A round is one plan of a project.
type round struct {
	number int
	steps  []*step // in the plan's order
}

// NewBoard returns the board of a run that has yet to plan.
func NewBoard() *Board {
	return &Board{opened: time.Now(), rounds: map[string]*round{}, course: course{applying: map[string]string{}, due: map[string]time.Duration{}}}
}

// change runs f under the lock, and wakes those who wait for news.
func (b *Board) change(f func()) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.version++
	b.steps.version = b.version
	f()
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

// ShowParts shows the first plans of several projects.
func (b *Board) ShowParts(parts []review.Part, scope cmdline.Scope) {
	b.change(func() {
		g, starts := graph.OfParts(parts)
		b.addSheet(page.SheetOfParts(parts, g, starts, scope), g)
		for n, part := range parts {
			b.rounds[part.Project] = &round{1, b.steps.add(part.Plan, starts[n])}
		}
		b.course.addPlan("Plan", review.SummaryOfAll(parts))
	})
}

// ShowPlan shows the plan of a project that runs alone, or that of any project's later round.
func (b *Board) ShowPlan(project string, plan *runtime.PlanFile, scope cmdline.Scope) {
	b.change(func() {
		last := b.rounds[project]
		if last == nil {
			g := graph.OfPlan(plan)
			b.addSheet(page.SheetOfPlan(plan, g, scope), g)
			b.rounds[project] = &round{1, b.steps.add(plan, 0)}
			b.course.addPlan("Plan", review.Summary(plan))
			return
		}
		title := fmt.Sprintf("Round %d", last.number+1)
		if project != "" {
			title += " of " + project
		}
		g, start := b.graph.WithRound(project, title, plan)
		b.addSheet(page.SheetOfRound(title, review.Part{Project: project, Plan: plan}, g[len(b.graph):], start, scope), g)
		b.steps.move(last.steps, deferred, replanned)
		b.rounds[project] = &round{last.number + 1, b.steps.add(plan, start)}
		b.course.addPlan(title, review.Summary(plan))
	})
}

// addSheet takes the graph of all sheets, this one included.
func (b *Board) addSheet(sheet page.Sheet, whole graph.Graph) {
	message := struct {
		Index int        `json:"index"`
		Sheet page.Sheet `json:"sheet"`
	}{len(b.sheets), sheet}
	b.sheets = append(b.sheets, sync.OnceValues(func() ([]byte, error) { return json.Marshal(message) }))
	b.graph = whole
}

// Asking says that a question waits in the terminal, until answered is called.
func (b *Board) Asking() (answered func(refused bool)) {
	b.change(func() { b.course.questions++ })
	return func(refused bool) {
		b.change(func() {
			b.course.questions--
			b.course.refused = b.course.refused || refused
		})
	}
}

// Follow records the events of one phase of a project, and passes them on.
func (b *Board) Follow(project string, events <-chan runtime.Event) <-chan runtime.Event {
	if b == nil {
		return events
	}
	out := make(chan runtime.Event, cap(events))
	go func() {
		defer close(out)
		for e := range events {
			if e.Kind == runtime.EventWarning {
				b.Report(project, "Warning: "+e.Text, true)
			} else if e.Phase == runtime.PhaseApply {
				b.change(func() { b.take(project, e) })
			}
			out <- e
		}
	}()
	return out
}

// take records an event of an apply.
func (b *Board) take(project string, e runtime.Event) {
	at := e.Time.Sub(b.opened)
	if progress.Foretells(e) {
		b.course.foretell(project, at, e.Left)
	}
	switch e.Kind {
	case runtime.EventBegin:
		b.course.begin(project, at)
	case runtime.EventDraining:
		b.course.applying[project] = text.Clean(e.Text)
	case runtime.EventStart, runtime.EventOutput, runtime.EventDone, runtime.EventFailed, runtime.EventDeferred:
		b.steps.take(b.rounds[project].steps[e.Step], e, at)
	}
}

// Applied takes both results of a project's apply.
func (b *Board) Applied(project string, result *runtime.Result, err error, scope cmdline.Scope) {
	b.change(func() {
		delete(b.course.applying, project)
		b.course.failed = b.course.failed || err != nil
		if result == nil {
			return
		}
		failures := map[int]string{}
		if failed, ok := errors.AsType[*runtime.ApplyError](err); ok {
			for _, f := range failed.Failures {
				failures[f.Step] += explain(f.Err, scope)
			}
		}
		b.steps.settle(b.rounds[project].steps, failures, err == nil)
		b.course.applied = true
		b.course.addChain(project, progress.ChainOf(result))
	})
}

// explain returns the text of a step's error, without the address and place that its card has.
func explain(err error, scope cmdline.Scope) string {
	var out strings.Builder
	for _, d := range diag.From(err) {
		d = scope.Explain(d)
		for _, part := range []string{d.Summary, d.Detail, d.Hint} {
			for _, line := range text.Lines(part) {
				out.WriteString(line + "\n")
			}
		}
	}
	return out.String()
}

// ShowProjects shows how each of several projects has ended.
func (b *Board) ShowProjects(rows []progress.ProjectRow) {
	b.change(func() {
		for _, row := range rows {
			b.course.facts = append(b.course.facts, fact{Label: text.Clean(row.Project), Value: text.Clean(row.Text)})
		}
	})
}

// A problem is a message that the terminal has shown.
type problem struct {
	Index   int    `json:"index"`
	Warning bool   `json:"warning,omitempty"`
	Text    string `json:"text"`
}

const (
	mostProblems   = 200
	longestProblem = 32 << 10
)

// Report shows errors or warnings, in the words of the terminal.
func (b *Board) Report(project, message string, onlyWarnings bool) {
	b.change(func() {
		if project != "" {
			message = "[" + project + "] " + message
		}
		next := problem{Index: len(b.problems), Warning: onlyWarnings, Text: shorten(text.CleanLines(strings.TrimSpace(message)), longestProblem)}
		switch {
		case next.Index > mostProblems:
			return
		case next.Index == mostProblems:
			next.Warning = false
			next.Text = "Further errors and warnings are only in the terminal."
		}
		b.problems = append(b.problems, next)
	})
}

// End says how the command ends. Nothing may be told after it.
func (b *Board) End(outcome Outcome) {
	b.change(func() {
		b.steps.move(b.steps.all, waiting, skipped)
		b.course.outcome = outcome
	})
}
