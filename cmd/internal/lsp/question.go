package lsp

import (
	"cmp"
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/assist"
	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/workspace"
)

func capabilities() protocol.ServerCapabilities {
	return protocol.ServerCapabilities{
		TextDocumentSync:           &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true)},
		CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
		SignatureHelpProvider:      &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}, RetriggerCharacters: []string{"="}},
		CodeActionProvider:         &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		HoverProvider:              protocol.Boolean(true),
		DefinitionProvider:         protocol.Boolean(true),
		ReferencesProvider:         protocol.Boolean(true),
		DocumentSymbolProvider:     protocol.Boolean(true),
		DocumentFormattingProvider: protocol.Boolean(true),
	}
}

// A question is what one request is answered from.
type question struct {
	workspace *workspace.Workspace
	open      document.Set
	roots     []string
}

// answer hands a request to its feature.
func (q question) answer(ctx context.Context, m *jsonrpc2.Request) (any, error) {
	p, err := paramsOf[questionParams](m)
	d := q.open.ByURI(p.TextDocument.uri())
	if d == nil {
		// An empty document has no answers, which is all that can be said of one that is not open.
		d = document.New(p.TextDocument.uri(), 0, "")
	}
	r := assist.NewRequest(d, q.workspace.View(ctx, q.open, d, q.roots))
	switch m.Method() {
	case protocol.MethodTextDocumentCompletion:
		return assist.Completion(r, p.Position), err
	case protocol.MethodTextDocumentHover:
		return assist.Hover(r, p.Position), err
	case protocol.MethodTextDocumentSignatureHelp:
		return assist.Signature(r, p.Position), err
	case protocol.MethodTextDocumentDefinition:
		return assist.Definition(r, p.Position), err
	case protocol.MethodTextDocumentReferences:
		return assist.References(r, p.Position, p.Context.IncludeDeclaration), err
	case protocol.MethodTextDocumentDocumentSymbol:
		return assist.Symbols(r), err
	case protocol.MethodTextDocumentCodeAction:
		return assist.Fixes(r, p.Context.Diagnostics), err
	case protocol.MethodTextDocumentFormatting:
		edits, failure := assist.Format(d)
		return edits, cmp.Or(err, failure)
	}
	return nil, jsonrpc2.NewError(jsonrpc2.MethodNotFound, m.Method()+" is not served")
}
