package hcleval

import (
	"maps"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/eval/metered"
)

func valuesOf(t *testing.T, texts ...string) []cty.Value {
	t.Helper()
	ctx := &hcl.EvalContext{Functions: funcs.New(funcs.Options{}).All(), Variables: map[string]cty.Value{"later": cty.DynamicVal}}
	values := make([]cty.Value, len(texts))
	for i, text := range texts {
		expr, _ := (&Source{Text: text}).Parse()
		v, diags := expr.Value(ctx)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		values[i] = v
	}
	return values
}

// A result is kept only after a few uses, so every operand comes several times in a row.
func TestRepeatedOperandsChangeNoResult(t *testing.T) {
	const texts = `[for i in range(16) : "k${i}"]`
	const fields = `{for i in range(16) : "k${i}" => "v"}`
	lists := valuesOf(t, texts, "tolist("+texts+")", "toset("+texts+")", "sensitive("+texts+")", "concat("+texts+", [sensitive(1), later, null])",
		"tolist(concat("+texts+`, [sensitive("s")]))`, "[]", "sensitive([])", "{}", "null", "later")
	objects := valuesOf(t, fields, "tomap("+fields+")", "sensitive("+fields+")", "{k1 = sensitive(1), k2 = later, k3 = null}",
		`sensitive(tomap({k1 = 1}))`, "{}", "null", "true ? null : {a = 1}", "later ? {a = 1} : {a = 2}", "later", "[]")
	conditions := valuesOf(t, "true", "false", "sensitive(true)", "later", "null", `"no"`)
	offsets := valuesOf(t, "0", "3", "15", "16", "-1", "1.5", `"2"`, "sensitive(2)", "later", "null")
	one := valuesOf(t, "1")
	functions := funcs.New(funcs.Options{}).All()
	for _, c := range []struct {
		text       string
		as, bs, is []cty.Value
	}{
		{"i ? a : b", lists, lists, conditions},
		{"i ? a : b", objects[:3], objects, conditions},
		{"i ? a : []", lists, one, conditions},
		{"i ? a : [b.missing]", lists, one, conditions},
		{"!i ? {} : a", objects, one, conditions},
		{"slice(a, i, b)", lists, offsets[:5], offsets},
		{"slice(a, 1, i)", lists, one, offsets},
		{`slice(a.missing, "one", i)`, lists[:1], one, offsets},
		{"slice(a, b.missing, [])", lists[:1], one, one},
		{"merge(a, b)", objects, objects, one},
		{"merge(a, {k1 = i}, b)", objects, objects, one},
	} {
		source := &Source{Text: c.text}
		plain, _ := source.Parse()
		for _, a := range c.as {
			for _, b := range c.bs {
				for _, i := range c.is {
					ctx := &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{"a": a, "b": b, "i": i}}
					want, wantDiags := plain.Value(ctx)
					compiled, _ := source.compiled()
					for range 5 {
						got, diags := metered.Afresh(compiled.(hclsyntax.Expression)).Value(ctx)
						if diags.Error() != wantDiags.Error() || !diags.HasErrors() && !got.RawEquals(want) {
							t.Fatalf("%s with %#v = %#v, %v; want %#v, %v", c.text, ctx.Variables, got, diags, want, wantDiags)
						}
					}
				}
			}
		}
	}
}

func TestAConditionIsEvaluatedAsOftenAsHCLDoes(t *testing.T) {
	const instances = 10
	all := cty.TupleVal(manyNames("k"))
	for text, want := range map[string]int{"seen(i) ? all : []": instances, "try(seen(i) ? all : {}, 0)": 0} {
		calls := 0
		functions := maps.Clone(funcs.New(funcs.Options{}).All())
		functions["seen"] = function.New(&function.Spec{
			Params: []function.Parameter{{Type: cty.Number}},
			Type:   function.StaticReturnType(cty.Bool),
			Impl:   func([]cty.Value, cty.Type) (cty.Value, error) { calls++; return cty.True, nil },
		})
		source := &Source{Text: text}
		for i := range instances {
			var r run
			ctx := r.meter.Context(functions)
			ctx.Variables = map[string]cty.Value{"all": all, "i": cty.NumberIntVal(int64(i))}
			r.value(source, ctx)
		}
		if calls != want {
			t.Errorf("%s made %d calls, want %d", text, calls, want)
		}
	}
}

// Allocations stand for time, since converting or walking an element makes some.
func TestAnInstanceDoesNotReadAWholeCollection(t *testing.T) {
	const length = 300
	values := valuesOf(t, "[for i in range(300) : {id = i}]", "[for i in range(300) : {id = -i}]")
	functions := funcs.New(funcs.Options{}).All()
	for _, text := range []string{"(i % 2 == 0 ? a : b)[i]", "(i >= 0 ? a : [])[i]", "slice(a, i, i + 1)"} {
		source := &Source{Text: text}
		var i int64
		instance := func() {
			var r run
			ctx := r.meter.Context(functions)
			ctx.Variables = map[string]cty.Value{"a": values[0], "b": values[1], "i": cty.NumberIntVal(i)}
			if r.value(source, ctx); len(r.problems) > 0 {
				t.Fatalf("%s: %v", text, r.problems)
			}
			i++
		}
		for range 10 {
			instance()
		}
		if made := testing.AllocsPerRun(10, instance); made >= length {
			t.Errorf("%s makes %v allocations for one instance", text, made)
		}
	}
}
