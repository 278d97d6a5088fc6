package body

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

func TestUnescapeKeys(t *testing.T) {
	span := cty.Object(map[string]cty.Type{"from": cty.Number, "to_": cty.Number, "to": cty.Number})
	ty := cty.List(cty.Object(map[string]cty.Type{"in": cty.Set(span), "spans": cty.Map(span), "tags": cty.Map(cty.String), "any": cty.DynamicPseudoType}))
	for given, want := range map[string]string{
		`dict(in_=dict(from_=1))`:                `{"in": {"from": 1}}`,
		`({}, {"in": [dict(from_=1), None]})`:    `[{}, {"in": [{"from": 1}, None]}]`,
		`dict(spans=dict(from_=dict(from_=1)))`:  `{"spans": {"from_": {"from": 1}}}`,
		`dict(tags=dict(from_=1), any={"a_":1})`: `{"tags": {"from_": 1}, "any": {"a_": 1}}`,
		`{"in": dict(to_=1, other_=2)}`:          `{"in": {"to_": 1, "other_": 2}}`,
		`{"in": {"from": 1, "from_": 2}}`:        `{"in": {"from": 1, "from_": 2}}`,
		`[{1: 2}, "in_"]`:                        `[{1: 2}, "in_"]`,
	} {
		v, err := starlark.EvalOptions(&syntax.FileOptions{}, &starlark.Thread{}, "test", given, nil)
		if err != nil {
			t.Fatal(err)
		}
		before := v.String()
		if got, _ := unescapeKeys(v, ty); got.String() != want || v.String() != before {
			t.Errorf("%s gives %s and becomes %s, want %s", given, got, v, want)
		}
	}
}
