package runtime

import (
	"context"
	"slices"
	"strings"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/stateref"
)

// Rounds lets the caller of [Executor.Converge] take part in each round. Either may be nil.
type Rounds struct {
	// Plan takes the place of [Executor.Plan], for example to show its progress apart.
	Plan func(context.Context, *ir.Program, PlanOptions) (*PlanFile, error)
	// Apply takes the place of [Executor.ApplyPlan], for example to ask for approval first.
	// It must apply the plan and return the Result, or else return an error, which ends the
	// rounds. They count from 1.
	Apply func(ctx context.Context, round int, file *PlanFile) (*Result, error)
}

// Converge plans and applies, for as long as deferred work remains and each round gets
// further than the last. It returns the work that remains, which is none after a success.
func (e *Executor) Converge(ctx context.Context, program *ir.Program, opts PlanOptions, rounds Rounds) (remaining []Deferral, err error) {
	if e.Rebase {
		// A second round is a fresh plan from a program that lacks the work it was rebased over.
		return nil, diag.Errorf(diag.Pos{}, "bad-option", "%s applies one saved plan, and cannot go on for more rounds", diag.Rebase)
	}
	if rounds.Plan == nil {
		rounds.Plan = e.Plan
	}
	if rounds.Apply == nil {
		rounds.Apply = func(ctx context.Context, _ int, file *PlanFile) (*Result, error) { return e.ApplyPlan(ctx, file) }
	}
	// Changes alone are no progress, since an action may run on every apply. A round
	// gets further if it leaves other work deferred than each round before it.
	seen := map[string]bool{}
	for round := 1; ; round++ {
		file, err := rounds.Plan(ctx, program, opts)
		if err != nil {
			return nil, err
		}
		remaining = deferrals(file)
		if seen[namesOf(remaining)] {
			return remaining, nil
		}
		result, err := rounds.Apply(ctx, round, file)
		if err != nil {
			return nil, err
		}
		if result == nil {
			return nil, diag.Errorf(diag.Pos{}, "bad-option", "Rounds.Apply returned neither a result nor an error").
				WithHint("Return what Executor.ApplyPlan returns, or an error to decline the plan.")
		}
		file = asApplied(file, result)
		remaining = deferrals(file)
		if len(remaining) == 0 || seen[namesOf(remaining)] {
			return remaining, nil
		}
		seen[namesOf(remaining)] = true
		opts = nextOptions(opts, file)
	}
}

// nextOptions returns the options for the round after file has been applied.
func nextOptions(opts PlanOptions, file *PlanFile) PlanOptions {
	opts.Earlier = *plan.Reviewed(file)
	opts.Replace = stillToReplace(opts.Replace, file)
	opts.AllowDestroy = withoutSpent(opts.AllowDestroy, file)
	if targets := withoutSpent(opts.Targets, file); len(targets) > 0 { // none would mean everything
		opts.Targets = targets
	}
	return opts
}

// asApplied returns file with the steps that were deferred while it was applied marked as such.
func asApplied(file *PlanFile, result *Result) *PlanFile {
	reasons := map[Deferral]string{}
	for _, d := range result.Deferred {
		reasons[Deferral{Address: d.Address, Deposed: d.Deposed}] = d.Reason
	}
	applied := *file
	applied.Steps = slices.Clone(file.Steps)
	for i, s := range file.Steps {
		if reason, ok := reasons[Deferral{Address: s.Address, Deposed: s.Deposed}]; ok {
			applied.Steps[i] = &Step{Address: s.Address, Deposed: s.Deposed, Decision: Deferred, Reason: reason}
		}
	}
	return &applied
}

func deferrals(file *PlanFile) (all []Deferral) {
	for _, s := range file.Steps {
		if s.Decision == Deferred {
			all = append(all, Deferral{Address: s.Address, Deposed: s.Deposed, Reason: s.Reason})
		}
	}
	return all
}

// namesOf returns what is deferred as one comparable value.
func namesOf(deferrals []Deferral) string {
	var b strings.Builder
	for _, d := range deferrals {
		b.WriteString(d.Address.String() + " " + d.Deposed + "\n")
	}
	return b.String()
}

// withoutSpent drops the selectors all of whose objects file removed. The next plan
// would refuse them for naming nothing.
func withoutSpent(selectors []stateref.Address, file *PlanFile) []stateref.Address {
	if len(selectors) == 0 {
		return selectors
	}
	addresses := make([]stateref.Address, len(file.Steps))
	for i, s := range file.Steps {
		addresses[i] = s.Address
	}
	index := addrindex.New(addresses)
	stays := func(i int) bool {
		s := file.Steps[i]
		vanished := s.Decision == NoOp && s.Gone
		return s.Decision != Destroy && s.Decision != Forget && !vanished
	}
	return slices.DeleteFunc(slices.Clone(selectors), func(sel stateref.Address) bool {
		contained := index.Select(sel)
		return len(contained) > 0 && !slices.ContainsFunc(contained, stays)
	})
}

// stillToReplace narrows the selectors to the current objects that file deferred, so that
// no object is replaced twice.
func stillToReplace(selectors []stateref.Address, file *PlanFile) (rest []stateref.Address) {
	for _, sel := range selectors {
		for _, s := range file.Steps {
			if s.Decision == Deferred && s.Deposed == "" && selector.Overlap(sel, s.Address) {
				rest = append(rest, selector.Narrow(s.Address, sel))
			}
		}
	}
	slices.SortFunc(rest, stateref.Address.Compare)
	return slices.Compact(rest)
}
