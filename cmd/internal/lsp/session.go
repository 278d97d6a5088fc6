package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/workspace"
)

// The error codes that the protocol adds to those of JSON-RPC.
const (
	codeNotInitialized  = -32002
	codeCancelled       = -32800
	codeContentModified = -32801
	codeFailed          = -32803
)

// A session is the conversation with one editor.
type session struct {
	version   string
	log       *log.Logger
	workspace *workspace.Workspace
	shutDown  atomic.Bool

	// Only the goroutine that reads messages uses these.
	initialized bool
	roots       []string
	open        document.Set
	checker     *checker

	mu      sync.Mutex
	running map[jsonrpc2.ID]context.CancelCauseFunc
}

// Handle takes each message in turn. It must not wait for anything slow.
func (s *session) Handle(ctx context.Context, conn *jsonrpc2.Conn, m *jsonrpc2.Request) {
	reply := func(result any, err error) { s.reply(ctx, conn, m.ID, result, err) }
	switch {
	case m.Method == protocol.MethodExit:
		_ = conn.Close() // It fails only if it is closed already.
	case m.Notif && (!s.initialized || s.shutDown.Load()):
	case m.Notif:
		if err := safely(func() error { return s.notice(ctx, m) }); err != nil {
			s.log.Printf("%s: %v", m.Method, err)
		}
	case s.shutDown.Load():
		reply(nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server has shut down"})
	case m.Method == protocol.MethodInitialize && s.initialized:
		reply(nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is initialized already"})
	case m.Method == protocol.MethodInitialize:
		s.checker = &checker{workspace: s.workspace, log: s.log, publish: func(params protocol.PublishDiagnosticsParams) {
			s.sent(conn.Notify(ctx, protocol.ServerTextDocumentPublishDiagnostics, params))
		}}
		reply(s.initialize(m))
	case !s.initialized:
		reply(nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "the first request must be initialize"})
	case m.Method == protocol.MethodShutdown:
		s.shutDown.Store(true)
		reply(nil, nil)
	default:
		s.begin(ctx, m, reply)
	}
}

func (s *session) reply(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, result any, err error) {
	if err == nil {
		s.sent(conn.Reply(ctx, id, result))
		return
	}
	failure, ok := errors.AsType[*jsonrpc2.Error](err)
	if !ok {
		failure = &jsonrpc2.Error{Code: codeFailed, Message: err.Error()}
	}
	s.sent(conn.ReplyWithError(ctx, id, failure))
}

// sent logs a message that could not be sent, unless the editor has gone.
func (s *session) sent(err error) {
	if err != nil && !errors.Is(err, jsonrpc2.ErrClosed) {
		s.log.Printf("cannot write to the editor: %v", err)
	}
}

func (s *session) initialize(m *jsonrpc2.Request) (*protocol.InitializeResult, error) {
	// The rest is left unread, so that no capability of a later protocol can get in the way.
	params, err := paramsOf[struct {
		RootURI          string                     `json:"rootUri"`
		WorkspaceFolders []protocol.WorkspaceFolder `json:"workspaceFolders"`
	}](m)
	if err != nil {
		return nil, err
	}
	for _, folder := range append(params.WorkspaceFolders, protocol.WorkspaceFolder{URI: params.RootURI}) {
		if path := document.PathOf(folder.URI); path != "" && !slices.Contains(s.roots, path) {
			s.roots = append(s.roots, path)
		}
	}
	s.initialized = true
	return &protocol.InitializeResult{
		Capabilities: capabilities(),
		ServerInfo:   &protocol.InitializeResultServerInfo{Name: "engine", Version: &s.version},
	}, nil
}

// begin answers a request on the side.
func (s *session) begin(ctx context.Context, m *jsonrpc2.Request, reply func(any, error)) {
	ctx, cancel := context.WithCancelCause(ctx)
	s.mu.Lock()
	s.running[m.ID] = cancel
	s.mu.Unlock()
	q := question{workspace: s.workspace, open: s.open, roots: s.roots}
	go func() {
		defer cancel(nil)
		var result any
		err := safely(func() (err error) {
			result, err = q.answer(ctx, m)
			return err
		})
		s.mu.Lock()
		delete(s.running, m.ID)
		s.mu.Unlock()
		reply(result, cmp.Or(context.Cause(ctx), err))
	}()
}

// cancel ends the running requests that picked is true of.
func (s *session) cancel(picked func(jsonrpc2.ID) bool, why *jsonrpc2.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, cancel := range s.running {
		if picked(id) {
			cancel(why)
		}
	}
}

// notice acts on a notification.
func (s *session) notice(ctx context.Context, m *jsonrpc2.Request) error {
	switch m.Method {
	case protocol.MethodCancelRequest:
		params, err := paramsOf[struct{ ID jsonrpc2.ID }](m)
		if err == nil {
			s.cancel(func(id jsonrpc2.ID) bool { return id == params.ID }, &jsonrpc2.Error{Code: codeCancelled, Message: "cancelled"})
		}
		return err
	case protocol.MethodTextDocumentDidOpen:
		params, err := paramsOf[protocol.DidOpenTextDocumentParams](m)
		if err != nil {
			return err
		}
		s.open = s.open.With(document.New(params.TextDocument.URI, params.TextDocument.Version, params.TextDocument.Text))
	case protocol.MethodTextDocumentDidChange:
		if err := s.change(m); err != nil {
			return err
		}
	case protocol.MethodTextDocumentDidClose:
		params, err := paramsOf[protocol.DidCloseTextDocumentParams](m)
		if err != nil {
			return err
		}
		s.open = s.open.Without(params.TextDocument.URI)
		s.checker.restart(ctx, s.open, params.TextDocument.URI)
		return nil
	case protocol.MethodTextDocumentDidSave, protocol.MethodWorkspaceDidChangeWatchedFiles:
		s.workspace.ForgetFailures()
	default:
		return nil
	}
	s.checker.restart(ctx, s.open, "")
	return nil
}

func (s *session) change(m *jsonrpc2.Request) error {
	// The library's type would decode the text three times over, at every keystroke.
	params, err := paramsOf[struct {
		TextDocument   protocol.VersionedTextDocumentIdentifier
		ContentChanges []protocol.TextDocumentContentChangeEvent
	}](m)
	if err != nil {
		return err
	}
	for _, change := range params.ContentChanges {
		if change.Range != nil {
			return errors.New("the editor sent a part of a document, and the server asked for the whole")
		}
		s.open = s.open.With(document.New(params.TextDocument.URI, params.TextDocument.Version, change.Text))
	}
	s.cancel(func(jsonrpc2.ID) bool { return true }, &jsonrpc2.Error{Code: codeContentModified, Message: "a document has changed"})
	return nil
}

func paramsOf[T any](m *jsonrpc2.Request) (T, error) {
	var params T
	if m.Params == nil {
		return params, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: m.Method + " needs parameters"}
	}
	if err := json.Unmarshal(*m.Params, &params); err != nil {
		return params, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	return params, nil
}

// safely turns a panic into an error, so that one fault does not end the session.
func safely(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a bug in the language server: %v\n%s", fault, debug.Stack())
		}
	}()
	return work()
}
