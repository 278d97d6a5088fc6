package funcs

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func TestLongListFunctionsGiveWhatCtyDoes(t *testing.T) {
	text, number := cty.StringVal, cty.MustParseNumberVal
	object := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"a": v}) }
	set := func(items ...cty.Value) cty.Value { return cty.SetVal(items) }
	untyped := cty.NullVal(cty.DynamicPseudoType)
	values := []cty.Value{cty.DynamicVal, untyped, cty.ListValEmpty(cty.String), cty.NullVal(cty.List(cty.String)), cty.UnknownVal(cty.List(cty.String))}
	for _, items := range [][]cty.Value{
		{text("b"), text(""), cty.NullVal(cty.String), text("b"), cty.NullVal(cty.String), text("a")},
		{number("0"), number("-0"), number("0.1"), cty.NumberFloatVal(0.1), number("0.2"), number("1e30"), number("2e30"), cty.PositiveInfinity},
		{object(cty.True), object(cty.False), object(cty.True)},
		{set(text("a"), text("b")), set(text("b"), text("a")), set(text("a"))},
		{text("a"), text("a").Mark("secret")},
		{text("a"), cty.UnknownVal(cty.String)},
		{untyped, untyped},
	} {
		values = append(values, cty.ListVal(items), cty.ListVal(items).Mark("whole"), cty.TupleVal(items), cty.TupleVal(items).Mark("whole"))
	}
	compare := func(theirs function.Function, ours body, args ...cty.Value) {
		want, wantErr := theirs.Call(args)
		got, err := like(theirs, ours).Call(args)
		if (err == nil) != (wantErr == nil) || err == nil && !got.RawEquals(want) {
			t.Errorf("%#v gave %#v, %v; want %#v, %v", args, got, err, want, wantErr)
		}
	}
	for _, a := range values {
		compare(stdlib.DistinctFunc, distinct, a)
		for _, b := range values {
			compare(stdlib.SetProductFunc, setProduct, a, b)
		}
	}
}
