package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/workspace"
)

// A session is the conversation with one editor.
type session struct {
	version   string
	log       *log.Logger
	workspace *workspace.Workspace
	conn      jsonrpc2.Conn
	// end ends the session.
	end      func()
	shutDown atomic.Bool

	// Only the message whose turn it is uses these.
	initialized bool
	roots       []string
	open        document.Set
	checker     *checker

	mu      sync.Mutex
	running map[jsonrpc2.ID]context.CancelCauseFunc
}

// handle takes each message in turn. The next one waits until it returns, or passes the turn on.
func (s *session) handle(turn context.Context, m *jsonrpc2.Request) (any, error) {
	// The message's own context ends with the message, and a check must outlast that.
	ctx := jsonrpc2.DetachContext(turn)
	switch {
	case m.Method() == protocol.MethodExit:
		s.end()
	case !m.IsCall() && (!s.initialized || s.shutDown.Load()):
	case !m.IsCall():
		// An error that was returned for a notification would end the connection.
		if err := safely(func() error { return s.notice(ctx, m) }); err != nil {
			s.log.Printf("%s: %v", m.Method(), err)
		}
	case s.shutDown.Load():
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case m.Method() == protocol.MethodInitialize && s.initialized:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is initialized already")
	case m.Method() == protocol.MethodInitialize:
		return s.initialize(ctx, m)
	case !s.initialized:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the first request must be initialize")
	case m.Method() == protocol.MethodShutdown:
		s.shutDown.Store(true)
	default:
		return s.answer(ctx, m, func() { jsonrpc2.Async(turn) })
	}
	return nil, nil
}

func (s *session) initialize(ctx context.Context, m *jsonrpc2.Request) (*protocol.InitializeResult, error) {
	params, err := paramsOf[initializeParams](m)
	if err != nil {
		return nil, err
	}
	for _, folder := range params.WorkspaceFolders {
		s.addRoot(uri.URI(folder.URI))
	}
	s.addRoot(uri.URI(params.RootURI))
	s.checker = &checker{workspace: s.workspace, log: s.log, publish: func(params protocol.PublishDiagnosticsParams) {
		if err := s.conn.Notify(ctx, protocol.MethodTextDocumentPublishDiagnostics, &params); err != nil && ctx.Err() == nil {
			s.log.Printf("cannot publish diagnostics: %v", err)
		}
	}}
	s.initialized = true
	return &protocol.InitializeResult{
		Capabilities: capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "engine", Version: protocol.NewOptional(s.version)},
	}, nil
}

func (s *session) addRoot(folder uri.URI) {
	if path := document.PathOf(folder); path != "" && !slices.Contains(s.roots, path) {
		s.roots = append(s.roots, path)
	}
}

// answer works on a request while later messages are read. It passes the turn on only once
// it has the open documents, and can be cancelled.
func (s *session) answer(ctx context.Context, m *jsonrpc2.Request, passTurn func()) (any, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.mu.Lock()
	s.running[m.ID()] = cancel
	s.mu.Unlock()
	q := question{workspace: s.workspace, open: s.open, roots: s.roots}
	passTurn()

	var result any
	err := safely(func() (err error) {
		result, err = q.answer(ctx, m)
		return err
	})
	s.mu.Lock()
	delete(s.running, m.ID())
	s.mu.Unlock()
	return result, withCode(cmp.Or(context.Cause(ctx), err))
}

// withCode makes a failed request of an error that has no code of its own.
func withCode(err error) error {
	if _, coded := errors.AsType[*jsonrpc2.Error](err); coded || err == nil {
		return err
	}
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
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
	switch m.Method() {
	case protocol.MethodCancelRequest:
		params, err := paramsOf[protocol.CancelParams](m)
		if err == nil {
			s.cancel(func(id jsonrpc2.ID) bool { return id == requestID(params) }, jsonrpc2.NewError(protocol.CodeRequestCancelled, "cancelled"))
		}
		return err
	case protocol.MethodTextDocumentDidOpen:
		params, err := paramsOf[editParams](m)
		if err != nil {
			return err
		}
		s.open = s.open.With(document.New(params.TextDocument.uri(), params.TextDocument.Version, params.TextDocument.Text))
	case protocol.MethodTextDocumentDidChange:
		if err := s.change(m); err != nil {
			return err
		}
	case protocol.MethodTextDocumentDidClose:
		params, err := paramsOf[editParams](m)
		if err != nil {
			return err
		}
		s.open = s.open.Without(params.TextDocument.uri())
		s.checker.restart(ctx, s.open, params.TextDocument.uri())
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
	params, err := paramsOf[editParams](m)
	if err != nil {
		return err
	}
	for _, change := range params.ContentChanges {
		if change.Range != nil {
			return errors.New("the editor sent a part of a document, and the server asked for the whole")
		}
		s.open = s.open.With(document.New(params.TextDocument.uri(), params.TextDocument.Version, change.Text))
	}
	s.cancel(func(jsonrpc2.ID) bool { return true }, jsonrpc2.NewError(protocol.CodeContentModified, "a document has changed"))
	return nil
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
