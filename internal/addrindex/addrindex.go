// Package addrindex looks up many selectors in one list of addresses.
package addrindex

import "github.com/engine/engine/stateref"

// An Index finds the addresses that a selector contains without scanning them all.
type Index struct {
	all []stateref.Address
	// by lists each address under the selectors that can be looked up directly.
	by map[stateref.Address][]int
}

// New indexes instance addresses. The same address may appear twice.
func New(all []stateref.Address) *Index {
	x := &Index{all: all, by: make(map[stateref.Address][]int, len(all))}
	for i, a := range all {
		x.add(a, i)
		x.add(a.WithKey(stateref.Key{}), i)
		x.add(a.Template(), i)
		var exact, bare stateref.Module
		for _, c := range a.Module.Calls() {
			x.add(stateref.Address{Module: exact, Kind: stateref.Composite, Name: c.Name, Key: c.Key}, i)
			x.add(stateref.Address{Module: exact, Kind: stateref.Composite, Name: c.Name}, i)
			x.add(stateref.Address{Module: bare, Kind: stateref.Composite, Name: c.Name}, i)
			exact, bare = exact.Child(c.Name, c.Key), bare.Child(c.Name, stateref.Key{})
		}
	}
	return x
}

func (x *Index) add(selector stateref.Address, i int) {
	if list := x.by[selector]; len(list) == 0 || list[len(list)-1] != i {
		x.by[selector] = append(list, i)
	}
}

// Select returns the positions of the addresses that selector contains, in
// order. The caller must not change the result.
func (x *Index) Select(selector stateref.Address) []int {
	if found, ok := x.by[selector]; ok || selector.Module == "" {
		return found
	}
	// Keys are given for some steps and left out for earlier ones, or nothing matches.
	var found []int
	for _, i := range x.by[selector.Template()] {
		if selector.Contains(x.all[i]) {
			found = append(found, i)
		}
	}
	return found
}
