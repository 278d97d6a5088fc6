package typecheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"pgregory.net/rapid"

	"github.com/engine/engine/typecheck"
)

type attrs = map[string]*typecheck.Attribute

func optional(ty cty.Type) *typecheck.Attribute {
	return &typecheck.Attribute{Type: ty, Optional: true}
}

var (
	rule = &typecheck.Block{Attributes: attrs{
		"port": {Type: cty.Number, Required: true},
		"note": optional(cty.String),
	}}
	login = &typecheck.Block{Attributes: attrs{
		"password": {Type: cty.String, Optional: true, Sensitive: true},
		"token":    {Type: cty.String, Optional: true, WriteOnly: true},
	}}
	schema = &typecheck.Block{
		Attributes: attrs{
			"id":     {Type: cty.String, Computed: true},
			"name":   optional(cty.String),
			"size":   optional(cty.Number),
			"tags":   optional(cty.Map(cty.String)),
			"zones":  optional(cty.Set(cty.String)),
			"pair":   optional(cty.Tuple([]cty.Type{cty.String, cty.Bool})),
			"any":    optional(cty.DynamicPseudoType),
			"anys":   optional(cty.List(cty.DynamicPseudoType)),
			"routes": optional(cty.List(rule.Type())),
			"nested": {Optional: true, Nested: &typecheck.Nested{Block: rule, Nesting: typecheck.NestList}},
		},
		Blocks: map[string]*typecheck.Nested{
			"rule":   {Block: rule, Nesting: typecheck.NestList, MaxItems: 2},
			"unique": {Block: rule, Nesting: typecheck.NestSet, MaxItems: 1},
			"one":    {Block: rule, Nesting: typecheck.NestSingle},
			"keyed":  {Block: rule, Nesting: typecheck.NestMap},
			"group":  {Block: login, Nesting: typecheck.NestGroup},
			"logins": {Block: login, Nesting: typecheck.NestList},
			"open":   {Block: &typecheck.Block{Attributes: attrs{"v": optional(cty.DynamicPseudoType)}}, Nesting: typecheck.NestList},
		},
	}
)

// value evaluates HCL, in which secret(x) marks x and late(x) is an unknown of x's type.
func value(t testing.TB, text string) cty.Value {
	t.Helper()
	unary := func(f func(cty.Value) cty.Value) function.Function {
		return function.New(&function.Spec{
			Params: []function.Parameter{{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true, AllowUnknown: true, AllowMarked: true}},
			Type:   function.StaticReturnType(cty.DynamicPseudoType),
			Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f(args[0]), nil },
		})
	}
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	v, diags := expr.Value(&hcl.EvalContext{Functions: map[string]function.Function{
		"secret": unary(func(v cty.Value) cty.Value { return v.Mark(typecheck.Sensitive) }),
		"late":   unary(func(v cty.Value) cty.Value { return cty.UnknownVal(v.Type()) }),
	}})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return v
}

// show prints a value briefly, leaving out the null attributes of objects.
func show(v cty.Value) string {
	v, marks := v.Unmark()
	switch {
	case len(marks) > 0:
		return "secret(" + show(v) + ")"
	case !v.IsKnown():
		return "?"
	case v.IsNull():
		return "null"
	case v.Type() == cty.String:
		return "'" + v.AsString() + "'"
	case v.Type() == cty.Number:
		return v.AsBigFloat().String()
	case v.Type() == cty.Bool:
		return fmt.Sprint(v.True())
	}
	var parts []string
	if v.Type().IsMapType() || v.Type().IsObjectType() {
		for key, item := range v.Elements() {
			if v.Type().IsMapType() || !item.IsNull() || item.IsMarked() {
				parts = append(parts, key.AsString()+"="+show(item))
			}
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	for _, item := range v.Elements() {
		parts = append(parts, show(item))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func TestDecodeConverts(t *testing.T) {
	for _, c := range []struct {
		name, given, want string
		keepNulls         bool
	}{
		{"name", `2`, `'2'`, false},
		{"size", `"2.5"`, `2.5`, false},
		{"name", `secret(2)`, `secret('2')`, false},
		{"name", `late(2)`, `?`, false},
		{"tags", `{a = 1, b = null}`, `{a='1'}`, false},
		{"tags", `{a = 1, b = null}`, `{a='1' b=null}`, true},
		{"tags", `{a = secret("x"), b = late("")}`, `{a=secret('x') b=?}`, false},
		{"zones", `["b", secret("a"), "b"]`, `secret(['a' 'b'])`, false},
		{"pair", `[1, "true"]`, `['1' true]`, false},
		{"any", `{a = [1, "x"]}`, `{a=[1 'x']}`, false},
		{"anys", `[1, "x", null]`, `['1' 'x' null]`, false},
		{"routes", `{port = 1}`, `[{port=1}]`, false},
		{"routes", `[]`, `[]`, false},
		{"routes", `null`, `null`, false},
		{"routes", `[{port = 1, extra = 2}]`, `[{port=1}]`, true},
		{"nested", `[{port = "1"}, null]`, `[{port=1}]`, false},
		{"nested", `null`, `null`, false},
		{"rule", `{port = 1}`, `[{port=1}]`, false},
		{"rule", `null`, `[]`, false},
		{"rule", `[{port = late(1), note = secret("n")}]`, `[{note=secret('n') port=?}]`, false},
		{"rule", `late([{port = 1}, {port = 2}])`, `?`, false},
		{"rule", `[late({port = 1}), {port = secret(2)}]`, `secret(?)`, false},
		{"unique", `[{port = 1}, {port = "1"}]`, `[{port=1}]`, false},
		{"unique", `[{port = 1}, {port = late(1)}]`, `[{port=1} {port=?}]`, false},
		{"one", `[{port = 1}]`, `{port=1}`, false},
		{"one", `[]`, `null`, false},
		{"keyed", `{a = {port = 1}, b = null}`, `{a={port=1}}`, false},
		{"keyed", `[]`, `{}`, false},
		{"group", `null`, `{}`, false},
		{"open", `[{v = 1}, {v = "x"}]`, `[{v=1} {v='x'}]`, false},
	} {
		got, problems := schema.Decode(map[string]cty.Value{c.name: value(t, c.given)}, c.keepNulls)
		if len(problems) > 0 || show(got.GetAttr(c.name)) != c.want {
			t.Errorf("%s = %s gives %s, %v; want %s", c.name, c.given, show(got.GetAttr(c.name)), problems, c.want)
		}
		if errs := got.Type().TestConformance(schema.Type()); errs != nil {
			t.Errorf("%s = %s has the wrong type: %v", c.name, c.given, errs)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for given, want := range map[string]string{
		`{nane = 1}`:                          `nane: no such argument Did you mean "name"?`,
		`{id = "x"}`:                          `id: this attribute is computed, and cannot be set Remove the argument.`,
		`{size = "hunter2"}`:                  `size: a number is required, and this string does not hold one`,
		`{name = late([1])}`:                  `name: a string is required, not a list`,
		`{zones = "a"}`:                       `zones: a list of strings is required, not a string`,
		`{zones = late("a")}`:                 `zones: a list of strings is required, not a string`,
		`{tags = {a = []}}`:                   `tags["a"]: a string is required, not a list`,
		`{tags = secret({hunter2 = []})}`:     `tags[...]: a string is required, not a list`,
		`{one = secret({port = 1, pw = 1})}`:  `one: a secret dict has a key that is not expected here`,
		`{pair = ["a"]}`:                      `pair: a list of exactly 2 is required`,
		`{anys = [1, []]}`:                    `anys: all elements must have the same type`,
		`{routes = [{prt = 1}]}`:              `routes[0].prt: no such argument Did you mean "port"?`,
		`{rule = [{port = 1}, {note = ""}]}`:  `rule[1].port: this argument is required`,
		`{rule = late([{prt = 1}])}`:          `rule[0].prt: no such argument Did you mean "port"?`,
		`{rule = 1}`:                          `rule: a dict or a list of dicts is required, not a number`,
		`{rule = [1]}`:                        `rule[0]: a dict is required, not a number`,
		`{unique = [{port = 1}, {port = 2}]}`: `unique: at most 1 block is allowed, not 2`,
		`{one = [{port = 1}, {port = 2}]}`:    `one: at most 1 block is allowed, not 2`,
	} {
		_, problems := schema.Decode(value(t, given).AsValueMap(), false)
		if len(problems) != 1 || strings.TrimSpace(problems[0].Error()+" "+problems[0].Hint) != want {
			t.Errorf("%s gives %q; want %s", given, problems, want)
		}
	}
}

func TestRequiredWaitsForTheWholeConfig(t *testing.T) {
	b := &typecheck.Block{Blocks: map[string]*typecheck.Nested{"rule": {Block: rule, Nesting: typecheck.NestList, MinItems: 2}}}
	if _, problems := b.DecodeArg("rule", value(t, `{note = "n"}`), false); problems != nil {
		t.Errorf("DecodeArg: %v", problems)
	}
	for given, want := range map[string]string{
		`{}`:                    `[rule: this block is required]`,
		`{rule = {port = 1}}`:   `[rule: at least 2 blocks are required, not 1]`,
		`{rule = late([null])}`: `[]`,
	} {
		if _, problems := b.Decode(value(t, given).AsValueMap(), false); fmt.Sprint(problems) != want {
			t.Errorf("%s gives %v; want %s", given, problems, want)
		}
	}
}

// anyValue draws values that use the schema's names, so that many of them fit.
func anyValue(t *rapid.T, depth int) cty.Value {
	var v cty.Value
	switch kind := rapid.IntRange(0, 3+2*min(depth, 2)).Draw(t, "kind"); kind {
	case 0, 1, 2, 3:
		v = []cty.Value{cty.StringVal("1"), cty.NumberIntVal(2), cty.True, cty.NullVal(cty.DynamicPseudoType)}[kind]
	case 4, 6:
		var items []cty.Value
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			items = append(items, anyValue(t, depth-1))
		}
		v = cty.TupleVal(items)
	default:
		fields := map[string]cty.Value{}
		for range rapid.IntRange(0, 2).Draw(t, "size") {
			fields[rapid.SampledFrom([]string{"port", "note", "v", "token"}).Draw(t, "key")] = anyValue(t, depth-1)
		}
		v = cty.ObjectVal(fields)
	}
	switch rapid.IntRange(0, 9).Draw(t, "wrap") {
	case 8:
		return cty.UnknownVal(v.Type())
	case 9:
		return v.Mark(typecheck.Sensitive)
	}
	return v
}

func TestDecodeAlwaysConformsAndIsIdempotent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keepNulls := rapid.Bool().Draw(t, "keepNulls")
		given := anyValue(t, 3)
		for _, name := range schema.Names() {
			got, problems := schema.Decode(map[string]cty.Value{name: given}, keepNulls)
			if errs := got.Type().TestConformance(schema.Type()); errs != nil {
				t.Fatalf("%s = %#v has the wrong type: %v", name, given, errs)
			}
			if len(problems) > 0 {
				continue
			}
			if again, problems := schema.Decode(got.AsValueMap(), keepNulls); len(problems) > 0 || show(again) != show(got) {
				t.Fatalf("%s = %#v decodes to %s, then to %s, %v", name, given, show(got), show(again), problems)
			}
		}
	})
}

func TestSchemaSecrets(t *testing.T) {
	v, _ := schema.Decode(value(t, `{logins = [{password = "p", token = secret("t")}]}`).AsValueMap(), false)
	if got, want := show(schema.MarkSensitive(v).GetAttr("logins")), `[{password=secret('p') token=secret('t')}]`; got != want {
		t.Errorf("MarkSensitive = %s; want %s", got, want)
	}
	if got, want := show(schema.ClearWriteOnly(v).GetAttr("logins")), `[{password='p'}]`; got != want {
		t.Errorf("ClearWriteOnly = %s; want %s", got, want)
	}
	if got, want := fmt.Sprint(schema.WriteOnlyPaths(v)), `[group.token logins[0].token]`; got != want {
		t.Errorf("WriteOnlyPaths = %s; want %s", got, want)
	}
	copying := &typecheck.Block{Attributes: attrs{"in": optional(cty.DynamicPseudoType), "out": {Type: cty.Number, Computed: true, Follows: "in"}}}
	for given, want := range map[string]string{`{in = [secret(1)], out = 1}`: "secret(1)", `{in = [1], out = 1}`: "1"} {
		if got := show(copying.MarkSensitive(value(t, given)).GetAttr("out")); got != want {
			t.Errorf("the output of %s is %s; want %s", given, got, want)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	args := value(b, `{name = "web", tags = {a = "1", b = "2"}, rule = [{port = 80}, {port = 443}]}`).AsValueMap()
	for b.Loop() {
		schema.Decode(args, false)
	}
}
