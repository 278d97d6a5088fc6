// Package meaning tells what a piece of a script stands for: a provider, a type, a node,
// an attribute, a function. Start with [NewReader].
//
// It follows names through assignments, loads, loops and calls, and runs nothing. So it
// answers for a script that does not parse, and never holds a value that could be a secret.
// Where only running the script could tell, the answer is nil.
package meaning

import (
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// A Kind sorts things for an editor's icons.
type Kind int

// The kinds of thing.
const (
	Variable Kind = iota
	Function
	Module
	Type
	Node
	Member
	Input
)

// A Place is a span of a document. The zero Place is nowhere.
type Place struct {
	Document *document.Document
	Span     source.Span
}

// A Thing is what an expression stands for. Its methods accept nil, which is what is not known.
type Thing struct {
	Kind Kind
	Name string
	// Summary is one line: a type with its traits, or a signature.
	Summary string
	Doc     string
	// Place is where a script defines it.
	Place      Place
	Deprecated bool

	// The next fields describe a parameter. One may be given by position, by keyword or both ways.
	Required, ByPosition, ByKeyword bool
	// Variadic is set for *args, and OtherKeywords for **kwargs.
	Variadic, OtherKeywords bool
	// Blank is an empty value of its type, as a script writes it.
	Blank string

	behavior
}

// behavior is what can be done with a thing. Each function may be nil, and is called
// only when someone asks, since a schema is large.
type behavior struct {
	fields func() []*Thing
	// field, if set, finds one of the fields, and may tell more of it than the list does.
	field func(name string) *Thing
	// params are those of a call, or the keys of a dict that is given for the thing.
	params  func() []*Thing
	result  func(call expr) *Thing
	element func() *Thing
	// pairs says that the elements are what a loop's second name gets.
	pairs bool
	// function is the def that a call runs, and named says that a name precedes its arguments.
	function *source.Function
	named    bool
}

// An expr is an expression with its document.
type expr struct {
	in *document.Document
	*source.Expr
}

// with returns another expression of the same document.
func (e expr) with(other *source.Expr) expr { return expr{e.in, other} }

// Fields lists what may follow a dot.
func (t *Thing) Fields() []*Thing {
	if t == nil || t.fields == nil {
		return nil
	}
	return t.fields()
}

func (t *Thing) fieldNamed(name string) *Thing {
	if t != nil && t.field != nil {
		return t.field(name)
	}
	return named(t.Fields(), name)
}

// Params lists the parameters of a call, or the keys of a dict that is given for t.
func (t *Thing) Params() []*Thing {
	if t == nil || t.params == nil {
		return nil
	}
	return t.params()
}

// Keyword returns the parameter that a keyword or key names, or nil.
func (t *Thing) Keyword(name string) *Thing {
	return named(slices.DeleteFunc(slices.Clone(t.Params()), func(p *Thing) bool { return !p.ByKeyword }), name)
}

func (t *Thing) called(call expr) *Thing {
	if t == nil || t.result == nil {
		return nil
	}
	return t.result(call)
}

func (t *Thing) anyElement() *Thing {
	if t == nil || t.element == nil {
		return nil
	}
	return t.element()
}

// anyValue is an element of a list, or a value of a dict, also of one whose keys are written out.
func (t *Thing) anyValue() *Thing {
	if element := t.anyElement(); element != nil {
		return element
	}
	return t.fieldNamed("values").called(expr{}).anyElement()
}

// named finds a thing by its name, after which an underscore may stand, as in from_.
func named(things []*Thing, name string) *Thing {
	for _, spelling := range []string{name, strings.TrimSuffix(name, "_")} {
		if i := slices.IndexFunc(things, func(t *Thing) bool { return t.Name == spelling }); i >= 0 {
			return things[i]
		}
	}
	return nil
}

// as returns a copy of t, which may be nil, that a script has named at a place.
func (t *Thing) as(name string, at Place) *Thing {
	copied := Thing{}
	if t != nil {
		copied = *t
	}
	copied.Name = name
	copied.Place = at
	return &copied
}

// collectionOf returns a list or dict of what element gives.
func collectionOf(summary string, element func() *Thing) *Thing {
	method := func(name string, pairs bool) *Thing {
		result := &Thing{behavior: behavior{element: element, pairs: pairs}}
		return &Thing{Kind: Function, Name: name, Summary: name + "()", behavior: behavior{result: func(expr) *Thing { return result }}}
	}
	return &Thing{Summary: summary, behavior: behavior{
		element: element,
		fields: func() []*Thing {
			return []*Thing{method("items", true), {Kind: Function, Name: "keys", Summary: "keys()"}, method("values", false)}
		},
	}}
}
