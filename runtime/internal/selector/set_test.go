package selector_test

import (
	"fmt"
	"testing"

	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/stateref"
)

func parsed(t testing.TB, texts []string) []stateref.Address {
	t.Helper()
	addresses, err := stateref.ParseAll(texts)
	if err != nil {
		t.Fatal(err)
	}
	return addresses
}

func TestASetAnswersAsItsSelectorsDo(t *testing.T) {
	calls := []string{"module.m", "module.m[0]", `module.m["0"]`, "module.n", "module.m.module.n[1]", "module.m[0].module.n"}
	texts := append([]string{"a.x", "a.x[0]", "a.y"}, calls...)
	for _, call := range calls {
		texts = append(texts, call+".a.x", call+".a.x[0]", call+".a.x[1]", call+".data.a.x")
	}
	all := parsed(t, texts)
	for _, a := range all {
		for _, b := range all {
			set := selector.NewSet([]stateref.Address{a, b})
			for _, asked := range all {
				if want := a.Contains(asked) || b.Contains(asked); set.Contains(asked) != want {
					t.Fatalf("%s and %s contain %s: want %t", a, b, asked, want)
				}
				if want := selector.Overlap(a, asked) || selector.Overlap(b, asked); set.Overlaps(asked) != want {
					t.Fatalf("%s and %s overlap %s: want %t", a, b, asked, want)
				}
			}
		}
		if empty := selector.NewSet(nil); empty.Contains(a) || empty.Overlaps(a) {
			t.Fatalf("the empty set has %s", a)
		}
	}
}

// The time of a question must not grow with the number of selectors.
func BenchmarkSet(b *testing.B) {
	for _, size := range []int{100, 10000} {
		var texts []string
		for i := range size {
			texts = append(texts, fmt.Sprintf("module.m[%d].a.x", i))
		}
		all := parsed(b, texts)
		set := selector.NewSet(all)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if last := all[size-1]; !set.Contains(last) || !set.Overlaps(last) {
					b.Fatal("a selector is missing")
				}
			}
		})
	}
}
