package runtime

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// checkSelectors refuses an option that names nothing, since a typo in one would
// quietly plan something else.
func (p *planner) checkSelectors() {
	opts := p.plan.Options
	known := func(yield func(stateref.Address) bool) {
		for a := range p.snap.Entries {
			if !yield(a) {
				return
			}
		}
		for a := range p.planned {
			if !yield(a) {
				return
			}
		}
		for _, n := range p.program.Nodes {
			if n.Kind != ir.Check && !yield(p.program.Address(n, nil)) {
				return
			}
		}
	}
	options := map[string][]stateref.Address{"-target": opts.Targets, "-exclude": opts.Excludes, "-replace": opts.Replace, "-allow-destroy": opts.AllowDestroy}
	for name, selectors := range options {
		for _, selector := range selectors {
			if p.names(selector, known) {
				if name == "-replace" && !slices.ContainsFunc(p.plan.Steps, func(s *Step) bool { return overlaps(selector, s.Address) }) {
					p.warn(&diag.Diagnostic{Code: "replace-left-out", Summary: fmt.Sprintf("-replace %s has no effect, because it is not part of this plan", selector)})
				}
				continue
			}
			d := &diag.Diagnostic{
				Code: "unknown-address", Summary: fmt.Sprintf("%s %s names nothing in the program or in state", name, selector),
				Hint: cmp.Or(suggestAddress(selector, known), "`engine state list` shows the addresses in state."),
			}
			if name == "-allow-destroy" {
				p.warn(d)
			} else {
				p.problems = append(p.problems, d)
			}
		}
	}
}

// names reports whether selector contains a known address, or may do so once what
// the plan leaves alone is expanded. That a late for_each could have its key is not enough.
func (p *planner) names(selector stateref.Address, known iter.Seq[stateref.Address]) bool {
	for a := range known {
		if selector.Contains(a) {
			return true
		}
	}
	for held := range p.held {
		if overlaps(selector, held) {
			return true
		}
	}
	return false
}

// overlaps reports whether two selectors can have an instance in common.
func overlaps(a, b stateref.Address) bool {
	agree := func(x, y stateref.Key) bool { return x.IsZero() || y.IsZero() || x == y }
	calls := func(a stateref.Address) []stateref.Call {
		if a.Kind == stateref.Composite {
			return a.Inside().Calls()
		}
		return a.Module.Calls()
	}
	x, y := calls(a), calls(b)
	for i := range min(len(x), len(y)) {
		if x[i].Name != y[i].Name || !agree(x[i].Key, y[i].Key) {
			return false
		}
	}
	if a.Kind == stateref.Composite && len(x) <= len(y) || b.Kind == stateref.Composite && len(y) <= len(x) {
		return true
	}
	return len(x) == len(y) && a.Kind == b.Kind && a.Type == b.Type && a.Name == b.Name && agree(a.Key, b.Key)
}

func selects(selectors []stateref.Address, addr stateref.Address) bool {
	return slices.ContainsFunc(selectors, func(s stateref.Address) bool { return s.Contains(addr) })
}

// suggestAddress returns a hint for an address that names nothing among known.
func suggestAddress(addr stateref.Address, known iter.Seq[stateref.Address]) string {
	var names []string
	for a := range known {
		names = append(names, a.String())
	}
	return diag.Suggest(addr.String(), names)
}
