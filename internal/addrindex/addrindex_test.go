package addrindex

import (
	"slices"
	"testing"

	"github.com/engine/engine/stateref"
)

func parse(t *testing.T, text string) stateref.Address {
	t.Helper()
	a, err := stateref.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestSelectAgreesWithContains(t *testing.T) {
	var all []stateref.Address
	for _, text := range []string{"t.a", "t.b[2]", "t.b[10]", "module.m[0].t.a[0]", "module.m[0].module.n.t.a", "module.m[1].t.a[0]", "module.m[1].t.a[1]"} {
		all = append(all, parse(t, text))
	}
	index := New(all)
	for selector, want := range map[string][]int{
		"t.a": {0}, "t.b": {1, 2}, "t.b[2]": {1}, "t.c": nil, "module.m": {3, 4, 5, 6}, "module.m[0]": {3, 4},
		"module.m.module.n": {4}, "module.m.t.a": {3, 5, 6}, "module.m.t.a[0]": {3, 5}, "module.m[1].t.a": {5, 6}, "module.m[2].t.a": nil,
	} {
		var scanned []int
		for i, a := range all {
			if parse(t, selector).Contains(a) {
				scanned = append(scanned, i)
			}
		}
		if got := index.Select(parse(t, selector)); !slices.Equal(got, want) || !slices.Equal(scanned, want) {
			t.Errorf("%s: the index gives %v and Contains %v; want %v", selector, got, scanned, want)
		}
	}
}
