package hcleval

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/typecheck"
)

func manyNames(prefix string) []cty.Value {
	var names []cty.Value
	for i := range 20 {
		names = append(names, cty.StringVal(fmt.Sprint(prefix, i%19)))
	}
	return names
}

func TestWhatDoesNotVaryIsNotComputedForEachInstance(t *testing.T) {
	const instances = 50
	// A result is kept from its second use, so two calls stand for any number.
	for text, want := range map[string]int{
		"sort(seen(all))[i % 20]":                     2,
		"[for x in all : seen(x)][i % 20]":            2 * 20,
		"element([seen(all)][*][0], i)":               2,
		"contains(seen(all), \"k${i}\")":              2,
		"merge({a = seen(all)}, {b = i})":             2,
		"try(seen(all)[i], null)":                     2,
		"[for x in all : seen(all)[i % 20]]":          2,
		"seen(i)":                                     instances,
		"seen(uuid())":                                instances,
		"seen([all, core::timestamp()])":              instances,
		`seen(templatestring(template, {}))`:          instances,
		"try(tonumber(seen(all)), i)":                 2,
		"i >= 0 ? try(i, seen(all)) : length(all)":    0,
		"[for all in [i] : seen(all)]":                instances,
		"[{n = [i]}][*].n[seen(0) * length(all) + 0]": 2,
	} {
		calls := 0
		functions := maps.Clone(funcs.New(funcs.Options{Applying: true}).All())
		functions["seen"] = function.New(&function.Spec{
			Params: []function.Parameter{{Type: cty.DynamicPseudoType}},
			Type:   func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
			Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { calls++; return args[0], nil },
		})
		source := &Source{Text: text}
		all := cty.ListVal(manyNames("k"))
		for i := range instances {
			var r run
			ctx := r.meter.Context(functions)
			ctx.Variables = map[string]cty.Value{"all": all, "i": cty.NumberIntVal(int64(i)), "template": cty.StringVal("${uuid()}")}
			if r.value(source, ctx); len(r.problems) > 0 {
				t.Fatalf("%s: %v", text, r.problems)
			}
		}
		if calls != want {
			t.Errorf("%s made %d calls, want %d", text, calls, want)
		}
	}
}

// No record is kept of such a file, so an instance sees what an earlier step wrote there.
func TestAFileAtAnEphemeralPathIsReadEachTime(t *testing.T) {
	dir := t.TempDir()
	functions := funcs.New(funcs.Options{Dir: dir, Applying: true}).All()
	paths := cty.TupleVal([]cty.Value{cty.StringVal("token").Mark(typecheck.Ephemeral)})
	source := &Source{Text: `try(file(one(paths)), "none")`}
	for i, want := range []string{"none", "none", "first", "second"} {
		if want != "none" {
			if err := os.WriteFile(filepath.Join(dir, "token"), []byte(want), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var r run
		ctx := r.meter.Context(functions)
		ctx.Variables = map[string]cty.Value{"paths": paths}
		if got, _ := r.value(source, ctx).Unmark(); !got.RawEquals(cty.StringVal(want)) {
			t.Errorf("read %d gave %#v, want %q", i+1, got, want)
		}
	}
}

// Each source is evaluated again and again as its operands change, beside plain HCL.
func TestReuseChangesNoResult(t *testing.T) {
	list := cty.ListVal(manyNames("k"))
	with := func(last cty.Value) cty.Value { return cty.TupleVal(append(manyNames("k"), last)) }
	collections := []cty.Value{
		list, list.Mark(typecheck.Sensitive), list, cty.ListVal(manyNames("other")), cty.SetVal(manyNames("k")), cty.UnknownVal(list.Type()),
		with(cty.UnknownVal(cty.String)), with(cty.StringVal("x").Mark(typecheck.Sensitive)), with(cty.NullVal(cty.String)), with(cty.Zero), cty.NullVal(list.Type()),
	}
	keys := []cty.Value{
		cty.StringVal("k0"), cty.StringVal("k7"), cty.StringVal("none"), cty.StringVal("k0").Mark(typecheck.Sensitive),
		cty.UnknownVal(cty.String), cty.NullVal(cty.String), cty.Zero, cty.NumberIntVal(3), cty.StringVal("k0"),
	}
	functions := funcs.New(funcs.Options{}).All()
	for _, text := range []string{
		"contains(all, key)", "index(all, key)", "sort(all)[key]", "jsonencode(all)", "[for x in all : upper(x) if x != key]",
		"element([for x in all : {id = x}][*].id, key)", "{(key) = length(all), all = 1}", "[for x in all : [x]][*][key]",
		"try(sort(all)[key], key)", "can(sort(all)) ? key : null", "convert(all, list(string))", "[for key in all : key][key]",
	} {
		source := &Source{Text: text}
		plain, _ := source.Parse()
		for _, all := range collections {
			for _, key := range keys {
				ctx := &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{"all": all, "key": key}}
				want, diags := plain.Value(ctx)
				var r run
				got := r.value(source, ctx)
				if failed := len(r.problems) > 0; failed != diags.HasErrors() || !failed && !alike(text, got, want) {
					t.Fatalf("%s with %#v and %#v = %#v, %v; want %#v, %v", text, all, key, got, r.problems, want, diags)
				}
			}
		}
	}
}
