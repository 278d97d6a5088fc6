package outputs

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/sketches"
	"github.com/engine/engine/runtime/internal/walk"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// A Request is what the plan for the outputs rests on.
type Request struct {
	Options  plan.Options
	Snapshot *state.Snapshot
	Walked   *walk.Result
	// Steps holds those of all planned instances and orphans, in any order.
	Steps []*plan.Step
}

// Plan returns the change of every output that is declared or stored, by name.
func Plan(r *run.Run, request Request) ([]plan.OutputChange, error) {
	opts, stored := request.Options, request.Snapshot.Outputs
	if opts.Destroy && !plan.Partial(opts) {
		return withRest(nil, stored, dropped), nil
	}
	partial := sync.OnceValue(func() *partialPlan { return newPartialPlan(r, request) })
	var changes []plan.OutputChange
	var errs diag.List
	for i, out := range r.Program.Outputs {
		before, exists := stored[out.Name]
		switch omission := request.Walked.Outputs[i]; {
		case opts.Destroy && !exists:
		case opts.Destroy || omission == walk.Excluded:
			changes = append(changes, partial().plan(out)...)
		case omission == walk.Deferred:
			changes = append(changes, plan.OutputChange{Name: out.Name, Decision: plan.Deferred, Before: before.Value, After: typecheck.Value{Value: cty.DynamicVal}})
		default:
			v, err := request.Walked.View.Output(out)
			if err != nil {
				errs = append(errs, diag.From(err)...)
				continue
			}
			planned := change(out.Name, before.Value, v)
			if found := sketches.OfOutput(request.Walked.View.Evaluator(), r.Program, out, v); found != nil {
				planned.Sketches = &found
			}
			changes = append(changes, planned)
		}
	}
	markPending(r, request.Steps, changes)
	// Nothing says what an output that left the program has read, so it goes with any object.
	fate := kept
	if len(opts.Targets) == 0 && !opts.Destroy || slices.ContainsFunc(request.Steps, removesObject) {
		fate = dropped
	}
	return withRest(changes, stored, fate), errs.Err()
}

// markPending marks the outputs that come from an object which the plan makes, or that
// pass on such an output of another stack.
func markPending(r *run.Run, steps []*plan.Step, changes []plan.OutputChange) {
	if len(changes) == 0 {
		return
	}
	made := readsSteps(r.Index, steps, func(i int) bool {
		return steps[i].Decision == plan.Create || steps[i].Decision == plan.Replace
	})
	passedOn := analysis.ReadsPending(r.Program)
	pending := map[string]bool{}
	for _, out := range r.Program.Outputs {
		pending[out.Name] = made.Has(out.Value) || passedOn.Has(out.Value)
	}
	for i := range changes {
		changes[i].Pending = pending[changes[i].Name]
	}
}

// removesObject reports whether a current object leaves state with the step.
func removesObject(s *plan.Step) bool {
	return s.Node == 0 && s.Deposed == "" && s.Decision != plan.Deferred && s.Address.Kind != stateref.Data
}
