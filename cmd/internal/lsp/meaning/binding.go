package meaning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/source"
	"github.com/engine/engine/stateref"
)

// bound returns what a binding gives its name. It is never nil.
func (r *Reader) bound(d *document.Document, b *source.Binding) *Thing {
	name := b.Name.Text
	d, b = r.Follow(d, b)
	return r.valueOf(d, b).as(name, Place{d, b.Name.Word})
}

// Follow returns the binding in another file that a load names. Any other binding, and a
// load that leads nowhere, it returns as it is.
func (r *Reader) Follow(d *document.Document, b *source.Binding) (*document.Document, *source.Binding) {
	if b.Module == nil {
		return d, b
	}
	if other := r.project.Load(d, b.Module.Text); other != nil {
		if original := other.Global(b.Original.Text); original != nil {
			return other, original
		}
	}
	return d, b
}

func (r *Reader) valueOf(d *document.Document, b *source.Binding) *Thing {
	value := expr{d, b.Value}
	if subject := r.ruleSubject(d, b); subject != nil {
		return subject
	}
	switch {
	case b.Function != nil:
		return r.function(d, b.Function)
	case b.ParameterOf != nil:
		return r.passed(d, b)
	case b.Target > 0:
		over := r.of(value)
		if over != nil && over.pairs != (b.Target == 2) {
			return nil
		}
		return over.anyElement()
	case b.Value.Calls("composite"):
		return r.composite(b.Name.Text, value)
	}
	return r.of(value)
}

// function describes a def. It shows no default, since one may be a secret.
func (r *Reader) function(d *document.Document, f *source.Function) *Thing {
	var params []*Thing
	var labels []string
	for _, p := range f.Params {
		param := &Thing{Name: p.Name.Text, Place: Place{d, p.Name.Word}, Required: !p.Optional, Variadic: p.Stars == "*"}
		param.ByKeyword = p.Stars == ""
		param.OtherKeywords = p.Stars == "**"
		param.ByPosition = !p.AfterStar && !param.OtherKeywords
		label := p.Stars + p.Name.Text
		if p.Optional && p.Stars == "" {
			label += "=..."
		}
		if p.AfterStar && !slices.ContainsFunc(labels, func(l string) bool { return strings.HasPrefix(l, "*") }) {
			labels = append(labels, "*")
		}
		params = append(params, param)
		labels = append(labels, label)
	}
	return &Thing{
		Kind: Function, Summary: f.Name.Text + "(" + strings.Join(labels, ", ") + ")", Doc: lookup.Unindent(f.Doc),
		behavior: behavior{function: f, params: func() []*Thing { return params }, result: func(expr) *Thing { return r.returned(d, f) }},
	}
}

// returned is the first result of a function of which anything is known.
func (r *Reader) returned(d *document.Document, f *source.Function) *Thing {
	for _, result := range f.Returns {
		if t := r.Of(d, result); t != nil && t.Summary != "" {
			return t
		}
	}
	return nil
}

// passed returns what a parameter gets, by its default or by the first call that tells.
func (r *Reader) passed(d *document.Document, param *source.Binding) *Thing {
	f := param.ParameterOf
	position := slices.Index(f.Params, param)
	if position == 0 && strings.HasPrefix(f.Name.Text, "test_") && IsTest(d) {
		return tester()
	}
	for _, call := range r.callsOf(f) {
		at := position
		if r.of(call.with(call.Of)).named || param.AfterStar {
			at = -1
		}
		if t := r.of(call.with(call.Given(param.Name.Text, at))); t != nil && t.Summary != "" {
			return t
		}
	}
	return r.Of(d, param.Value)
}

// callsOf finds the calls of a function, or of a composite made from it, by a bare name.
func (r *Reader) callsOf(f *source.Function) []expr {
	calls, seen := r.callers[f]
	if seen {
		return calls
	}
	r.callers[f] = nil
	for _, d := range r.project.Program() {
		for _, e := range d.Exprs {
			if e.Kind != source.Call || e.Of.Kind != source.Name {
				continue
			}
			if callee := r.Of(d, e.Of); callee != nil && callee.function == f {
				calls = append(calls, expr{d, e})
			}
		}
	}
	r.callers[f] = calls
	return calls
}

// composite describes the constructor that a call of composite makes.
func (r *Reader) composite(name string, call expr) *Thing {
	function := r.of(call.with(call.Given("function", 0)))
	if function == nil {
		function = &Thing{}
	}
	t := &Thing{Kind: Type, Summary: name + "(name, ...)", Doc: function.Doc, behavior: behavior{function: function.function, named: true}}
	params := []*Thing{nodeName()}
	described, ok := call.in.Composite(name)
	if ok {
		t.Summary = described.Signature()
		t.Doc = cmp.Or(described.Doc, t.Doc)
	}
	for _, p := range described.Params {
		param := &Thing{Name: p.Name, Summary: p.Summary(), Doc: p.Description, Required: p.Required(), ByKeyword: true, Blank: blank(p.Type)}
		if own := function.Keyword(p.Name); own != nil {
			param.Place = own.Place
		}
		params = append(params, param)
	}
	for _, own := range function.Params() {
		if own.ByKeyword && named(params[1:], own.Name) == nil {
			params = append(params, &Thing{Name: own.Name, Place: own.Place, Required: own.Required, ByKeyword: true})
		}
	}
	t.params = func() []*Thing { return slices.Concat(params, reservedArguments(stateref.Composite)) }
	t.result = func(use expr) *Thing {
		instance := &Thing{Kind: Node, Summary: "composite " + name, Doc: t.Doc}
		// This is worked out now, while the reader would notice that a composite returns itself.
		returned := function.called(use)
		instance.fields = func() []*Thing {
			// The dict's methods, which have no place, are not the composite's.
			return slices.DeleteFunc(slices.Clone(returned.Fields()), func(f *Thing) bool { return f.Place == Place{} })
		}
		return repeated(use, instance)
	}
	return t
}

// repeated returns what a call that declares instance gives, which for_each makes a collection.
func repeated(call expr, instance *Thing) *Thing {
	if call.Argument("for_each") == nil {
		return instance
	}
	return collectionOf("instances of "+instance.Summary, func() *Thing { return instance })
}

// IsTest reports whether d is a file of tests.
func IsTest(d *document.Document) bool { return strings.HasSuffix(d.Path, "_test.star") }
