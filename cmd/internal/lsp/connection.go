package lsp

import (
	"context"
	"errors"
	"io"
	"log"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// connect returns the connection to an editor. It calls end once a message cannot be read or written.
func connect(in io.Reader, out io.Writer, log *log.Logger, end func()) jsonrpc2.Conn {
	return jsonrpc2.NewConn(stream{jsonrpc2.NewStream(pipes{in, out}), log, end}, jsonrpc2.WithCodec(codec{}))
}

// A stream ends the session at its first failure. The connection alone would wait for the
// requests that are running, and those may be waiting for a provider.
type stream struct {
	jsonrpc2.Stream
	log *log.Logger
	end func()
}

func (s stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	m, n, err := s.Stream.Read(ctx)
	s.check(ctx, "cannot read the editor's message", err)
	return m, n, err
}

func (s stream) Write(ctx context.Context, m jsonrpc2.Message) (int64, error) {
	n, err := s.Stream.Write(ctx, m)
	s.check(ctx, "cannot write to the editor", err)
	return n, err
}

func (s stream) check(ctx context.Context, failure string, err error) {
	if err == nil || ctx.Err() != nil {
		return
	}
	if editorLeft := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); !editorLeft {
		s.log.Printf("%s: %v", failure, err)
	}
	s.end()
}

// pipes joins two streams that are the caller's to close.
type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

// codec is the protocol's own, which knows its unions and lets text that is not UTF-8 through.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
