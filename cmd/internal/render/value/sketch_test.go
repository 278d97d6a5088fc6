package value

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestDrawTakesOneUnknownOfASetEachTime(t *testing.T) {
	unknown := cty.UnknownVal(cty.String)
	set := Of(cty.SetVal([]cty.Value{cty.StringVal("a"), unknown, unknown}))
	for _, known := range []string{"b", "c", "one too many"} {
		set.Draw(nil, []string{known, ""}, TextSketch)
	}
	for i, want := range []string{"a", "b" + Gap, "c" + Gap} {
		if got := set.At(i).Text; got != want {
			t.Errorf("element %d is %q, want %q", i, got, want)
		}
	}
}

func TestDocumentKeepsGapsUnknown(t *testing.T) {
	v := Of(cty.UnknownVal(cty.String))
	v.Draw(nil, []string{`{"a":"\\","b":`, `,"c":"\"`, `"}`}, JSONSketch)
	document := v.Document()
	if document == nil || document.Get("a").Text != `\` || document.Get("b").Kind != Unknown || document.Get("c").Text != `"`+Gap {
		t.Fatalf("%s was read wrongly", v.Text)
	}
	if Equal(document.Get("c"), document.Get("c")) {
		t.Error("a string with a gap is taken to be equal to another")
	}
}
