package lsp

import (
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// A namedDocument is a document as any message gives it. Each message has only some of the fields.
//
// The library's types would respell the URI, as "a%40b" for "a@b". An editor may compare
// URIs as text, so answers must have the editor's own spelling.
type namedDocument struct {
	Spelling string `json:"uri"`
	Version  int32  `json:"version"`
	Text     string `json:"text"`
}

func (d namedDocument) uri() uri.URI { return uri.URI(d.Spelling) }

// initializeParams leaves the rest unread, so that no capability of a later protocol can get in the way.
type initializeParams struct {
	RootURI          string `json:"rootUri"`
	WorkspaceFolders []struct {
		URI string `json:"uri"`
	} `json:"workspaceFolders"`
}

// editParams holds the parameters of the notifications that open, change and close a document.
type editParams struct {
	TextDocument   namedDocument `json:"textDocument"`
	ContentChanges []struct {
		Range *protocol.Range `json:"range"`
		Text  string          `json:"text"`
	} `json:"contentChanges"`
}

// questionParams holds the parameters of every request that is served. Each has only some.
type questionParams struct {
	TextDocument namedDocument     `json:"textDocument"`
	Position     protocol.Position `json:"position"`
	Context      struct {
		IncludeDeclaration bool                  `json:"includeDeclaration"`
		Diagnostics        []protocol.Diagnostic `json:"diagnostics"`
	} `json:"context"`
}

func paramsOf[T any](m *jsonrpc2.Request) (T, error) {
	var params T
	if m.Params() == nil {
		return params, jsonrpc2.NewError(jsonrpc2.InvalidParams, m.Method()+" needs parameters")
	}
	if err := protocol.Unmarshal(m.Params(), &params); err != nil {
		return params, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	return params, nil
}

// requestID returns the request that a cancellation names.
func requestID(params protocol.CancelParams) jsonrpc2.ID {
	switch id := params.ID.(type) {
	case protocol.Integer:
		return jsonrpc2.NewNumberID(int64(id))
	case protocol.String:
		return jsonrpc2.NewStringID(string(id))
	}
	return jsonrpc2.ID{}
}
