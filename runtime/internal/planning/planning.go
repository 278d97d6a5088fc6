// Package planning makes a plan, in stages that each take values and return one. [Plan]
// is the list of them.
package planning

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime/internal/ahead"
	"github.com/engine/engine/runtime/internal/decide"
	"github.com/engine/engine/runtime/internal/enforce"
	"github.com/engine/engine/runtime/internal/event"
	"github.com/engine/engine/runtime/internal/orphan"
	"github.com/engine/engine/runtime/internal/outputs"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/refactor"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/runtime/internal/walk"
	"github.com/engine/engine/state"
)

// Plan fills in file, which says which state and options the plan is for. It changes
// neither infrastructure nor snap.
func Plan(r *run.Run, file *plan.File, snap *state.Snapshot, policies policy.Set) error {
	if err := snap.Transfer.Refusal(); err != nil {
		return err
	}
	if err := aimAtInvoked(&file.Options); err != nil {
		return err
	}
	opts := file.Options
	moved, err := refactor.Resolve(r.Index, snap)
	if err != nil {
		return err
	}
	prior := r.Views.Prior(moved.Snapshot, view.Reading(opts.Refresh != plan.RefreshNone))
	early := ahead.New(r, moved.Snapshot, opts)
	prior.Prefer(early.Take)

	announce(r, opts, snap)
	selection := walk.Selection{Targets: opts.Targets, Excludes: opts.Excludes, Nothing: opts.Destroy, Sparing: opts.Refresh == plan.RefreshChanged}
	decider := decide.New(r, decide.Request{PlanID: file.ID, Options: opts, Moved: moved, Prior: prior, Ahead: early})
	walked, err := walk.Run(r, selection, decider, early)
	if err != nil {
		return err
	}

	file.Checked = decider.Checked()

	if err := checkNamedValues(r, opts, walked.View); err != nil {
		return err
	}

	basis := orphan.Request{Options: opts, Moved: moved, Prior: prior, Walked: walked}
	orphans, err := orphan.Plan(r, basis)
	if err != nil {
		return err
	}

	found := findings{opts, moved, prior, walked, orphans}
	if !plan.Invokes(opts) {
		file.Outputs, err = outputs.Plan(r, outputs.Request{Options: opts, Snapshot: moved.Snapshot, Walked: walked, Steps: found.steps()})
		if err != nil {
			return err
		}
	}

	links := newLinker(r.Index, found)
	problems := assemble(r, found, links, file)
	if err := append(problems, review(r, found, file.Steps)...).Err(); err != nil {
		return err
	}
	plan.SetBasis(file, findBasis(r, found, links, file))
	return enforce.Review(r, enforce.Request{Policies: policies, Plan: file, Snapshot: moved.Snapshot, Stored: orphans.Graph, Config: found.config})
}

// announce sends an estimate of the number of steps.
func announce(r *run.Run, opts plan.Options, snap *state.Snapshot) {
	total := len(r.Program.Nodes)
	if opts.Destroy {
		total = len(snap.Entries)
	}
	r.Events.Send(event.Event{Kind: event.Begin, Total: total})
}

// findings are the results of the stages that ask providers.
type findings struct {
	options plan.Options
	moved   *refactor.Moved
	prior   *view.Prior
	walked  *walk.Result
	orphans *orphan.Result
}

// steps returns the steps of all instances and orphans, in no order.
func (f findings) steps() []*plan.Step {
	steps := make([]*plan.Step, 0, len(f.walked.ByAddress)+len(f.orphans.Orphans))
	for _, planned := range f.walked.ByAddress {
		steps = append(steps, planned.Step)
	}
	for _, o := range f.orphans.Orphans {
		steps = append(steps, o.Step)
	}
	return steps
}

// config evaluates the arguments of a declared instance's step again.
func (f findings) config(step *plan.Step) (cty.Value, error) {
	if step.Invocation == nil {
		return f.walked.View.Config(f.walked.ByAddress[step.Address].Instance)
	}
	action, err := f.walked.View.InstanceAt(step.Address)
	if err != nil {
		return cty.NilVal, err
	}
	return f.walked.View.Config(action)
}

// review looks at the whole plan for what no single step shows.
func review(r *run.Run, f findings, steps []*plan.Step) diag.List {
	if plan.Invokes(f.options) {
		return append(checkMoveSources(r, f), checkInvoked(r.Program, f, steps)...)
	}
	suggestMoves(r, f, steps)
	return slices.Concat(
		checkMoveSources(r, f),
		checkRemovals(r, f),
		checkImportTargets(r, f),
		checkAdoptions(r, f, steps),
		checkReplacedBeforeImport(r, f, steps),
		checkSelectors(r, f, steps),
		checkTargetsRun(r.Program, f.options),
	)
}
