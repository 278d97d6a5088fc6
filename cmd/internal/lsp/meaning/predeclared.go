package meaning

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/source"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// predeclared describes a name that the file does not bind.
func (r *Reader) predeclared(e expr) *Thing {
	t := named(r.builtins(e.in), e.Text)
	if t == nil {
		return nil
	}
	switch t = t.as(t.Name, Place{}); t.Name {
	case "provider":
		r.asProvider(t, e)
	case "input":
		t.result = r.input
	case "dict", "struct":
		t.result = r.record
	case "each":
		t.fields = func() []*Thing { return r.each(e) }
	case "enumerate", "entries":
		t.result = func(call expr) *Thing {
			return &Thing{behavior: behavior{pairs: true, element: r.of(call.with(call.Given("", 0))).anyElement}}
		}
	case "sorted", "list", "reversed", "after":
		t.result = func(call expr) *Thing { return r.of(call.with(call.Given("", 0))) }
	case "module":
		own := t.Params()
		t.params = func() []*Thing { return slices.Concat(own, reservedArguments(stateref.Composite)) }
	}
	return t
}

// asProvider adds to the built-in what follows from the source that this call of it names.
func (r *Reader) asProvider(t *Thing, name expr) {
	declared := func(call expr) (source, constraint string) {
		return r.text(call.with(call.Given("source", 0))), r.text(call.with(call.Given("version", -1)))
	}
	t.Kind = Type
	t.result = func(call expr) *Thing { return r.provider(declared(call)) }
	own := withLifecycle(t.Params(), providerLifecycle)
	t.params = func() []*Thing {
		i := slices.IndexFunc(name.in.Exprs, func(e *source.Expr) bool { return e.Kind == source.Call && e.Of == name.Expr })
		if i < 0 {
			return own
		}
		catalog := r.catalogOf(declared(name.with(name.in.Exprs[i])))
		if catalog == nil {
			return own
		}
		return slices.Concat(own, arguments(lookup.Members(catalog.Config())))
	}
}

// text returns a string that is written out, or assigned to a name; or else "".
func (r *Reader) text(e expr) string {
	if e.Expr != nil && e.Kind == source.Name {
		if b := e.in.Resolve(e.Text, e.Word.Start); b != nil && b.Target == 0 {
			d, b := r.Follow(e.in, b)
			e = expr{d, b.Value}
		}
	}
	text, _ := e.Literal()
	return text
}

// input describes the result of a call of input. It never shows the default.
func (r *Reader) input(call expr) *Thing {
	t := &Thing{Kind: Input, Doc: r.text(call.with(call.Given("description", -1)))}
	words := []string{"input " + r.text(call.with(call.Given("name", 0)))}
	if declared, err := typecheck.ParseType(r.text(call.with(call.Given("type", -1)))); err == nil && declared.Cty() != cty.DynamicPseudoType {
		block := &typecheck.Block{Attributes: map[string]*typecheck.Attribute{"value": {Type: declared.Cty(), Optional: true}}}
		t.behavior = member(lookup.Members(block)[0]).behavior
		words = append(words, declared.String())
	} else if byDefault := r.of(call.with(call.Given("default", -1))); byDefault != nil && byDefault.Kind == Variable && byDefault.Summary != "" {
		t.behavior = byDefault.behavior
		words = append(words, byDefault.Summary)
	}
	if call.Argument("default") == nil {
		words = append(words, "required")
	}
	for _, flag := range []string{"sensitive", "ephemeral"} {
		if given := call.Given(flag, -1); given != nil && given.Text == "True" {
			words = append(words, flag)
		}
	}
	t.Summary = strings.Join(words, ", ")
	return t
}

// each describes the fields of each, by the for_each of the call around it.
func (r *Reader) each(e expr) []*Thing {
	fields := described(eachFields)
	for item := e.In; item != nil && item.In != nil; item = item.In.In {
		if over := item.In.Given("for_each", -1); over != nil {
			if element := r.of(e.with(over)).anyValue(); element != nil {
				fields[1] = element.as("value", Place{})
			}
			break
		}
	}
	return fields
}

// builtins lists the predeclared names of a file.
func (r *Reader) builtins(d *document.Document) []*Thing {
	if r.builtinsOf[d] != nil {
		return r.builtinsOf[d]
	}
	all := slices.Concat(described(commonBuiltins), modules())
	if IsPolicy(d) {
		all = append(all, described(policyBuiltins)...)
		all = append(all, namespace("stack", "the stack", stackName))
	} else {
		all = append(all, described(scriptBuiltins)...)
		all = append(all,
			r.provider(libraries.StdSource, "").as("std", Place{}),
			namespace("constraint", "checks on which keywords are set", constraints),
			namespace("each", "the instance of a for_each", eachFields),
			namespace("stack", "the stack, and what is declared so far", stackName+stackFields),
			namespace("this", "the call of the composite that is running", thisFields),
		)
	}
	for _, t := range starlarkMembers(starlark.Universe) {
		if named(all, t.Name) == nil {
			all = append(all, t)
		}
	}
	r.builtinsOf[d] = all
	return all
}

func starlarkMembers(members starlark.StringDict) []*Thing {
	var things []*Thing
	for _, name := range members.Keys() {
		t := &Thing{Name: name}
		if _, ok := members[name].(starlark.Callable); ok {
			t.Kind = Function
			t.Summary = name + "(...)"
		}
		things = append(things, t)
	}
	return things
}

// methodsOf describes the methods of all values of the sample's type.
func methodsOf(sample starlark.HasAttrs) func() []*Thing {
	return func() []*Thing {
		var methods []*Thing
		for _, name := range sample.AttrNames() {
			methods = append(methods, &Thing{Kind: Function, Name: name, Summary: name + "(...)"})
		}
		return methods
	}
}

// modules describes fn, yaml, toml, json and math.
func modules() []*Thing {
	module := func(name, summary string, fields func() []*Thing) *Thing {
		return &Thing{Kind: Module, Name: name, Summary: summary, behavior: behavior{fields: sync.OnceValue(fields)}}
	}
	return []*Thing{
		module("fn", "Terraform's functions", func() []*Thing { return tableFunctions("fn.") }),
		module("yaml", "reads and writes YAML", func() []*Thing { return tableFunctions("yaml.") }),
		module("toml", "reads TOML", func() []*Thing { return tableFunctions("toml.") }),
		module("json", "reads and writes JSON", func() []*Thing { return starlarkMembers(json.Module.Members) }),
		module("math", "Starlark's math", func() []*Thing { return starlarkMembers(math.Module.Members) }),
	}
}

// tableFunctions describes the functions of the table that a script spells with a prefix.
func tableFunctions(prefix string) []*Thing {
	table := funcs.New(funcs.Options{})
	names := map[string]bool{}
	for _, name := range slices.Concat(table.Names(), funcs.ModuleNames()) {
		names[name] = true
	}
	var things []*Thing
	for _, name := range slices.Sorted(maps.Keys(names)) {
		short, ok := strings.CutPrefix(funcs.Spelling(name), prefix)
		f, found := table.Lookup(name)
		if !ok || !found {
			continue
		}
		signature := &libraries.Function{Description: f.Description()}
		for _, p := range f.Params() {
			signature.Params = append(signature.Params, libraries.Param{Name: cmp.Or(p.Name, "value"), Type: p.Type, Description: p.Description})
		}
		if p := f.VarParam(); p != nil {
			signature.Variadic = &libraries.Param{Name: cmp.Or(p.Name, "values"), Type: p.Type, Description: p.Description}
		}
		things = append(things, positionalFunction(short, signature))
	}
	return things
}
