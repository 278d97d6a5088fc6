package lsp

import (
	"context"
	"log"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/engine/engine/cmd/internal/lsp/assist"
	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/workspace"
)

// patience is how long a check waits for the one that it has cancelled. Waiting keeps fast
// typing from piling up work. But a script that reads a named pipe may never notice that
// it was cancelled, and must not end all diagnostics.
const patience = 500 * time.Millisecond

// A checker keeps the editor's diagnostics up to date. Calls of restart must not overlap.
type checker struct {
	workspace *workspace.Workspace
	log       *log.Logger
	publish   func(protocol.PublishDiagnosticsParams)

	// stop cancels the latest check, and ended is closed when that has ended.
	stop  context.CancelFunc
	ended chan struct{}

	// mu is held while a list is published, so that no old list can follow a new one.
	mu sync.Mutex
	// closed holds the documents whose diagnostics are yet to be cleared.
	closed sync.Map
}

// restart finds the problems of the open documents anew. If closed names a document, it
// clears the problems of that.
func (c *checker) restart(ctx context.Context, open document.Set, closed uri.URI) {
	if c.stop != nil {
		c.stop()
	}
	if closed != "" {
		c.closed.Store(closed, true)
	}
	ctx, c.stop = context.WithCancel(ctx)
	last := c.ended
	ended := make(chan struct{})
	c.ended = ended
	go func() {
		defer close(ended)
		if last != nil {
			select {
			case <-last:
			case <-time.After(patience):
			}
		}
		if err := safely(func() error { c.check(ctx, open); return nil }); err != nil {
			c.log.Print(err)
		}
	}()
}

func (c *checker) check(ctx context.Context, open document.Set) {
	c.unlessCancelled(ctx, func() {
		for closed := range c.closed.Range {
			c.closed.Delete(closed)
			c.publish(protocol.PublishDiagnosticsParams{URI: closed.(uri.URI), Diagnostics: []protocol.Diagnostic{}})
		}
	})
	c.workspace.Check(ctx, open, func(r workspace.Report) {
		list := assist.Diagnostics(r, open)
		c.unlessCancelled(ctx, func() {
			c.publish(protocol.PublishDiagnosticsParams{URI: r.Document.URI, Version: protocol.NewOptional(r.Document.Version), Diagnostics: list})
		})
	})
}

func (c *checker) unlessCancelled(ctx context.Context, publish func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() == nil {
		publish()
	}
}
