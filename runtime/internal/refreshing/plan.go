package refreshing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime/internal/enforce"
	"github.com/engine/engine/runtime/internal/outputs"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/refactor"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// Plan fills in file with what [Refresh] would record, so that it can be reviewed first.
// Applying it stores exactly that, and asks no provider about any object.
func Plan(r *run.Run, file *plan.File, snap *state.Snapshot, policies policy.Set) error {
	if err := snap.Transfer.Refusal(); err != nil {
		return err
	}
	rd, err := newReader(r, snap)
	if err != nil {
		return err
	}
	steps, err := rd.selected(file.Options)
	if err != nil {
		return err
	}
	puts, err := rd.readAll(file, steps)
	if err != nil {
		return err
	}
	for i, step := range steps {
		for _, put := range puts[i] {
			if put.Object != nil {
				*plan.WorkOf(step) = plan.Work{Record: put.Object, Dependencies: put.Object.Dependencies}
			}
		}
	}

	prior := rd.prior
	if plan.Partial(file.Options) {
		// An output must not show drift that state will not record, so it reads no more objects.
		after := snap.Clone()
		after.Apply(state.Record{Puts: slices.Concat(puts...)})
		moved, err := refactor.Resolve(r.Index, after)
		if err != nil {
			return err
		}
		prior = r.Views.Prior(moved.Snapshot, view.AsStored)
	}
	if err := rd.checkConditions(prior.View(), file); err != nil {
		return err
	}
	file.Outputs = outputs.Refresh(r, prior.View(), snap.Outputs)
	file.Libraries = r.Providers.Libraries(snap)
	file.Files = r.Files.Sealed()
	plan.SetBasis(file, &plan.Basis{Serial: snap.Serial})

	// Rules are about changes to objects, of which there are none.
	unchanging := *file
	unchanging.Steps = nil
	unchanging.Needs = nil
	err = enforce.Review(r, enforce.Request{Policies: policies, Plan: &unchanging, Snapshot: snap})
	file.Policy = unchanging.Policy
	return err
}

// selected returns a step for each object that the options cover, by its stored address or
// by the one that the program moves it to.
func (rd reader) selected(o plan.Options) ([]*plan.Step, error) {
	steps := resourceSteps(rd.stored)
	var addresses []stateref.Address
	for _, step := range steps {
		addresses = append(addresses, step.Address, cmp.Or(rd.movedTo[step.Address], step.Address))
	}
	index := addrindex.New(addresses)
	for _, sel := range slices.Concat(o.Targets, o.Excludes) {
		if len(index.Select(sel)) == 0 {
			hint := diag.Prefer(selector.Suggest(sel, maps.Keys(rd.stored.Entries)), diag.Advise("%s shows the addresses in state.", diag.ListState))
			return nil, diag.Errorf(diag.Pos{}, "unknown-address", "%s names no resource in state", sel).WithHint("%s", hint)
		}
	}
	covers := func(set *selector.Set, step *plan.Step) bool {
		return set.Contains(step.Address) || set.Contains(cmp.Or(rd.movedTo[step.Address], step.Address))
	}
	targets, excludes := selector.NewSet(o.Targets), selector.NewSet(o.Excludes)
	return slices.DeleteFunc(steps, func(step *plan.Step) bool {
		return len(o.Targets) > 0 && !covers(targets, step) || covers(excludes, step)
	}), nil
}
