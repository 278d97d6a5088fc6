// Package lsp is the language server for scripts. Start with [Serve].
//
// This package has the session: the messages, their order and their cancellation, and when
// diagnostics are published. Below it,
//
//	document   holds the open files' text, and counts positions
//	source     reads text that need not parse
//	meaning    tells what a name or a chain stands for
//	workspace  finds a file's project and providers, and compiles it
//	assist     has a file for each feature
//
// Messages are read in order, and each edit makes a new [document.Set]. A request is answered
// on a goroutine of its own, from the Set that held when it came. An edit cancels the
// requests that are still running, and the search for the last edit's problems.
package lsp

import (
	"context"
	"errors"
	"io"
	"log"

	"go.lsp.dev/jsonrpc2"

	"github.com/engine/engine/cmd/internal/lsp/workspace"
)

// Options describe a server.
type Options struct {
	workspace.Options
	// Version is the engine's.
	Version string
	// Log takes the server's own failures.
	Log io.Writer
}

// ErrNoShutdown says that the editor went away without asking the server to shut down.
var ErrNoShutdown = errors.New("the editor ended the session without a shutdown request")

// Serve answers the editor whose messages arrive on in, until that ends the session or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &session{
		version: opts.Version, log: log.New(opts.Log, "", 0), workspace: workspace.New(ctx, opts.Options),
		end: stop, running: map[jsonrpc2.ID]context.CancelCauseFunc{},
	}
	defer s.workspace.Close()
	s.conn = connect(in, out, s.log, stop)
	s.conn.Go(ctx, s.handle)
	// Closing the connection would wait for a read of in, which nothing can interrupt.
	<-ctx.Done()
	if !s.shutDown.Load() {
		return ErrNoShutdown
	}
	return nil
}
