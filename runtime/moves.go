package runtime

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/order"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// resolveMoves returns one move for each entry whose address the program changes.
func (r *run) resolveMoves() ([]state.Move, error) {
	rules, err := r.rules()
	if err != nil {
		return nil, err
	}
	var moves []state.Move
	var errs diag.List
	places := map[stateref.Address]diag.Pos{}
	named := sync.OnceValue(r.namedScopes)
	for from := range r.snap.Entries {
		if from.Kind == stateref.Data {
			continue
		}
		to, last, err := follow(rules, from)
		if err == nil && last != nil {
			places[from], err = last.pos, r.checkEnds(from, to, *last, named)
		}
		if errs = append(errs, diag.From(err)...); err != nil {
			continue
		}
		if to = r.implied(to); to != from {
			moves = append(moves, state.Move{From: from, To: to})
		}
	}
	slices.SortFunc(moves, func(a, b state.Move) int { return a.From.Compare(b.From) })
	for _, m := range occupied(r.snap, moves) {
		errs = append(errs, diag.Errorf(places[m.From], "bad-move", "cannot move %s to %s, where state already has another object", m.From, m.To).
			WithHint("Remove the move or, if one of the two should be forgotten, run `engine state rm` on it."))
	}
	return moves, errs.Err()
}

// checkEnds refuses a move after which the object would be deleted by mistake, or made again.
func (r *run) checkEnds(from, to stateref.Address, last rule, named func() map[stateref.Address]bool) error {
	if id := r.declared.instance(from); id != 0 && r.program.RepeatOf(r.program.Node(id)) == 0 {
		d := diag.Errorf(last.pos, "bad-move", "%s is moved to %s, but is still declared", from, to)
		d.Related = []diag.Note{{Pos: r.program.Node(id).Pos, Text: "declared here"}}
		return d.WithHint("Remove the move or the declaration. To reuse the name, move the entry with `engine state mv`.")
	}
	ok := r.declared.instance(r.implied(to)) != 0
	switch {
	case last.to.Kind == stateref.Composite:
		ok = ok || named()[last.to] || named()[last.to.Template()] && last.to.Key.IsZero() || r.lateScope(last.to)
	case last.from.Key.IsZero() && last.to.Key.IsZero() && !to.Key.IsZero():
		ok = r.declared.sibling(to) != 0
	}
	if ok || selects(removedSelectors(r.program), to) {
		return nil
	}
	return diag.Errorf(last.pos, "bad-move", "cannot move %s to %s, which the program does not declare", last.from, last.to).
		WithHint("%s", cmp.Or(suggestAddress(last.to, maps.Keys(r.declared.exact)), "Declare it. To delete the object instead, remove the move."))
}

// namedScopes returns the address and the template of every composite call.
func (r *run) namedScopes() map[stateref.Address]bool {
	named := map[stateref.Address]bool{}
	for i := range r.program.Scopes {
		a := r.scopeAddress(ir.ScopeID(i+1), nil)
		named[a], named[a.Template()] = true, true
	}
	return named
}

// lateScope reports whether a composite with late keys may turn out to be at addr.
func (r *run) lateScope(addr stateref.Address) bool {
	for i := range r.program.Scopes {
		if id := ir.ScopeID(i + 1); r.program.RepeatIn(id) != 0 && r.scopeAddress(id, nil).Template() == addr.Template() {
			return true
		}
	}
	return false
}

// implied follows a resource, or a composite around it, between having no count and
// being the first of one.
func (r *run) implied(addr stateref.Address) stateref.Address {
	if r.declared.instance(addr) != 0 {
		return addr
	}
	others := []stateref.Address{addr.WithKey(firstOrOnly(addr.Key))}
	for i := range addr.Module.Calls() {
		other, calls := addr, addr.Module.Calls()
		calls[i].Key = firstOrOnly(calls[i].Key)
		other.Module = stateref.ModuleOf(calls)
		others = append(others, other)
	}
	for _, other := range others {
		if r.declared.instance(other) != 0 && r.snap.Entries[other] == nil {
			return other
		}
	}
	return addr
}

// firstOrOnly exchanges no key and the key 0, and leaves any other as it is.
func firstOrOnly(key stateref.Key) stateref.Key {
	switch key {
	case stateref.Key{}:
		return stateref.IntKey(0)
	case stateref.IntKey(0):
		return stateref.Key{}
	}
	return key
}

// occupied returns the moves whose destination another entry keeps or takes.
func occupied(snap *state.Snapshot, moves []state.Move) []state.Move {
	leaves, taken := map[stateref.Address]bool{}, map[stateref.Address]bool{}
	for _, m := range moves {
		leaves[m.From] = true
	}
	var blocked []state.Move
	for _, m := range moves {
		if taken[m.To] || snap.Entries[m.To] != nil && !leaves[m.To] {
			blocked = append(blocked, m)
		}
		taken[m.To] = true
	}
	return blocked
}

// keepMoves leaves out the moves into what the plan does not touch. They wait,
// unless something else needs their source's address now.
func (p *planner) keepMoves() {
	// Apply will look for these too, to configure providers for deletes.
	consulted := map[stateref.Address]bool{}
	for key := range p.prior.pulled.all {
		consulted[p.program.Address(p.program.Node(key.id), key.frame)] = true
	}
	for _, m := range p.moves {
		touched := p.planned[m.To] != nil || p.planned[m.From] != nil || consulted[m.To]
		for key := range p.snap.Entries[m.To].Objects() {
			o := p.orphans[order.Slot{Address: m.To, Deposed: key}]
			touched = touched || o != nil && o.step.Decision != Deferred
		}
		if _, refilled := p.movedTo[m.From]; touched || refilled {
			p.plan.Moves = append(p.plan.Moves, m)
		}
	}
}
