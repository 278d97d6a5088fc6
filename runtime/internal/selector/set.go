package selector

import "github.com/engine/engine/stateref"

// A Set answers for many selectors at once, in a time that does not grow with their number.
// It is a tree of their steps, so module.m[0].a.x lies two levels below the root. It is safe
// for concurrent use.
type Set struct {
	// ends says that the steps up to here are a selector.
	ends bool
	next map[stepName]map[stateref.Key]*Set
}

// A stepName is a call or a node, without its key.
type stepName struct {
	kind     stateref.Kind
	ty, name string
}

type step struct {
	name stepName
	key  stateref.Key
}

func stepsOf(a stateref.Address) (steps []step) {
	for _, call := range calls(a) {
		steps = append(steps, step{stepName{kind: stateref.Composite, name: call.Name}, call.Key})
	}
	if a.Kind != stateref.Composite {
		steps = append(steps, step{stepName{a.Kind, a.Type, a.Name}, a.Key})
	}
	return steps
}

// NewSet returns the set of selectors.
func NewSet(selectors []stateref.Address) *Set {
	root := new(Set)
	for _, sel := range selectors {
		at := root
		for _, s := range stepsOf(sel) {
			at = at.child(s)
		}
		at.ends = true
	}
	return root
}

func (set *Set) child(s step) *Set {
	if set.next == nil {
		set.next = map[stepName]map[stateref.Key]*Set{}
	}
	if set.next[s.name] == nil {
		set.next[s.name] = map[stateref.Key]*Set{}
	}
	if set.next[s.name][s.key] == nil {
		set.next[s.name][s.key] = new(Set)
	}
	return set.next[s.name][s.key]
}

// Contains reports whether one of the selectors contains addr.
func (set *Set) Contains(addr stateref.Address) bool {
	return len(set.next) > 0 && set.contains(stepsOf(addr))
}

func (set *Set) contains(steps []step) bool {
	if set == nil || set.ends || len(steps) == 0 {
		return set != nil && set.ends
	}
	byKey := set.next[steps[0].name]
	key := steps[0].key
	return byKey[stateref.Key{}].contains(steps[1:]) || !key.IsZero() && byKey[key].contains(steps[1:])
}

// Overlaps reports whether [Overlap] holds for one of the selectors and other.
func (set *Set) Overlaps(other stateref.Address) bool {
	return len(set.next) > 0 && set.overlaps(stepsOf(other))
}

func (set *Set) overlaps(steps []step) bool {
	if set == nil || set.ends || len(steps) == 0 {
		return set != nil
	}
	byKey := set.next[steps[0].name]
	if key := steps[0].key; !key.IsZero() {
		return byKey[stateref.Key{}].overlaps(steps[1:]) || byKey[key].overlaps(steps[1:])
	}
	for _, below := range byKey {
		if below.overlaps(steps[1:]) {
			return true
		}
	}
	return false
}
