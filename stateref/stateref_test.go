package stateref

import (
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) Address {
	t.Helper()
	a, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// FuzzParse checks that whatever parses prints in a form that parses back, and
// that any key does.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"a.b", `module.m["x.y]"].data.t.n[0]`, "module.m[1]", "resource.data.x", "action.std_exec.é", "a.b[", "\xff\"\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		addresses := []Address{{Module: Module("").Child("m", StringKey(text)), Kind: Resource, Type: "module", Name: "n", Key: StringKey(text)}}
		if a, err := Parse(text); err == nil {
			addresses = append(addresses, a)
		}
		for _, a := range addresses {
			if back := parse(t, a.String()); back != a {
				t.Errorf("%#v came back as %#v", a, back)
			}
		}
	})
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "a", "a.b.c", "a.b[x]", `a.b["x"`, "a.b[0]x", "module", "module.m.", "data.a"} {
		if a, err := Parse(text); err == nil || !strings.Contains(err.Error(), "column") {
			t.Errorf("%q: got %v, %v", text, a, err)
		}
	}
}

func TestSelectors(t *testing.T) {
	var all []Address
	for _, text := range []string{"t.a", "t.b[2]", "t.b[10]", "module.m[0].t.a[0]", "module.m[0].module.n.t.a", "module.m[1].t.a[0]", "module.m[1].t.a[1]"} {
		all = append(all, parse(t, text))
	}
	index := NewIndex(all)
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
	if all[1].Compare(all[2]) >= 0 {
		t.Error("indexes do not sort by value")
	}
}
