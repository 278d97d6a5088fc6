// Package sandbox plans and applies programs for one test, against mocks and a state in
// memory. It does not know what language the test is written in.
//
// Start with [NewShared], and call [Shared.New] for each test. Whatever a test's rules let
// be really made is destroyed by [Sandbox.Close].
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/mock"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/inputs"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/lang/policyload"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A Sandbox serves one test. It is not safe for concurrent use.
type Sandbox struct {
	// Mocks holds the test's rules.
	Mocks *mock.World
	// Secrets holds every secret that an [Outcome] or an input has had.
	Secrets runtime.Secrets

	shared *Shared
	// keepIn starts the name of the folder for a state that holds real objects.
	keepIn string
	print  func(string)
	stacks []*stack
	// planned says that some plan has come to its end, so that all the rules had their chance.
	planned bool
	failed  bool
}

// New returns the sandbox of a test. The state of what it really makes is kept in a folder
// whose name starts with keepIn, until that is destroyed. print takes what programs print.
func (s *Shared) New(keepIn string, print func(string)) *Sandbox {
	return &Sandbox{Mocks: mock.NewWorld(&s.pool), shared: s, keepIn: keepIn, print: print}
}

// A Request names a program, and says how to plan it.
type Request struct {
	// Dir is the folder of the program's project. The positions in all results start there.
	Dir string
	// Stack may be empty. Each stack has a state of its own, whatever the program.
	Stack string
	// Compile is nil for the project's own program, in either language.
	Compile func(context.Context, lang.Options) (*ir.Program, error)
	// Inputs win over the project's, and the program must declare them all.
	Inputs  inputs.Map
	Options runtime.PlanOptions
	// VarFiles are absolute. They win over the project's inputs, even those of flags.
	VarFiles []string
	// Policies names files, from Dir. Those of the stack file are not used.
	Policies []string
	// KeepGoing has an apply go on with the steps that do not depend on a failure.
	KeepGoing bool
	// Cast, if set, is called once the program has compiled, and takes the place of the rules
	// on objects. All the requests of such a sandbox must have one, and the same Stack.
	Cast func() mock.Cast
	// OnReal, if set, hears what an apply will really create or run, before it begins.
	OnReal func([]stateref.Address)
}

// A ProgramError says that a program was refused, or that its apply failed. Any other error
// of a sandbox is the fault of the test.
type ProgramError struct{ Problems diag.List }

func (e *ProgramError) Error() string { return e.Problems.Error() }

// ScriptOptions returns what a script of the project in dir may reach from within the sandbox.
func (b *Sandbox) ScriptOptions(ctx context.Context, dir string) (lang.Options, error) {
	_, o, err := b.open(ctx, Request{Dir: dir})
	return o, err
}

func (b *Sandbox) open(ctx context.Context, req Request) (*project.Project, lang.Options, error) {
	p, o, err := b.shared.open(ctx, req.Dir, req.Stack)
	if err != nil {
		return nil, o, err
	}
	o.Libraries = b.Mocks.Libraries(o.Libraries)
	o.ReadState = b.Mocks.Stacks(o.ReadState)
	o.ReadProject = withState(b.Mocks.Stacks(o.ReadProject))
	o.MockRemoteState = b.Mocks.RemoteState
	if len(req.VarFiles) > 0 {
		o.Inputs, err = withVarFiles(o.Inputs, req.Dir, req.VarFiles)
		if err != nil {
			return nil, o, err
		}
	}
	o.Inputs = layeredInputs{own: req.Inputs, usual: o.Inputs, shared: b.shared}
	o.Print = b.print
	o.Warn = nil
	return p, o, nil
}

// withState refuses a project that is mocked as having no state, as a real run would.
func withState(read mock.StackReader) mock.StackReader {
	return func(ctx context.Context, dir, stack string) (*state.Snapshot, error) {
		snapshot, err := read(ctx, dir, stack)
		if err == nil && snapshot == nil {
			err = diag.Errorf(diag.Pos{}, "no-upstream-state", "the stack %q of the project %s has no state yet", stack, dir)
		}
		return snapshot, err
	}
}

// Plan changes nothing. The Outcome is never nil, and has its Sources even after an error.
func (b *Sandbox) Plan(ctx context.Context, req Request) (*Outcome, error) {
	return b.run(ctx, req, func(j *job) error {
		plan, err := j.plan(ctx, j.program, req.Options)
		if err != nil {
			return err
		}
		j.outcome.takePlanned(plan)
		return j.outcome.takeUntouched(ctx, j.executor, plan)
	})
}

// Apply plans and applies until no deferred work remains. Its Outcome is like that of [Sandbox.Plan].
func (b *Sandbox) Apply(ctx context.Context, req Request) (*Outcome, error) {
	return b.run(ctx, req, func(j *job) error {
		remaining, err := j.executor.Converge(ctx, j.program, req.Options, runtime.Rounds{Plan: j.plan, Apply: j.apply})
		if err == nil && len(remaining) > 0 {
			err = noFurther(remaining)
		}
		return errors.Join(err, j.outcome.takeStored(context.WithoutCancel(ctx), j.executor))
	})
}

func noFurther(remaining []runtime.Deferral) error {
	var lines []string
	for _, d := range remaining {
		lines = append(lines, fmt.Sprintf("%s: %s", d.Address, d.Reason))
	}
	return &diag.Diagnostic{Code: "no-further", Summary: "deferred work remains, and another round would get no further", Detail: strings.Join(lines, "\n")}
}

// run compiles the program, hands it to work, and says whose fault a failure is.
func (b *Sandbox) run(ctx context.Context, req Request, work func(*job) error) (*Outcome, error) {
	outcome := newOutcome(&b.Secrets)
	outcome.partial = len(req.Options.Targets)+len(req.Options.Excludes) > 0
	p, o, err := b.open(ctx, req)
	if err != nil {
		return outcome, err
	}
	o.Warn = func(warning error) { outcome.warn(diag.From(warning)) }
	j := &job{box: b, stack: b.stack(p.Stack.Name), outcome: outcome, onReal: req.OnReal}
	outcome.job = j
	parallelism := b.shared.opts.Parallelism.Or(p.Stack)
	j.executor = &runtime.Executor{
		Libraries: o.Libraries, Store: j.stack.store, Dir: p.Dir, KeepGoing: req.KeepGoing,
		Parallelism: parallelism.Steps, AutoParallelism: parallelism.Auto, Stop: b.shared.opts.Stop,
	}
	j.executor.Policies, err = loadPolicies(ctx, req.Policies, o, outcome.Sources)
	if err != nil {
		return outcome, err
	}
	j.program, err = compile(ctx, req, o)
	outcome.takeProgram(j.program)
	if err == nil && req.Cast != nil {
		j.cast, err = j.stack.recast(ctx, req.Cast())
	}
	if err == nil {
		err = j.withCast(work)
	}
	j.takeFindings()
	b.failed = b.failed || err != nil
	switch {
	case len(j.misuses) > 0:
		return outcome, j.misuses.Sorted()
	case err == nil, ctx.Err() != nil, errors.Is(err, lang.ErrTestMistake), slices.ContainsFunc(diag.From(err), isFaultyRule):
		return outcome, err
	}
	return outcome, &ProgramError{Problems: diag.From(err)}
}

// isFaultyRule is true of a rule that gave no verdict. It refuses good programs as well, so a
// test must not take it for the violation that it expects.
func isFaultyRule(d *diag.Diagnostic) bool { return d.Code == "policy-error" && !d.Warning }

func compile(ctx context.Context, req Request, o lang.Options) (*ir.Program, error) {
	o.AllowMissingFiles = req.Options.Destroy
	load := req.Compile
	if load == nil {
		load = project.Load
	}
	return project.UntilLocked(func() (*ir.Program, error) { return load(ctx, o) })
}

// loadPolicies adds the text of their files to sources.
func loadPolicies(ctx context.Context, files []string, o lang.Options, sources map[string]string) (policy.Set, error) {
	var set policy.Set
	for _, file := range files {
		p, err := policyload.Load(ctx, file, policyload.Options{Dir: o.Dir, Stack: o.Stack, FetchLibrary: o.FetchLibrary, Print: o.Print})
		maps.Copy(sources, p.Source.Files)
		if err != nil {
			return set, err
		}
		set.Policies = append(set.Policies, p)
	}
	return set, nil
}

// A job is one call of [Sandbox.Plan] or [Sandbox.Apply].
type job struct {
	box      *Sandbox
	stack    *stack
	executor *runtime.Executor
	program  *ir.Program
	cast     mock.Cast
	onReal   func([]stateref.Address)
	outcome  *Outcome
	misuses  diag.List
}

// withCast does work under the job's cast. That stays in force only after an apply, since
// the clean-up runs the program that was last applied.
func (j *job) withCast(work func(*job) error) error {
	before := j.box.Mocks.Cast()
	j.box.Mocks.SetCast(j.cast)
	err := work(j)
	if !j.outcome.Applied {
		j.box.Mocks.SetCast(before)
	}
	return err
}

// takeFindings returns the guesses that the mocks have made, and keeps their complaints.
func (j *job) takeFindings() guesses {
	found := j.box.Mocks.Findings()
	j.misuses = append(j.misuses, found.Misuses...)
	return found.Guesses
}

// plan fails on a rule that cannot be followed, so that nothing is applied without it.
func (j *job) plan(ctx context.Context, program *ir.Program, o runtime.PlanOptions) (*runtime.PlanFile, error) {
	plan, err := j.executor.Plan(ctx, program, o)
	if err != nil {
		return nil, err
	}
	j.box.planned = true
	for _, step := range plan.Steps {
		j.box.Mocks.Note(step.Address)
	}
	j.outcome.takeChanges(plan, j.takeFindings())
	for _, move := range plan.Moves {
		if j.box.Mocks.IsReal(move.From) != j.box.Mocks.IsReal(move.To) {
			j.misuses = append(j.misuses, diag.Errorf(diag.Pos{}, "bad-mock", "%s moves to %s, and only one of them is real", move.From, move.To))
		}
	}
	return plan, j.misuses.Err()
}

func (j *job) apply(ctx context.Context, _ int, plan *runtime.PlanFile) (*runtime.Result, error) {
	if made := reallyMade(j.box.Mocks, plan); j.onReal != nil && len(made) > 0 {
		j.onReal(made)
	}
	j.outcome.Applied = true
	done := j.box.Mocks.Applying()
	defer done()
	if err := j.stack.prepare(ctx, j.executor, plan); err != nil {
		return nil, err
	}
	result, err := j.executor.ApplyPlan(ctx, plan)
	if result != nil {
		j.outcome.warn(result.Warnings)
	}
	return result, err
}

// stack returns the state of that name, which starts empty.
func (b *Sandbox) stack(name string) *stack {
	for _, s := range b.stacks {
		if s.store.Stack == name {
			return s
		}
	}
	s := newStack(name, b.Mocks, b.keepIn)
	b.stacks = append(b.stacks, s)
	return s
}

// Unmatched reports the rules that have picked nothing. They are only warnings if every
// program failed, perhaps before it came to their objects.
func (b *Sandbox) Unmatched() diag.List {
	problems := b.Mocks.Unmatched()
	for _, d := range problems {
		d.Warning = b.failed && !b.planned
	}
	return problems
}

// Close destroys what was really made, even if ctx has ended. It returns what it could not.
func (b *Sandbox) Close(ctx context.Context) []Leftover {
	var left []Leftover
	for _, s := range slices.Backward(b.stacks) {
		if leftover := s.cleanUp(context.WithoutCancel(ctx)); leftover != nil {
			left = append(left, *leftover)
		}
	}
	return left
}
