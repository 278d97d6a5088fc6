// Package runtime plans and applies programs.
//
// Start with [Executor.Plan], which reads through providers and changes neither
// infrastructure nor state. Given the same program, state and provider answers,
// it lists the same steps in the same order. [Executor.ApplyPlan] then does what
// the plan says and nothing else, and records each change before and after it.
// [Executor.Converge] does both, for as many rounds as deferred work takes.
//
// This package is only the face. The stages lie in its internal packages, of which
// docs/architecture.md has a map.
package runtime

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime/internal/applying"
	"github.com/engine/engine/runtime/internal/owner"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/planning"
	"github.com/engine/engine/runtime/internal/refactor"
	"github.com/engine/engine/runtime/internal/refreshing"
	"github.com/engine/engine/runtime/internal/remotestate"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/runtime/internal/upstream"
	"github.com/engine/engine/runtime/internal/validating"
	"github.com/engine/engine/state"
)

// DefaultParallelism is the number of steps that run at once, unless told otherwise.
const DefaultParallelism = 10

// MaxAutoParallelism is the most steps that run at once under [Executor.AutoParallelism],
// for all providers together.
const MaxAutoParallelism = 256

// An Executor runs programs against one stack. Each call starts the providers
// that it needs and ends them before it returns.
//
// Cancelling the context of a call that changes things starts no more steps, and
// lets the running ones finish and be recorded.
type Executor struct {
	Libraries   libraries.Resolver
	Store       *state.Store
	Parallelism int
	// AutoParallelism gives each provider a bound of its own, which rises while its calls are
	// prompt and falls when they are late. Parallelism, if set, still bounds all steps together.
	AutoParallelism bool
	// Bound, if set, also limits its steps together with those of the Executors that share it.
	Bound *Bound
	// Timings, if set, lets an apply start its longest chains first by how long their operations
	// took before, and tell the time left from its start. They change no result.
	Timings Timings
	// Dir is the project folder, from which functions read files.
	Dir string
	// Project, if set, is recorded in the state. A state that another project wrote
	// is then refused, unless the program names something in it.
	Project state.Project
	// Events, if set, receives progress. A slow reader holds up the return of a
	// call, never its work. The Executor does not close it.
	Events chan<- Event
	// KeepGoing makes an apply go on with the steps that do not depend on a failure.
	KeepGoing bool
	// Rebase lets [Executor.ApplyPlan] apply a stale plan, if nothing that the plan changes or
	// rests on has changed. The apply then writes nothing else. It cannot see dependencies that
	// the program does not declare.
	Rebase bool
	// Message says why an apply is made, for the state's history. It has at most [MaxMessage] bytes.
	Message string
	// Checkout, if set, says which commit a plan is made from.
	Checkout Checkout
	// Inputs gives the ephemeral inputs again, for a plan that was read from a file.
	Inputs map[string]cty.Value
	// ReadUpstream, if set, returns the present state of another stack that a plan's program
	// has read, or nil if it has none. A plan is then refused if what it used has changed.
	// It also serves a terraform_remote_state that could not be read while loading.
	ReadUpstream func(context.Context, *ir.Upstream) (*state.Snapshot, error)
	// Policies hold the rules that a plan, Import and RemoveEntries must keep. A plan that
	// was not checked against them, with these very waivers, is not applied.
	Policies policy.Set
	// OpenPolicy, if set, makes the rules of a policy that is sealed in a plan and is not
	// among Policies. Without it, such a plan is refused if any argument is left for apply.
	OpenPolicy policy.Opener
	// Stop, once closed, asks providers to cut the running calls of an apply short. Their
	// replies are still recorded. Other calls end with their context alone.
	Stop <-chan struct{}
}

// Plan works out the changes that take the stack's state to program. It takes no
// lock and writes nothing.
func (e *Executor) Plan(ctx context.Context, program *ir.Program, opts PlanOptions) (*PlanFile, error) {
	if err := checkComplete(program); err != nil {
		return nil, err
	}
	if !slices.Contains([]RefreshMode{"", RefreshAll, RefreshChanged, RefreshNone}, opts.Refresh) {
		return nil, diag.Errorf(diag.Pos{}, "bad-option", "unknown refresh mode %q: use all, changed or none", opts.Refresh)
	}
	if opts.RefreshOnly && plan.Invokes(opts) {
		return nil, diag.Errorf(diag.Pos{}, "bad-option", "%s cannot be used in a plan that only refreshes", diag.Invoke)
	}
	if opts.RefreshOnly && (opts.Destroy || len(opts.Replace) > 0 || cmp.Or(opts.Refresh, RefreshAll) != RefreshAll) {
		return nil, diag.Errorf(diag.Pos{}, "bad-option", "RefreshOnly cannot be used with Destroy, Replace or another refresh mode than all")
	}
	snap, err := e.Store.Read(ctx)
	if err != nil {
		return nil, report.AlsoInterrupted(ctx, err)
	}
	program, warnings := refactor.KeepShadowed(program, snap)
	file := e.newPlan(program, snap)
	file.Options = opts
	settings := e.settings(program, PhasePlan)
	settings.Funcs.PlanTime = file.Created
	r := run.Start(ctx, settings)
	defer r.End()
	r.Log.Warn(warnings...)

	guard := owner.NewGuard(e.Project, e.Store, snap)
	err = sched.Recover(func() error {
		if err := guard.CheckProgram(r); err != nil {
			return err
		}
		if opts.RefreshOnly {
			return refreshing.Plan(r, file, snap, e.Policies)
		}
		return planning.Plan(r, file, snap, e.Policies)
	})
	if err := r.Outcome(r.Log.Explain(err)); err != nil {
		return nil, r.Fail(err)
	}
	file.Warnings = append(r.Finish(), guard.Warnings(file)...)
	e.noteCheckout(ctx, file, snap)
	return file, nil
}

// ApplyPlan carries out file. Under the stack's lock, and before any change, it
// refuses a plan that is stale, already begun, or made for another stack or other
// providers. Once it has begun it returns a Result, and any error is an [*ApplyError].
func (e *Executor) ApplyPlan(ctx context.Context, file *PlanFile) (*Result, error) {
	if err := CheckMessage(e.Message); err != nil {
		return nil, err
	}
	began := time.Now()
	writer, err := e.Store.Lock(ctx, "apply")
	if err != nil {
		return nil, report.AlsoInterrupted(ctx, err)
	}
	program, err := upstream.Checker{Read: e.ReadUpstream, Own: file.State}.Settle(ctx, file.Program)
	if err == nil {
		err = remotestate.Recheck(ctx, e.ReadUpstream, file)
	}
	if err != nil {
		return nil, errors.Join(err, writer.Close(ctx))
	}
	settings := e.settings(program, PhaseApply)
	settings.Funcs = funcs.Options{Dir: e.Dir, Files: funcs.NewFiles(file.Files), Applying: true, PlanTime: file.Created}
	settings.FinishCalls = true
	r := run.Start(ctx, settings)
	defer r.End()
	return applying.Apply(ctx, r, applying.Request{
		Plan: file, Store: e.Store, Writer: writer, KeepGoing: e.KeepGoing, Rebase: e.Rebase, Message: e.Message, Began: began,
		Policies: e.Policies, OpenPolicy: e.OpenPolicy, Timings: e.Timings, Width: cmp.Or(max(e.Parallelism, 0), DefaultParallelism),
	})
}

// Refresh reads every object again and records what it finds: drift, what is gone,
// and the outputs that follow. It returns that as a plan whose steps are all no-ops.
// What it could read is recorded even if other reads fail.
func (e *Executor) Refresh(ctx context.Context, program *ir.Program) (found *PlanFile, err error) {
	if err := checkComplete(program); err != nil {
		return nil, err
	}
	err = e.locked(ctx, "refresh", func(w *state.Writer) error {
		r := run.Start(ctx, e.settings(program, PhaseRefresh))
		defer r.End()
		snap := w.Snapshot()
		found = e.newPlan(program, snap)
		var record state.Record
		err := r.Log.Recover(func() (err error) {
			if err := owner.NewGuard(e.Project, e.Store, snap).CheckProgram(r); err != nil {
				return err
			}
			record, err = refreshing.Refresh(r, snap, found)
			return err
		})
		if len(record.Puts) > 0 || record.Outputs != nil {
			err = errors.Join(err, w.Append(record))
		}
		found.Warnings = r.Finish()
		return r.Fail(err)
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// Validate evaluates program with every node's attributes unknown, and asks the
// providers' validators. It needs no state, and configures no provider. A fault that
// a plan can avoid, because it rests on the default of a Terraform variable or lies in
// something that is switched off, is a warning.
func (e *Executor) Validate(ctx context.Context, program *ir.Program) (warnings diag.List, err error) {
	settings := e.settings(program, "")
	settings.MissingInputsAreUnknown = true
	r := run.Start(ctx, settings)
	defer r.End()
	err = r.Log.Recover(func() error { return validating.Validate(r) })
	return r.Finish(), err
}

// settings returns those of a run. Without a phase it sends no events.
func (e *Executor) settings(program *ir.Program, phase Phase) run.Settings {
	workers := DefaultParallelism
	if e.AutoParallelism {
		workers = MaxAutoParallelism
	}
	return run.Settings{
		Program: program, Libraries: e.Libraries, Parallelism: cmp.Or(max(e.Parallelism, 0), workers), Paced: e.AutoParallelism,
		Funcs: funcs.Options{Dir: e.Dir}, Events: e.Events, Phase: phase, Inputs: e.Inputs, Stop: e.Stop, Bound: e.Bound,
		ReadUpstream: e.ReadUpstream,
	}
}

func (e *Executor) newPlan(program *ir.Program, snap *state.Snapshot) *PlanFile {
	return &PlanFile{
		ID: ulid.Make().String(), Created: time.Now().UTC(), Stack: e.Store.Stack,
		Backend: e.Store.Backend.String(), Project: e.Project, State: snap.Position, Program: program,
	}
}

// locked calls f under the stack's lock.
func (e *Executor) locked(ctx context.Context, operation string, f func(*state.Writer) error) error {
	w, err := e.Store.Lock(ctx, operation)
	if err != nil {
		return report.AlsoInterrupted(ctx, err)
	}
	// A call that has a run recovers there, with the secrets that it has seen.
	err = new(report.Log).Recover(func() error { return f(w) })
	closing := w.Close(ctx)
	if err != nil && errors.Is(closing, err) {
		// A write failed. Closing repeats its error, and adds where the records are.
		return report.AlsoInterrupted(ctx, closing)
	}
	return errors.Join(report.AlsoInterrupted(ctx, err), closing)
}
