package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/meaning"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/syntax"
)

// A Report holds the problems of one document.
type Report struct {
	Document *document.Document
	// Dir is the project folder, from which the problems' files are named.
	Dir      string
	Problems []Problem
}

// A Problem is a diagnostic as one document shows it.
type Problem struct {
	*diag.Diagnostic
	// At is where the document shows it: at its own position, or else at the call that led
	// there. It is zero for a problem of the whole document.
	At diag.Pos
}

// Check reports on each open document in turn, until ctx ends.
func (w *Workspace) Check(ctx context.Context, open document.Set, publish func(Report)) {
	c := &check{workspace: w, open: open, outcomes: map[entry]outcome{}}
	for _, d := range open.All() {
		if ctx.Err() != nil {
			return
		}
		report := c.report(ctx, d)
		if ctx.Err() != nil {
			return
		}
		publish(report)
	}
}

// A check is one round over the open documents, which share the runs of their projects.
type check struct {
	workspace *Workspace
	open      document.Set
	outcomes  map[entry]outcome
}

func (c *check) run(ctx context.Context, e entry) outcome {
	if _, done := c.outcomes[e]; !done {
		c.outcomes[e] = c.workspace.run(ctx, c.open, e)
	}
	return c.outcomes[e]
}

func (c *check) report(ctx context.Context, d *document.Document) Report {
	report := Report{Document: d, Dir: projectOf(d.Path)}
	own := entry{dir: report.Dir, name: ospath.Relative(report.Dir, d.Path)}
	if _, err := syntax.Parse(own.name, d.Text); err != nil || d.Path == "" {
		for _, problem := range diag.From(err) {
			report.Problems = append(report.Problems, Problem{problem, problem.Pos})
		}
		return report
	}
	e := c.entryFor(ctx, d, own)
	report.Dir = e.dir
	told := map[mistake]bool{}
	for _, problem := range c.run(ctx, e).problems {
		problem = atTheCall(problem)
		at, inDocument := c.place(problem, e.dir, d)
		if m := mistakeOf(problem, at); (inDocument || e == own.withRole(e.role)) && !told[m] {
			told[m] = true
			report.Problems = append(report.Problems, Problem{problem, at})
		}
	}
	return report
}

func (e entry) withRole(r role) entry {
	e.role = r
	return e
}

// entryFor chooses the run that checks a document. A file that main.star runs is checked
// by that, since only a call shows what is wrong in a function.
func (c *check) entryFor(ctx context.Context, d *document.Document, own entry) entry {
	main := entry{own.dir, project.Script, asMain}
	switch {
	case own == main:
		return main
	case meaning.IsTest(d):
		return own.withRole(asTests)
	case meaning.IsPolicy(d):
		return own.withRole(asPolicy)
	case c.open.Read(filepath.Join(own.dir, project.Script)) == nil:
		return c.borrower(ctx, d, own)
	}
	// If main.star stopped early, it may have been about to evaluate this file with names
	// that a run of its own would lack.
	if out := c.run(ctx, main); out.ran(own.dir, c.open, d) || out.problems.Err() != nil {
		return main
	}
	return c.borrower(ctx, d, own)
}

// borrower returns the run of another open project that loads d, or else a run of d alone.
func (c *check) borrower(ctx context.Context, d *document.Document, own entry) entry {
	for _, dir := range openProjects(c.open) {
		if main := (entry{dir, project.Script, asMain}); c.run(ctx, main).ran(dir, c.open, d) {
			return main
		}
	}
	return own.withRole(asLibrary)
}

// place returns the innermost position of a problem that lies in d.
func (c *check) place(problem *diag.Diagnostic, dir string, d *document.Document) (diag.Pos, bool) {
	positions := []diag.Pos{problem.Pos}
	for _, frame := range slices.Backward(problem.Stack) {
		positions = append(positions, frame.Pos)
	}
	for _, pos := range positions {
		if pos.File != "" && c.open.ByPath(ospath.From(dir, pos.File)) == d {
			return pos, true
		}
	}
	return diag.Pos{}, false
}

// atTheCall moves a complaint about a function's arguments to the call. The interpreter
// makes it at the def, which is not where anything is wrong.
func atTheCall(problem *diag.Diagnostic) *diag.Diagnostic {
	callers := len(problem.Stack) - 1
	if !strings.HasPrefix(problem.Summary, "function ") || problem.Code != "" || callers < 1 || problem.Stack[callers].Pos != problem.Pos {
		return problem
	}
	moved := *problem
	moved.Stack = problem.Stack[:callers]
	moved.Pos = moved.Stack[callers-1].Pos
	moved.Related = append(slices.Clone(problem.Related), diag.Note{Pos: problem.Pos, Text: "defined here"})
	return &moved
}

// A mistake is the same for the problems of which a document shows only the first: those
// of one line on each turn of a loop, and those of one thing that is not installed.
type mistake struct {
	pos, at diag.Pos
	summary string
}

func mistakeOf(problem *diag.Diagnostic, at diag.Pos) mistake {
	if errors.Is(problem, ErrNotInstalled) {
		return mistake{summary: problem.Summary}
	}
	return mistake{problem.Pos, at, problem.Summary}
}
