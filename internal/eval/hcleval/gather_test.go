package hcleval

import (
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval/funcs"
)

func TestGatheringChangesNoResult(t *testing.T) {
	const texts = `[for i in range(17) : "k${i}"]`
	const fields = `{for i in range(17) : "k${i}" => "v"}`
	values := []string{
		texts, "sensitive(" + texts + ")", "concat(" + texts + `, [sensitive("s"), "k${later}"])`, "concat(" + texts + ", [1])",
		"concat(" + texts + ", [null])", "concat(" + texts + ", [sensitive(tostring(null))])", "[for i in range(17) : {id = i}]", "[for i in range(17) : [i]]", fields,
		"[]", "sensitive([])", `["a"]`, "[1]", `tolist(["a"])`, `toset(["a"])`, "[{id = 1}]", "{}", `{a = "b"}`, `tomap({a = "b"})`, "null", "{}.a",
	}
	var sources []string
	for _, a := range values {
		for _, form := range []string{`join(",", %s)`, "sort(%s)", "distinct(%s)", "setunion(%s, [])", "setunion(%s...)", "try(%s, 1)", "zipmap(%s, %[1]s)"} {
			sources = append(sources, fmt.Sprintf(form, a))
		}
		for _, b := range values {
			for _, condition := range []string{"true", "sensitive(false)", "later > 1", "null"} {
				sources = append(sources, condition+" ? "+a+" : "+b)
			}
		}
	}
	ctx := &hcl.EvalContext{Functions: funcs.New(funcs.Options{}).All(), Variables: map[string]cty.Value{"later": cty.UnknownVal(cty.Number)}}
	for _, text := range sources {
		plain, _ := (&Source{Text: text}).Parse()
		want, diags := plain.Value(ctx)
		var r run
		got := r.value(&Source{Text: text}, ctx)
		if failed := len(r.problems) > 0; failed != diags.HasErrors() || !failed && !got.RawEquals(want) {
			t.Errorf("%s = %#v, %v; want %#v, %v", text, got, r.problems, want, diags)
		}
	}
}

// HCL leaves such operands as they are, so no type is compared with another.
func TestLongResultsReachHCLAsCollections(t *testing.T) {
	long := cty.TupleVal(manyNames("k"))
	if ty, ok := commonCollection(cty.EmptyTupleVal, long); !ok || !ty.Equals(cty.List(cty.String)) {
		t.Errorf("the results of a conditional become %#v, %t", ty, ok)
	}
	call, _ := (&Source{Text: `join(",", long)`}).Parse()
	node := call.(*hclsyntax.FunctionCallExpr)
	shortcut(node)
	ctx := &hcl.EvalContext{Functions: funcs.New(funcs.Options{}).All(), Variables: map[string]cty.Value{"long": long}}
	if got, _ := node.Args[1].Value(ctx); !got.Type().IsListType() {
		t.Errorf("join is given a %s", got.Type().FriendlyName())
	}
}
