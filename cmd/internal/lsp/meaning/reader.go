package meaning

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/source"
	"github.com/engine/engine/libraries"
)

// A Project is what a script can reach.
type Project interface {
	// Catalog returns the schemas of a provider, or nil if it is not installed.
	Catalog(source, constraint string) libraries.Catalog
	// Load returns the file that a load in from names, or nil. It gives one Document for a file.
	Load(from *document.Document, written string) *document.Document
	// Program lists the files that may call the functions of the one being edited.
	Program() []*document.Document
}

// maxDepth bounds how many expressions one answer may rest on, each upon the next.
const maxDepth = 200

// A Reader answers questions about one state of a project's files. It is not safe for
// concurrent use.
type Reader struct {
	project Project
	// known holds nil for an expression while it is being worked out, which ends a cycle.
	known      map[*source.Expr]*Thing
	providers  map[[2]string]*Thing
	depth      int
	callers    map[*source.Function][]expr
	builtinsOf map[*document.Document][]*Thing
}

// NewReader returns a Reader that has read nothing yet.
func NewReader(project Project) *Reader {
	return &Reader{
		project: project, known: map[*source.Expr]*Thing{}, providers: map[[2]string]*Thing{},
		callers: map[*source.Function][]expr{}, builtinsOf: map[*document.Document][]*Thing{},
	}
}

// Of returns what an expression of d stands for.
func (r *Reader) Of(d *document.Document, e *source.Expr) *Thing { return r.of(expr{d, e}) }

func (r *Reader) of(e expr) *Thing {
	if t, seen := r.known[e.Expr]; seen || e.Expr == nil || r.depth == maxDepth {
		return t
	}
	r.known[e.Expr] = nil
	r.depth++
	t := r.workOut(e)
	r.depth--
	r.known[e.Expr] = t
	return t
}

func (r *Reader) workOut(e expr) *Thing {
	switch e.Kind {
	case source.Name:
		if b := e.in.Resolve(e.Text, e.Word.Start); b != nil {
			return r.bound(e.in, b)
		}
		return r.predeclared(e)
	case source.Field:
		return r.Before(e.in, e.Expr).fieldNamed(e.Text)
	case source.Keyword, source.String:
		return r.keyOrString(e)
	case source.Number:
		return &Thing{Summary: "number"}
	case source.Call:
		return r.of(e.with(e.Of)).called(e)
	case source.Index:
		indexed := r.of(e.with(e.Of))
		if key, ok := e.Items[0].Value.Literal(); ok && indexed.anyElement() == nil {
			return indexed.fieldNamed(key)
		}
		return indexed.anyElement()
	case source.Dict:
		return r.record(e)
	case source.Paren:
		if len(e.Items) == 1 {
			return r.of(e.with(e.Items[0].Value))
		}
	}
	list := &Thing{Summary: "list", behavior: behavior{element: func() *Thing { return r.of(e.with(e.Items[0].Value)) }}}
	if e.Kind == source.List {
		list.fields = methodsOf(starlark.NewList(nil))
	}
	return list
}

// Before returns what precedes the dot of a field.
//
// A shared library is handed its provider by callers that are elsewhere. So a name of which
// nothing else is known is taken for the provider of that name, if ".resource" or the like follows.
func (r *Reader) Before(d *document.Document, field *source.Expr) *Thing {
	t := r.Of(d, field.Of)
	if t != nil && t.fields == nil && field.Of.Kind == source.Name && isNodeKind(field.Text) {
		return r.provider(field.Of.Text, "")
	}
	return t
}

func (r *Reader) keyOrString(e expr) *Thing {
	if b := e.in.LoadedBy(e.Expr); b != nil {
		return r.bound(e.in, b)
	}
	if e.In != nil && e.In.Key == e.Expr && e.In.In != nil {
		if param := r.Receiver(e.in, e.In.In).Keyword(e.Text); param != nil {
			return param
		}
		if e.In.In.Kind == source.Dict || e.In.In.Calls("dict") || e.In.In.Calls("struct") {
			return r.of(e.with(e.In.Value)).as(e.Text, Place{e.in, e.Word})
		}
		return nil
	}
	if e.In != nil && e.In.In != nil && e.In.In.Kind == source.Index && e.In.Value == e.Expr {
		// The key of site["url"] names the same field as the word of site.url.
		if field := named(r.of(e.with(e.In.In.Of)).Fields(), e.Text); field != nil && field.Place.Document != nil {
			return field
		}
	}
	return &Thing{Summary: "string", behavior: behavior{fields: methodsOf(starlark.String(""))}}
}

// Receiver returns the thing whose [Thing.Params] a call or a dict gives. For dict(...) and
// {...}, that is the block, the options or the type for which the dict is written.
func (r *Reader) Receiver(d *document.Document, brackets *source.Expr) *Thing {
	if brackets.Kind == source.Call && !brackets.Calls("dict") {
		return r.Of(d, brackets.Of)
	}
	item := brackets.In
	switch {
	case item == nil || brackets.Kind == source.Index:
		return nil
	case item.In == nil:
		return r.Of(d, item.Key)
	case item.Key != nil:
		return r.Receiver(d, item.In).Keyword(item.Key.Text)
	}
	outer := r.Receiver(d, item.In)
	if item.In.Kind == source.Call && outer != nil && outer.Kind == Function {
		return nil // The dict is a value, and not the function's keywords.
	}
	return outer
}

// record describes a dict that is written out, whose keys read as fields.
func (r *Reader) record(e expr) *Thing {
	items := slices.DeleteFunc(slices.Clone(e.Items), func(item *source.Item) bool {
		return item.Key == nil || item.Key.Kind != source.Keyword && item.Key.Kind != source.String
	})
	if len(items) == 0 {
		return collectionOf("dict", func() *Thing { return r.of(e.with(e.Items[0].Value)) })
	}
	methods := collectionOf("dict", func() *Thing { return r.of(e.with(items[0].Value)) })
	return &Thing{Summary: "dict", behavior: behavior{fields: func() []*Thing {
		var fields []*Thing
		for _, item := range items {
			fields = append(fields, r.of(e.with(item.Value)).as(item.Key.Text, Place{e.in, item.Key.Word}))
		}
		return append(fields, methods.Fields()...)
	}}}
}

// Visible lists the names that can be used at offset.
func (r *Reader) Visible(d *document.Document, offset int) []*Thing {
	var things []*Thing
	for _, b := range d.Visible(offset) {
		if !b.Name.Word.Touches(offset) {
			things = append(things, r.bound(d, b))
		}
	}
	slices.SortFunc(things, func(a, b *Thing) int { return strings.Compare(a.Name, b.Name) })
	for _, t := range r.builtins(d) {
		if d.Resolve(t.Name, offset) == nil {
			things = append(things, t)
		}
	}
	return things
}

// Exports lists the names that a load can take from a file.
func (r *Reader) Exports(d *document.Document) []*Thing {
	var things []*Thing
	for _, b := range d.Bindings {
		if d.Global(b.Name.Text) == b && b.Module == nil && !strings.HasPrefix(b.Name.Text, "_") {
			things = append(things, r.bound(d, b))
		}
	}
	return things
}
