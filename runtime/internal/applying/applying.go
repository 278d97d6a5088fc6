// Package applying carries out a plan, and does nothing that the plan does not say.
//
// [Apply] lists the stages. Every change keeps one promise: an intent is durable before
// the provider is called, and the result before any dependent starts. So after a crash at
// any instant, each object that a provider made is in state or named by an open intent.
package applying

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime/internal/forecast"
	"github.com/engine/engine/runtime/internal/order"
	"github.com/engine/engine/runtime/internal/outputs"
	"github.com/engine/engine/runtime/internal/owner"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
)

// A Request is a plan with the locked state to apply it to.
type Request struct {
	Plan   *plan.File
	Store  *state.Store
	Writer *state.Writer
	// KeepGoing goes on with the steps that do not depend on a failure.
	KeepGoing bool
	// Rebase admits a stale plan whose footprint is untouched.
	Rebase bool
	// Message goes into the state's log and history.
	Message string
	// Policies are the current ones, and OpenPolicy makes the rules of any other in the plan.
	Policies   policy.Set
	OpenPolicy policy.Opener
	// Timings may be nil. Width is how many operations are expected to run at once.
	Timings forecast.Timings
	Width   int
	// Began is when the caller began to wait for the lock.
	Began time.Time
}

// Apply carries out the plan and closes the writer. Once it has begun it returns a
// Result, and any error is an [*Error]. ctx is the one whose end drains the run.
func Apply(ctx context.Context, r *run.Run, request Request) (*Result, error) {
	var ready *prepared
	err := sched.Recover(func() (err error) {
		ready, err = prepare(r, request)
		return err
	})
	if err != nil {
		closing := request.Writer.Close(ctx)
		if errors.Is(closing, err) {
			// The first write failed. Closing repeats its error, and adds where the records are.
			return nil, errors.Join(closing, r.Interruption())
		}
		return nil, errors.Join(r.Log.Explain(err), r.Interruption(), closing)
	}

	request.Plan = ready.operator.admitted.plan
	stored := ready.operator.snap.Outputs
	var chain []Link
	err = sched.Recover(func() (err error) {
		var complete bool
		chain, complete = execute(r, request, ready)
		stored, err = storeOutputs(r, request.Plan, ready, complete)
		if complete && err == nil {
			stored = storeRipples(ready.operator, stored)
		}
		return err
	})

	result, succeeded := ready.operator.progress.total(r.Scheduler.Draining(), ready.operator.deposedKey())

	// Providers take a moment to end, and so does folding the journal.
	var ending sync.WaitGroup
	ending.Go(r.Release)
	lost := ready.operator.journal.close(ctx, err == nil && result.Failed+result.Skipped == 0)
	ending.Wait()

	result.RebasedOver = ready.operator.admitted.since
	result.Done.Move = len(request.Plan.Moves)
	result.Warnings = r.Finish()
	result.Outputs = stored
	result.Chain = chain
	result.Elapsed = time.Since(request.Began)
	if err != nil {
		err = r.Log.Explain(err)
	}
	if result.Skipped+result.Failed > 0 || err != nil {
		err = errors.Join(err, r.Interruption())
	}
	err = errors.Join(err, lost)
	if err == nil && result.Failed == 0 {
		return result, nil
	}
	return result, &Error{Failures: ready.operator.progress.failed(), Succeeded: succeeded, Skipped: result.Skipped, Err: err}
}

// prepared is an apply that has passed every check, and has yet to make its first change.
type prepared struct {
	operator *operator
	order    *order.Order
}

func prepare(r *run.Run, request Request) (*prepared, error) {
	snap := request.Writer.Snapshot()
	admitted, err := admit(r, request, snap)
	if err != nil {
		return nil, err
	}
	file := admitted.plan
	serial := snap.Serial + 1
	progress := newProgress(file.Steps)
	values := newValues(r, file.Steps, progress)
	if err := recheckInputs(r, file, values); err != nil {
		return nil, err
	}
	// A state that does not name this project, or its publication, yet is written even if nothing else changes.
	claims := snap.Revision != "" && (owner.IsNewWriter(file.Project, snap) || request.Writer.StartsPublishing())
	opened := open(admitted, snap, serial, request.Message)
	guard, operations, err := guardedOrder(r, request, file, snap, values, opened)
	if err != nil {
		return nil, err
	}
	journal := newJournal(r, request.Writer, opened.record)
	counts := file.Counts()
	if claims || opened.hasNews() || counts != (plan.Counts{Deferred: counts.Deferred}) {
		warm(r.Providers, file.Steps)
		if err := journal.begin(); err != nil {
			return nil, err
		}
	}
	op := &operator{
		run: r, planID: file.ID, steps: file.Steps, snap: snap, serial: serial, admitted: admitted,
		prior: r.Views.Prior(snap, view.AsStored).View(), values: values, progress: progress, journal: journal, guard: guard,
	}
	op.ripples = watchRipples(op)
	return &prepared{order: operations, operator: op}, nil
}

// warm starts the providers that have work to do.
func warm(providers *provider.Pool, steps []*plan.Step) {
	warmed := map[*provider.Provider]bool{nil: true}
	for _, step := range steps {
		if p := providers.Bound(step.Binding); !warmed[p] && plan.Acts(step) && step.Decision != plan.Forget {
			warmed[p] = true
			p.Warm()
		}
	}
}

// storeOutputs returns the stack's outputs as state now has them.
func storeOutputs(r *run.Run, file *plan.File, ready *prepared, complete bool) (map[string]state.Output, error) {
	o := ready.operator
	changed, err := outputs.Finish(r, outputs.Applied{
		Plan: file, Snapshot: o.snap, Final: o.values.final,
		Complete: complete, Value: o.progress.value, Lost: o.progress.lost,
	})
	// The journal keeps a failure to write, and reports it when it is closed.
	if changed == nil || o.journal.begin() != nil || o.journal.record(state.Record{Outputs: changed}) != nil {
		return o.snap.Outputs, err
	}
	return changed, err
}
