package assist

import (
	"strings"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/meaning"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// Hover describes the word at a position. It tells types and descriptions, and never a value.
func Hover(r Request, at protocol.Position) *protocol.Hover {
	word := r.doc.WordAt(r.doc.Offset(at))
	if word == nil {
		return nil
	}
	t := r.reader.Of(r.doc, word)
	if t == nil || t.Name == "" || t.Summary == "" && t.Doc == "" {
		return nil
	}
	heading := label(t)
	if strings.HasPrefix(t.Summary, t.Name+"(") && t.Kind != meaning.Member {
		heading = t.Summary
	}
	paragraphs := []string{heading}
	if t.Doc != "" {
		paragraphs = append(paragraphs, t.Doc)
	}
	if t.Kind == meaning.Type || word.Kind == source.Keyword {
		paragraphs = append(paragraphs, requirements(t))
	}
	return &protocol.Hover{Contents: plain(paragraphs...), Range: new(r.doc.Range(word.Word))}
}

// requirements lists what a type, a composite or a block must be given.
func requirements(t *meaning.Thing) string {
	var lines []string
	for _, p := range t.Params() {
		if p.Required {
			lines = append(lines, label(p))
		}
	}
	return strings.Join(lines, "\n")
}
