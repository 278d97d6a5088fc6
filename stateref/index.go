package stateref

// An Index finds the addresses that a selector contains without scanning them all.
type Index struct {
	all []Address
	// by lists each address under the selectors that can be looked up directly.
	by map[Address][]int
}

// NewIndex indexes instance addresses. The same address may appear twice.
func NewIndex(all []Address) *Index {
	x := &Index{all: all, by: make(map[Address][]int, len(all))}
	for i, a := range all {
		x.add(a, i)
		x.add(a.WithKey(Key{}), i)
		x.add(a.Template(), i)
		var exact, bare Module
		for _, c := range a.Module.Calls() {
			x.add(Address{Module: exact, Kind: Composite, Name: c.Name, Key: c.Key}, i)
			x.add(Address{Module: exact, Kind: Composite, Name: c.Name}, i)
			x.add(Address{Module: bare, Kind: Composite, Name: c.Name}, i)
			exact, bare = exact.Child(c.Name, c.Key), bare.Child(c.Name, Key{})
		}
	}
	return x
}

func (x *Index) add(selector Address, i int) {
	if list := x.by[selector]; len(list) == 0 || list[len(list)-1] != i {
		x.by[selector] = append(list, i)
	}
}

// Select returns the positions of the addresses that selector contains, in
// order. The caller must not change the result.
func (x *Index) Select(selector Address) []int {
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
