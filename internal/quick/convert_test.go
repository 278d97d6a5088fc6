package quick

import (
	"math/rand/v2"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func TestGatherGivesWhatCtyDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	gathered := 0
	for range 500 {
		a := randomValue(rng, rng.IntN(3), true)
		others := []cty.Value{a, a.Mark("secret"), cty.NullVal(a.Type()), cty.NullVal(a.Type()).Mark("secret"), cty.UnknownVal(a.Type()), cty.DynamicVal, randomValue(rng, 1, true)}
		b := others[rng.IntN(len(others))]
		pair := cty.TupleVal([]cty.Value{a, b})
		for _, v := range []cty.Value{pair, pair.Mark("whole"), cty.UnknownVal(pair.Type()), cty.ObjectVal(map[string]cty.Value{"a": a, "b": b})} {
			for _, elem := range []cty.Type{cty.DynamicPseudoType, cty.String, a.Type()} {
				for _, ty := range []cty.Type{cty.List(elem), cty.Set(elem), cty.Map(elem)} {
					got, ok := Gather(v, ty)
					if !ok {
						continue
					}
					gathered++
					if want, err := convert.Convert(v, ty); err != nil || !got.RawEquals(want) {
						t.Fatalf("%#v as %#v = %#v; want %#v, %v", v, ty, got, want, err)
					}
				}
			}
		}
	}
	if gathered < 1000 {
		t.Errorf("only %d values were gathered", gathered)
	}
}
