package planning

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/stateref"
)

// checkSelectors refuses an option that names nothing, since a typo in one would
// quietly plan something else.
func checkSelectors(r *run.Run, f findings, steps []*plan.Step) (problems diag.List) {
	if o := f.options; len(o.Targets)+len(o.Excludes)+len(o.Replace)+len(o.AllowDestroy) == 0 {
		return nil
	}
	known := knownAddresses(r.Program, f)
	index := addrindex.New(slices.Collect(known))
	omitted := selector.NewSet(slices.Collect(maps.Keys(f.walked.Omitted)))
	// A selector must contain a known address, or may do so once what the plan omits is
	// expanded. That a late for_each could have its key is not enough.
	namesSomething := func(sel stateref.Address) bool { return len(index.Select(sel)) > 0 || omitted.Overlaps(sel) }
	unknown := func(option diag.RemedyKind, selectors []stateref.Address) (found diag.List) {
		for _, sel := range selectors {
			if !namesSomething(sel) {
				hint := diag.Prefer(selector.Suggest(sel, known), diag.Advise("%s shows the addresses in state.", diag.ListState))
				d := diag.Errorf(diag.Pos{}, "unknown-address", "%s %s names nothing in the program or in state", option, sel)
				if f.options.Destroy && r.Index.Instance(sel) != 0 {
					// A destroy computes no keys, so it cannot tell whether the program has this instance.
					d = diag.Errorf(diag.Pos{}, "unknown-address", "%s %s names nothing in state", option, sel)
				}
				found = append(found, d.WithHint("%s", hint))
			}
		}
		return found
	}
	inPlan := sync.OnceValue(func() *selector.Set { return addressesOf(steps) })
	for _, sel := range f.options.Replace {
		if !inPlan().Overlaps(sel) && namesSomething(sel) {
			r.Log.Warn(diag.Errorf(diag.Pos{}, "replace-left-out", "%s %s has no effect, because it is not part of this plan", diag.Replace, sel))
		}
	}
	// A permission that goes unused does no harm.
	r.Log.Warn(unknown(diag.AllowDestroy, f.options.AllowDestroy)...)
	return slices.Concat(unknown(diag.Target, f.options.Targets), unknown(diag.Exclude, f.options.Excludes), unknown(diag.Replace, f.options.Replace))
}

// knownAddresses yields what state holds, what is planned and what is declared.
func knownAddresses(p *ir.Program, f findings) iter.Seq[stateref.Address] {
	return func(yield func(stateref.Address) bool) {
		for a := range f.moved.Snapshot.Entries {
			if !yield(a) {
				return
			}
		}
		for a := range f.walked.ByAddress {
			if !yield(a) {
				return
			}
		}
		for _, n := range p.Nodes {
			if n.Kind != ir.Check && !yield(p.Address(n, nil)) {
				return
			}
		}
	}
}

func addressesOf(steps []*plan.Step) *selector.Set {
	addresses := make([]stateref.Address, len(steps))
	for i, step := range steps {
		addresses[i] = step.Address
	}
	return selector.NewSet(addresses)
}
