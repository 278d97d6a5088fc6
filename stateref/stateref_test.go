package stateref

import (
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

func TestIndexesSortByValue(t *testing.T) {
	if got := parse(t, "t.b[2]").Compare(parse(t, "t.b[10]")); got != -1 {
		t.Errorf("t.b[2] compares to t.b[10] as %d", got)
	}
}
