package assist

import (
	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/source"
)

// Definition finds where a name, a keyword or a field is defined, or the file that a path names.
func Definition(r Request, at protocol.Position) *protocol.Location {
	word := r.doc.WordAt(r.doc.Offset(at))
	if word == nil {
		return nil
	}
	if namesFile(word) {
		if loaded := r.project.Load(r.doc, word.Text); loaded != nil {
			return new(loaded.Location(source.Span{}))
		}
		return nil
	}
	t := r.reader.Of(r.doc, word)
	if t == nil || t.Place.Document == nil {
		return nil
	}
	return new(t.Place.Document.Location(t.Place.Span))
}

func namesFile(word *source.Expr) bool {
	if word.Kind != source.String || word.In == nil {
		return false
	}
	call := word.In.In
	return (call.Calls("load") || call.Calls("evaluate")) && call.Items[0] == word.In
}
