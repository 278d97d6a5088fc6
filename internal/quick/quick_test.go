package quick

import (
	"math/rand/v2"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// randomValue returns a value of a random type. Odd parts are marked or unknown.
func randomValue(rng *rand.Rand, depth int, odd bool) cty.Value {
	var v cty.Value
	switch kind := rng.IntN(min(3+depth*5, 8)); kind {
	case 0:
		v = cty.StringVal([]string{"", "a", "é<\n"}[rng.IntN(3)])
	case 1:
		v = cty.MustParseNumberVal([]string{"0", "-1.5", "123456789012345678901234567890"}[rng.IntN(3)])
	case 2:
		v = cty.BoolVal(rng.IntN(2) == 0)
	default:
		a, b := randomValue(rng, depth-1, odd), randomValue(rng, depth-1, odd)
		null := cty.NullVal(a.Type())
		v = []cty.Value{
			cty.ListVal([]cty.Value{a, null}), cty.SetVal([]cty.Value{a, null}), cty.MapVal(map[string]cty.Value{"k": a}),
			cty.TupleVal([]cty.Value{a, b}), cty.ObjectVal(map[string]cty.Value{"a": a, "b": b, "c": cty.ListValEmpty(b.Type())}),
		}[kind-3]
	}
	switch n := rng.IntN(12); {
	case odd && n == 0:
		return cty.UnknownVal(v.Type())
	case odd && n < 3:
		return v.Mark(n)
	}
	return v
}

func TestAgreesWithCty(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		v := randomValue(rng, 3, true)
		if Marked(v) != v.ContainsMarked() || HasMark(v, 1) != v.HasMarkDeep(1) || Known(v) != v.IsWhollyKnown() {
			t.Fatalf("%#v: Marked %t, HasMark %t, Known %t", v, Marked(v), HasMark(v, 1), Known(v))
		}
		other := randomValue(rng, 1, false).Type()
		for _, ty := range []cty.Type{v.Type(), other} {
			if got, equal := Share(v, ty); !got.RawEquals(v) || equal != (ty.IsObjectType() && ty.Equals(v.Type())) {
				t.Fatalf("Share(%#v, %#v) = %#v, %t", v, ty, got, equal)
			}
		}
		v = randomValue(rng, 3, false)
		for _, ty := range []cty.Type{v.Type(), cty.DynamicPseudoType} {
			data, err := ctyjson.Marshal(v, ty)
			if err != nil {
				t.Fatal(err)
			}
			for _, as := range []cty.Type{ty, randomValue(rng, 1, false).Type()} {
				got, gotErr := Unmarshal(data, as)
				want, wantErr := ctyjson.Unmarshal(data, as)
				if (gotErr == nil) != (wantErr == nil) || gotErr == nil && !got.RawEquals(want) {
					t.Fatalf("%s as %#v: got %#v, %v; want %#v, %v", data, as, got, gotErr, want, wantErr)
				}
			}
		}
	}
}
