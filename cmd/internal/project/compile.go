package project

import (
	"context"
	"errors"

	"github.com/engine/engine/cmd/internal/modsource"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/loadpath"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/lang/hclload"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries/install"
	"github.com/engine/engine/runtime"
)

// A Compiler makes a project's program, with the front end for its language.
type Compiler struct {
	// Sources holds the text of the program last compiled or read, for diagnostics.
	Sources map[string]string

	dir       string
	stack     string
	libraries *install.Installer
	shared    *modsource.Libraries
	upgrade   bool
	started   string
	given     givenInputs
	state     *State
	handover  Handover
	others    *otherStacks
	ui        UI
}

// maxRelocks bounds how often a late version constraint starts compiling again.
const maxRelocks = 20

// A leniency says what a command can do without; see [lang.Options].
type leniency struct {
	inputs, states, files bool
	// upstreams does without the outputs of other projects that have none, as a destroy can.
	upstreams bool
	// emptyStates takes every other stack to have a state with nothing in it.
	emptyStates bool
	// schemas, if set, may give those of a provider as another project got them.
	schemas *Catalogs
	// stoppedEarly is called if a script is checked only in part. It is set with states.
	stoppedEarly func()
	// adjust, if set, has the last word on the options.
	adjust func(*lang.Options)
}

// Compile returns the program, for which every required input must be given.
func (c *Compiler) Compile(ctx context.Context) (*ir.Program, error) {
	return c.CompileToPlan(ctx, runtime.PlanOptions{})
}

// CompileToPlan is [Compiler.Compile] for a plan with those options. A plan to
// destroy does without the files that only feed arguments.
func (c *Compiler) CompileToPlan(ctx context.Context, o runtime.PlanOptions) (*ir.Program, error) {
	if err := c.checkTerraformBackend(ctx); err != nil {
		return nil, err
	}
	if callsEveryProvider(o) {
		c.libraries.ExpectCalls()
	}
	program, err := c.compile(ctx, leniency{files: o.Destroy, upstreams: o.Destroy})
	if err != nil {
		return program, err
	}
	return program, c.handover.guardRewrite(ctx, program)
}

// callsEveryProvider reports whether such a plan starts each provider whose types the program uses.
func callsEveryProvider(o runtime.PlanOptions) bool {
	narrowed := len(o.Targets) > 0 || len(o.Excludes) > 0 || len(o.Invoke) > 0
	return !narrowed && !o.Destroy && !o.RefreshOnly && o.Refresh != runtime.RefreshChanged
}

// CompileToApply is [Compiler.CompileToPlan] for a run that plans and then applies. If the
// run may wait for the lock, it does so now and keeps the lock until release is
// called, since a plan made before the wait would be stale after it.
func (c *Compiler) CompileToApply(ctx context.Context, o runtime.PlanOptions) (program *ir.Program, release func(), err error) {
	// Compiling comes first, so that a mistake in the program is told without a wait.
	program, err = c.CompileToPlan(ctx, o)
	if err != nil || !c.state.mayWait() {
		return program, func() {}, err
	}
	release, waited, err := c.state.keepLock(ctx)
	if err != nil {
		return nil, nil, err
	}
	if waited && c.others.anyRead() {
		// The program holds values from states that may have changed during the wait.
		program, err = c.CompileToPlan(ctx, o)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return program, release, nil
}

// Inspect is [Compiler.Compile] for commands that only look at the program, so
// that required inputs may be missing.
func (c *Compiler) Inspect(ctx context.Context) (*ir.Program, error) {
	return c.compile(ctx, leniency{inputs: true})
}

// CompileToValidate is [Compiler.Inspect] that also does without other stacks' state.
// complete is false for a script that could not run to its end without them.
func (c *Compiler) CompileToValidate(ctx context.Context) (program *ir.Program, complete bool, err error) {
	complete = true
	c.libraries.ExpectCalls()
	program, err = c.compile(ctx, leniency{inputs: true, states: true, stoppedEarly: func() { complete = false }})
	return program, complete, err
}

func (c *Compiler) compile(ctx context.Context, without leniency) (program *ir.Program, err error) {
	program, err = UntilLocked(func() (*ir.Program, error) { return c.load(ctx, without) })
	if program != nil {
		c.Sources = program.Sources
		c.others.describe(program)
	}
	if err == nil && !without.upstreams {
		err = c.checkUpstreams(program)
	}
	if err == nil {
		recordWithheld(program, c.others)
	}
	return program, c.others.explain(ctx, err)
}

// UntilLocked compiles again for as long as that changes the locked version of a provider.
func UntilLocked(compile func() (*ir.Program, error)) (program *ir.Program, err error) {
	for range maxRelocks {
		program, err = compile()
		if !errors.Is(err, install.ErrRelocked) {
			break
		}
	}
	return program, err
}

// checkUpstreams refuses the use of an output that another stack lacks or withholds.
func (c *Compiler) checkUpstreams(program *ir.Program) error {
	if err := checkWithheld(program, c.others); err != nil {
		return err
	}
	return c.others.checkOutputs(program)
}

func (c *Compiler) load(ctx context.Context, without leniency) (*ir.Program, error) {
	o, err := c.ScriptOptions(without.inputs)
	if err != nil {
		return nil, err
	}
	o.OnlyValidate = without.states
	o.AllowMissingFiles = without.files
	if without.schemas != nil {
		o.Libraries = sharingResolver{own: o.Libraries, catalogs: without.schemas}
	}
	switch {
	case without.upstreams:
		c.others.useForDestroy(&o)
	case without.emptyStates:
		o.ReadState = emptyState
	case without.inputs:
		o.ReadProject = c.others.findProject
	}
	warn := o.Warn
	o.Warn = func(warning error) {
		if errors.Is(warning, lang.ErrPartlyChecked) {
			without.stoppedEarly()
		}
		warn(warning)
	}
	if without.adjust != nil {
		without.adjust(&o)
	}
	return Load(ctx, o)
}

// Load compiles the program in the options' folder, with the front end for its language.
func Load(ctx context.Context, o lang.Options) (*ir.Program, error) {
	switch Detect(o.Dir) {
	case Starlark:
		return lang.Compile(ctx, o)
	case Terraform:
		return hclload.Load(ctx, o.ForModule())
	}
	return nil, diag.Errorf(diag.Pos{}, "no-program", "%s holds no %s and no .tf file", o.Dir, Script).
		WithHint("Name the project's folder with -C DIR, or start one with `engine new`.")
}

// ScriptOptions returns what a script may reach.
func (c *Compiler) ScriptOptions(allowMissingInputs bool) (lang.Options, error) {
	given, err := c.given.all()
	fetcher := &modsource.Fetcher{Dir: c.dir, Upgrade: c.upgrade}
	return lang.Options{
		Dir:                c.dir,
		Stack:              c.stack,
		WorkingDir:         c.started,
		Libraries:          c.libraries,
		Inputs:             given,
		Print:              c.ui.Note,
		Warn:               withoutRepeats(c.ui.Warn),
		FetchModule:        fetcher.Fetch,
		FetchLibrary:       c.shared.File,
		ReadState:          c.others.readState,
		ReadProject:        c.others.readProject,
		AllowMissingInputs: allowMissingInputs,
	}, err
}

// Loads returns what finds, and if need be fetches, the file that a path or source names.
func (c *Compiler) Loads() loadpath.Resolver {
	return loadpath.Resolver{Dir: c.dir, Fetch: c.shared.File}
}

// withoutRepeats passes each warning on once. A module warns again for every call of it.
func withoutRepeats(warn func(diag.List)) func(error) {
	seen := map[string]bool{}
	return func(w error) {
		if !seen[w.Error()] {
			seen[w.Error()] = true
			warn(diag.From(w))
		}
	}
}

// checkTerraformBackend reports a backend of Terraform's that cannot be used, before anything is installed.
func (c *Compiler) checkTerraformBackend(ctx context.Context) error {
	// Compiling tells better what is wrong with a module that cannot be read.
	if folder, _ := terraformFolder(c.dir, c.state.stack); folder == nil {
		return nil
	}
	if _, err := c.state.Store(ctx); err != nil {
		return err
	}
	return c.handover.CheckNoneLeftBehind(ctx)
}
