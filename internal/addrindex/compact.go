package addrindex

import (
	"slices"

	"github.com/engine/engine/stateref"
)

// Compact sorts dependencies, drops repeats, and names a collection in place of
// its members where two or more are there and size says that those are all.
func Compact(deps []stateref.Address, size func(name stateref.Address) int) []stateref.Address {
	slices.SortFunc(deps, stateref.Address.Compare)
	deps = slices.Compact(deps)
	var out []stateref.Address
	for len(deps) > 0 {
		name, n := deps[0].WithKey(stateref.Key{}), 1
		for n < len(deps) && deps[n].WithKey(stateref.Key{}) == name {
			n++
		}
		if deps[0] == name || n > 1 && size(name) == n {
			out = append(out, name)
		} else {
			out = append(out, deps[:n]...)
		}
		deps = deps[n:]
	}
	return out
}
