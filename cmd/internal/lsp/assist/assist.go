// Package assist holds the features of the language server, a file for each. A feature
// takes a [Request], and returns the protocol's answer.
package assist

import (
	"cmp"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/meaning"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// A Project is what a document can reach.
type Project interface {
	meaning.Project
	// Entries lists the scripts in a folder that from names, and its folders, each with a final slash.
	Entries(from *document.Document, folder string) []string
	// Scripts lists every file that may refer to the document.
	Scripts() []*document.Document
}

// A Request is a document that the editor asks about, with what it can reach.
type Request struct {
	doc     *document.Document
	project Project
	reader  *meaning.Reader
}

// NewRequest returns a Request, which serves one question.
func NewRequest(d *document.Document, project Project) Request {
	return Request{d, project, meaning.NewReader(project)}
}

// spelling returns how a script writes the name of a field or keyword.
func spelling(name string) string {
	if source.Reserved(name) {
		return name + "_"
	}
	return name
}

// argument returns the item of a call or dict that gives name, in either spelling, or nil.
func argument(brackets *source.Expr, name string) *source.Item {
	return cmp.Or(brackets.Argument(name), brackets.Argument(spelling(name)))
}

// plain keeps a description from being read as Markdown, in which an editor might fetch an image.
func plain(paragraphs ...string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: strings.TrimSpace(strings.Join(paragraphs, "\n\n"))}
}

// label returns a parameter as a list shows it: "cidr: string, required".
func label(t *meaning.Thing) string {
	if t.Summary == "" {
		return spelling(t.Name)
	}
	return spelling(t.Name) + ": " + t.Summary
}
