package sketches

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval/sketch"
	"github.com/engine/engine/typecheck"
)

func TestFind(t *testing.T) {
	unknown := cty.UnknownVal(cty.String)
	drawn := cty.StringVal("arn:" + sketch.Gap + "/*")
	known := cty.StringVal("known")
	set := func(items ...cty.Value) cty.Value { return cty.SetVal(items) }
	object := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"a": v}) }
	for name, c := range map[string]struct {
		planned, drawn cty.Value
		want           string
	}{
		"in a list":              {cty.ListVal([]cty.Value{known, unknown}), cty.ListVal([]cty.Value{known, drawn}), `[1] ["arn:" "/*"]`},
		"in a set":               {object(set(known, unknown)), object(set(known, drawn)), `a ["arn:" "/*"]`},
		"in an object in a set":  {set(object(unknown)), set(object(drawn)), ""},
		"that a provider knows":  {known, drawn, ""},
		"that a provider hides":  {object(unknown.Mark(typecheck.Sensitive)), object(drawn), ""},
		"made of an ephemeral":   {object(unknown), object(drawn.Mark(typecheck.Ephemeral)), ""},
		"that repeats a secret":  {unknown, cty.StringVal("user:hunter2@" + sketch.Gap), ""},
		"that has nothing known": {unknown, cty.StringVal(sketch.Gap + sketch.Whole), ""},
	} {
		f := finder{secrets: []string{"hunter2"}}
		f.find(nil, c.planned, c.drawn)
		got := ""
		for _, found := range f.found {
			got += fmt.Sprintf("%s %q", found.Path, found.Parts)
		}
		if got != c.want {
			t.Errorf("a string %s: got %s, want %s", name, got, c.want)
		}
	}
}
