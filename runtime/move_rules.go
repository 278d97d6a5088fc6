package runtime

import (
	"fmt"
	"maps"
	"slices"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// A rule is a move with absolute addresses.
type rule struct {
	from, to stateref.Address
	pos      diag.Pos
}

// rewrite returns where the rule takes addr, which must lie at or below r.from's
// name. Without a key on either side it moves all instances, else exactly one.
func (r rule) rewrite(addr stateref.Address) (stateref.Address, bool) {
	whole := r.from.Key.IsZero() && r.to.Key.IsZero()
	if r.from.Kind != stateref.Composite {
		if whole {
			return r.to.WithKey(addr.Key), addr.WithKey(stateref.Key{}) == r.from
		}
		return r.to, addr == r.from
	}
	calls, depth := addr.Module.Calls(), len(r.from.Module.Calls())
	if len(calls) <= depth || stateref.ModuleOf(calls[:depth]) != r.from.Module || calls[depth].Name != r.from.Name {
		return addr, false
	}
	// A composite moved below itself must not move again on the next plan.
	if r.from.Contains(r.to) && r.to.Module != r.from.Module && r.to.Contains(addr) {
		return addr, false
	}
	to := r.to
	if whole {
		to.Key = calls[depth].Key
	}
	addr.Module = to.Inside().Join(stateref.ModuleOf(calls[depth+1:]))
	return addr, whole || calls[depth].Key == r.from.Key
}

// sources lists the selectors by which a rule can name addr, the most specific first.
func sources(addr stateref.Address) []stateref.Address {
	list := []stateref.Address{addr, addr.WithKey(stateref.Key{})}
	calls := addr.Module.Calls()
	for i, c := range slices.Backward(calls) {
		call := stateref.Address{Module: stateref.ModuleOf(calls[:i]), Kind: stateref.Composite, Name: c.Name}
		list = append(list, call.WithKey(c.Key), call)
	}
	return slices.Compact(list)
}

func checkKinds(from, to stateref.Address) error {
	switch {
	case from.Kind != to.Kind:
		return fmt.Errorf("cannot move %s to %s: they are different kinds of thing", from, to)
	case from == to:
		return fmt.Errorf("cannot move %s to itself", from)
	}
	return nil
}

// rules makes the program's moves absolute. One inside a composite with late keys
// counts for each instance of that composite in state.
func (r *run) rules() (map[stateref.Address]rule, error) {
	rules := map[stateref.Address]rule{}
	var errs diag.List
	for _, m := range r.program.Moves {
		if err := checkKinds(m.From, m.To); err != nil {
			errs = append(errs, diag.Errorf(m.Pos, "bad-move", "%v", err))
			continue
		}
		for _, module := range r.modulesOf(m.Scope) {
			next := rule{m.From, m.To, m.Pos}
			next.from.Module, next.to.Module = module.Join(m.From.Module), module.Join(m.To.Module)
			if other, ok := rules[next.from]; ok && other.to != next.to {
				d := diag.Errorf(m.Pos, "bad-move", "%s is moved to both %s and %s", next.from, other.to, next.to)
				d.Related = []diag.Note{{Pos: other.pos, Text: "the other move"}}
				errs = append(errs, d.WithHint("Keep one of them."))
			}
			rules[next.from] = next
		}
	}
	return rules, append(errs, ruleCycles(rules)...).Err()
}

func (r *run) modulesOf(scope ir.ScopeID) []stateref.Module {
	module := r.program.Module(scope, nil)
	if r.program.RepeatIn(scope) == 0 {
		return []stateref.Module{module}
	}
	pattern := module.Calls()
	last := pattern[len(pattern)-1]
	selector := stateref.Address{Module: stateref.ModuleOf(pattern[:len(pattern)-1]), Kind: stateref.Composite, Name: last.Name, Key: last.Key}
	// The composite itself may be on the move, so any instance of the same depth is
	// also tried under this one's name.
	found := map[stateref.Module]bool{}
	for addr := range r.snap.Entries {
		calls := addr.Module.Calls()
		if len(calls) < len(pattern) {
			continue
		}
		for i, c := range pattern {
			calls[i].Name = c.Name
		}
		if addr.Module = stateref.ModuleOf(calls[:len(pattern)]); selector.Contains(addr) {
			found[addr.Module] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func ruleCycles(rules map[stateref.Address]rule) diag.List {
	visit := map[stateref.Address]int{}
	for i, start := range slices.SortedFunc(maps.Keys(rules), stateref.Address.Compare) {
		at := start
		for visit[at] == 0 && !rules[at].to.IsZero() {
			visit[at], at = i+1, rules[at].to
		}
		if visit[at] == i+1 {
			return diag.List{moveCycle(rules[at])}
		}
	}
	return nil
}

func moveCycle(r rule) *diag.Diagnostic {
	return diag.Errorf(r.pos, "bad-move", "the moves form a cycle through %s and %s", r.from, r.to).
		WithHint("Remove one of them. To swap two objects, use `engine state mv A B B A`.")
}

// follow returns where the rules take addr in the end, and the last rule used.
func follow(rules map[stateref.Address]rule, addr stateref.Address) (stateref.Address, *rule, error) {
	var last *rule
	for steps, moved := 0, len(rules) > 0; moved; steps++ {
		moved = false
		for _, source := range sources(addr) {
			r, ok := rules[source]
			if !ok {
				continue
			}
			if to, ok := r.rewrite(addr); ok {
				addr, last, moved = to, &r, true
				break
			}
		}
		if moved && steps > len(rules) {
			return addr, nil, moveCycle(*last)
		}
	}
	return addr, last, nil
}
