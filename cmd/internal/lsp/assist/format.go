package assist

import (
	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/source"
	"github.com/engine/engine/syntax"
)

// Format lays a document out as `engine fmt` does. One that does not parse stays as it is,
// without an error: its diagnostics say why, and editors format at every save.
func Format(d *document.Document) ([]protocol.TextEdit, error) {
	edits := []protocol.TextEdit{}
	if !parses(d) {
		return edits, nil
	}
	text, err := syntax.Format(d.Path, d.Text)
	if err != nil || text == d.Text {
		return edits, err
	}
	return append(edits, d.Edit(source.Span{End: len(d.Text)}, text)), nil
}

func parses(d *document.Document) bool {
	_, err := syntax.Parse(d.Path, d.Text)
	return err == nil
}
