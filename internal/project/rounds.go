package project

import (
	"context"
	"slices"
	"strings"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

// Converge plans, and hands each plan to apply, for as long as deferred work
// remains and each round gets further than the last. It reports whether none remains.
func (p *Project) Converge(ctx context.Context, program *ir.Program, o runtime.PlanOptions,
	apply func(round int, plan *runtime.PlanFile) error) (done bool, err error) {
	seen := map[string]bool{}
	for round := 1; ; round++ {
		plan, err := p.Plan(ctx, program, o)
		if err != nil {
			return false, err
		}
		// Changes alone are no progress: an action may run on every apply.
		deferred := deferredSteps(plan)
		if seen[deferred] {
			return false, nil
		}
		seen[deferred] = true
		if err := apply(round, plan); err != nil || deferred == "" {
			return err == nil, err
		}
		o.Replace = stillToReplace(o.Replace, plan)
		o.AllowDestroy = withoutSpent(o.AllowDestroy, plan)
		if targets := withoutSpent(o.Targets, plan); len(targets) > 0 { // none would mean everything
			o.Targets = targets
		}
	}
}

// deferredSteps returns the addresses that plan defers, as one comparable value.
func deferredSteps(plan *runtime.PlanFile) string {
	var b strings.Builder
	for _, s := range plan.Steps {
		if s.Decision == runtime.Deferred {
			b.WriteString(s.Address.String() + "\n")
		}
	}
	return b.String()
}

// withoutSpent drops the selectors all of whose objects plan removed. The next plan
// would refuse them for naming nothing.
func withoutSpent(selectors []stateref.Address, plan *runtime.PlanFile) []stateref.Address {
	return slices.DeleteFunc(slices.Clone(selectors), func(selector stateref.Address) (spent bool) {
		for _, s := range plan.Steps {
			if selector.Contains(s.Address) {
				if spent = s.Decision == runtime.Destroy || s.Decision == runtime.Forget; !spent {
					break
				}
			}
		}
		return spent
	})
}

// stillToReplace narrows -replace to what plan deferred, so that no object is
// replaced twice.
func stillToReplace(selectors []stateref.Address, plan *runtime.PlanFile) (rest []stateref.Address) {
	for _, selector := range selectors {
		for _, s := range plan.Steps {
			switch {
			case s.Decision != runtime.Deferred:
			case selector.Contains(s.Address):
				rest = append(rest, s.Address)
			case s.Address.Contains(selector):
				rest = append(rest, selector)
			}
		}
	}
	slices.SortFunc(rest, stateref.Address.Compare)
	return slices.Compact(rest)
}
