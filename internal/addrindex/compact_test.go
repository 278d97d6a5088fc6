package addrindex

import (
	"fmt"
	"strings"
	"testing"

	"github.com/engine/engine/stateref"
)

func TestCompactNamesOnlyWholeCollections(t *testing.T) {
	var deps []stateref.Address
	for text := range strings.FieldsSeq("t.b[1] t.a[1] t.a[0] t.b[0] t.a[0] t.c[0] t.d[0] t.d") {
		a, err := stateref.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		deps = append(deps, a)
	}
	sizes := map[string]int{"a": 2, "b": 3, "c": 1, "d": 9}
	got := fmt.Sprint(Compact(deps, func(a stateref.Address) int { return sizes[a.Name] }))
	if want := "[t.a t.b[0] t.b[1] t.c[0] t.d]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
