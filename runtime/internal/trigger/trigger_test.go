package trigger

import (
	"strconv"
	"strings"
	"testing"

	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

func TestValuesFire(t *testing.T) {
	for _, c := range []struct {
		was, now string
		want     bool
	}{
		{"", "a", false},
		{"a", "a", false},
		{"a", "b", true},
		{"a b", "b a", true},
		{"a", "a b", false},
		{"a b", "b", false},
		{"a", "b c", true},
	} {
		stored := map[string]string{"a.x": "a node"}
		for i, d := range strings.Fields(c.was) {
			stored[valuePrefix+strconv.Itoa(i)] = d
		}
		if got := ValuesFire(stored, strings.Fields(c.now)); got != c.want {
			t.Errorf("[%s] to [%s] fires: %t; want %t", c.was, c.now, got, c.want)
		}
	}
	if !ValuesFire(map[string]string{valuePrefix + "0": "a"}, []string{Unknown}) {
		t.Error("a value that has become unknown does not fire")
	}
}

func TestNodeFires(t *testing.T) {
	named := func(name string) stateref.Address {
		return stateref.Address{Kind: stateref.Resource, Type: "a", Name: name}
	}
	stored := map[string]string{"a.x": "first"}
	places := map[string]*state.Object{
		"triggers":  {Triggers: stored},
		"sightings": {Sightings: []state.Sighting{state.NewSighting(stored)}},
	}
	for name, c := range map[string]struct {
		node Node
		want bool
	}{
		"unchanged":         {Node{Address: named("x"), Change: "first"}, false},
		"changed":           {Node{Address: named("x"), Change: "second"}, true},
		"imported":          {Node{Address: named("x")}, false},
		"first seen":        {Node{Address: named("y"), Change: "second"}, false},
		"moved":             {Node{Address: named("y"), MovedFrom: named("x"), Change: "first"}, false},
		"moved and changed": {Node{Address: named("y"), MovedFrom: named("x"), Change: "second"}, true},
	} {
		for place, old := range places {
			if got := NewGroup([]Node{c.node}).Fired(old, "") != ""; got != c.want {
				t.Errorf("%s, among the %s: fires: %t; want %t", name, place, got, c.want)
			}
		}
	}
}
