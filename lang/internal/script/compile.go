// Package script runs a project's Starlark, and gives it its built-ins. The packages below
// this one each serve a few of them, and newRun joins those.
//
// [Compile] may run a script more than once. Where a value is missing or secret (an input,
// a file, another stack's state or a copy of a secret in it), the first run gets a late
// value in its place. Most scripts only hand that on to arguments, and cannot tell. A script
// that needs it plain, as in an if statement, fails and is run again with a plain one.
package script

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/urlmask"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/script/lint"
	"github.com/engine/engine/lang/internal/script/otherstack"
	"github.com/engine/engine/lang/internal/script/param"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/state"
)

// Options are those of package lang, which documents them.
type Options struct {
	front.Options
	FetchLibrary          func(ctx context.Context, source string) (name string, err error)
	Print                 func(string)
	OnlyValidate          bool
	AllowMissingFiles     bool
	AllowMissingProviders bool
	ReadProject           otherstack.ProjectReader
	Unsaved               func(path string) (text string, ok bool)

	// start, if set, is run in place of the main file.
	start func(*run) error
}

// Compile runs the project's main file, as often as it takes.
func Compile(ctx context.Context, opts Options) (*ir.Program, error) {
	if opts.ReadState != nil {
		// Every run sees the same snapshots, and each is read once.
		opts.ReadState = front.NewStates(opts.ReadState).Read
	}
	c := compilation{opts: opts, printer: &printOnce{print: opts.Print}}
	program, err := c.compile(ctx)
	if err != nil {
		program.Incomplete = "its script did not compile"
	}
	if opts.Warn != nil && ctx.Err() == nil {
		for _, warning := range lint.UnfilledReferences(program) {
			opts.Warn(warning)
		}
	}
	// A plan file keeps the sources, and is often passed around more freely than they are.
	for name, text := range program.Sources {
		program.Sources[name] = urlmask.Hide(text)
	}
	return program, err
}

// A compilation is one way to run the script. A changed copy of it makes another attempt.
type compilation struct {
	opts    Options
	printer *printOnce
	// plainCopies is nil while every copy of a secret is late.
	plainCopies func(otherstack.Field) bool
}

// attempt runs the script once.
func (c compilation) attempt(ctx context.Context, standIns param.StandIns) *run {
	c.opts.Print = c.printer.restart()
	return runMain(ctx, c.opts, substitutes{standIns: standIns, plainCopies: c.plainCopies})
}

// quiet returns a compilation that prints nothing and warns of nothing, for a trial.
func (c compilation) quiet() compilation {
	c.printer = &printOnce{}
	c.opts.Warn = nil
	return c
}

// bestRun runs the script, with stand-ins for the missing inputs that it needs plain.
func (c compilation) bestRun(ctx context.Context) *run {
	r := c.attempt(ctx, param.StandIns{})
	if r.stopped != nil && len(r.inputs.Lacking()) > 0 && ctx.Err() == nil {
		r = retryWithStandIns(r, func(standsIn func(string) bool) *run { return c.attempt(ctx, param.StandIns{For: standsIn}) })
	}
	return r
}

func (c compilation) compile(ctx context.Context) (*ir.Program, error) {
	r := c.bestRun(ctx)
	c.plainCopies = c.neededCopies(ctx, r)
	if c.plainCopies != nil {
		r = c.bestRun(ctx)
	}
	program := r.h.Program
	if err := context.Cause(ctx); err != nil {
		return program, err
	}
	if r.inputs.HasStandIns() {
		program.Incomplete = "its script ran with stand-ins for required inputs"
	}
	if c.opts.OnlyValidate && r.inputs.HasStandIns() {
		if c.stoppedByStandIn(ctx, r) {
			hint := diag.Advise("To check the rest, give the inputs %s with %s.", strings.Join(r.inputs.Lacking(), ", "), diag.GiveInput)
			return c.partlyChecked(program, r.stopped[0], "a required input was not given", hint), nil
		}
		program.Guesses = param.Guesses(program)
	}
	err := r.err()
	if !slices.ContainsFunc(diag.From(err), r.h.Late.WantsPlain) {
		return program, err
	}
	c.plainCopies = nil
	switch {
	case r.h.Late.LacksFile():
		c.opts.AllowMissingFiles = false
		return c.compile(ctx)
	case r.others.LacksState():
		return c.compileWithStates(ctx, r)
	}
	return program, err
}

// compileWithStates follows a run that could not do without other stacks' state.
// If a state cannot be had, the script is not at fault for that.
func (c compilation) compileWithStates(ctx context.Context, withoutStates *run) (*ir.Program, error) {
	available := true
	read := c.opts.ReadState
	c.opts.OnlyValidate = false
	c.opts.ReadState = func(ctx context.Context, url, stack string) (snapshot *state.Snapshot, err error) {
		if read != nil {
			snapshot, err = read(ctx, url, stack)
		}
		available = available && snapshot != nil
		return snapshot, err
	}
	program, err := c.compile(ctx)
	if err == nil || available || ctx.Err() != nil {
		return program, err
	}
	problems := diag.From(withoutStates.err())
	wantsPlain := withoutStates.h.Late.WantsPlain
	first := problems[slices.IndexFunc(problems, wantsPlain)]
	if err := slices.DeleteFunc(slices.Clone(problems), wantsPlain).Err(); err != nil {
		return program, err
	}
	return c.partlyChecked(program, first, "it needs plain values from another stack's state, which is not available",
		diag.Advise("To check the rest, run this where that state can be read.")), nil
}

// ErrPartlyChecked is the cause of the warning that a script did not run to its end.
var ErrPartlyChecked = errors.New("the script is checked only in part")

// partlyChecked warns that a script stopped through no fault of its own, and returns
// what is left to validate. That is nothing: a node may get its arguments anywhere in
// the script, so none is known to be whole.
func (c compilation) partlyChecked(program *ir.Program, stop *diag.Diagnostic, why string, hint diag.Advice) *ir.Program {
	if c.opts.Warn != nil {
		d := &diag.Diagnostic{
			Warning: true, Code: "partly-checked", Cause: ErrPartlyChecked, Pos: stop.Pos,
			Summary: "the script is checked only in part, because " + why, Detail: "It stopped at: " + stop.Summary,
		}
		c.opts.Warn(d.WithHint("%s", hint))
	}
	return &ir.Program{Sources: program.Sources, Upstreams: program.Upstreams, Incomplete: "its script did not run to its end"}
}

// printOnce hides what a repeated run of the script has printed before.
type printOnce struct {
	print   func(string)
	printed int
}

func (p *printOnce) restart() func(string) {
	seen := 0
	return func(line string) {
		seen++
		if seen > p.printed && p.print != nil {
			p.printed = seen
			p.print(line)
		}
	}
}
