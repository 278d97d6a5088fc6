package assist

import (
	"slices"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/meaning"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// References finds the words that mean the same as the one at a position.
func References(r Request, at protocol.Position, withDefinition bool) []protocol.Location {
	found := []protocol.Location{}
	word := r.doc.WordAt(r.doc.Offset(at))
	if word == nil {
		return found
	}
	wanted := r.origin(r.doc, word)
	if wanted.Document == nil {
		return found
	}
	name := wanted.Document.WordAt(wanted.Span.Start).Text
	for _, d := range r.project.Scripts() {
		spellings := aliases(d, name)
		for _, e := range d.Exprs {
			if !e.Kind.CanName() || !slices.Contains(spellings, e.Text) || r.origin(d, e) != wanted {
				continue
			}
			if withDefinition || (meaning.Place{Document: d, Span: e.Word}) != wanted {
				found = append(found, d.Location(e.Word))
			}
		}
	}
	return found
}

// origin is the same for all words that mean one thing. For a variable that is assigned
// several times, it is the first assignment.
func (r Request) origin(d *document.Document, word *source.Expr) meaning.Place {
	t := r.reader.Of(d, word)
	if t == nil || t.Place.Document == nil {
		return meaning.Place{}
	}
	place := t.Place
	all := place.Document.Bindings
	if i := slices.IndexFunc(all, func(b *source.Binding) bool { return b.Name.Word == place.Span }); i >= 0 {
		place.Span = all[slices.IndexFunc(all, all[i].SameVariable)].Name.Word
	}
	return place
}

// aliases lists name, and the names under which a file loads it.
func aliases(d *document.Document, name string) []string {
	names := []string{name}
	for _, b := range d.Bindings {
		if b.Module != nil && b.Original.Text == name {
			names = append(names, b.Name.Text)
		}
	}
	return names
}
