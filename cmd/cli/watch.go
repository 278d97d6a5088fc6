package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/cmd/internal/render/watch"
	"github.com/engine/engine/internal/diag"
)

func uiFlag() cli.Flag {
	return &cli.BoolFlag{Name: "ui", Usage: "show the run live on a read-only page, whose URL is printed"}
}

// A livePage is the page of -ui. The zero value is that of a run without one.
type livePage struct {
	*watch.Board
	server *watch.Server
}

// watched makes an action that first opens the page, if -ui asks for it. The page is closed
// by [Main], which alone knows the last errors and the exit status.
func watched(a *app, action cli.ActionFunc) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if !cmd.Bool("ui") {
			return action(ctx, cmd)
		}
		board := watch.NewBoard()
		server, err := watch.Serve(board)
		if err != nil {
			return fmt.Errorf("-ui cannot serve its page: %w", err)
		}
		a.page = livePage{board, server}
		a.notef("%s", a.page.invitation())
		return action(ctx, cmd)
	}
}

func (p livePage) invitation() string { return "Watch this run at " + p.server.URL() }

// whileAsking shows on the page that ask waits for an answer. A long plan has pushed the
// URL off the screen by then, so it goes before the question once more.
func (p livePage) whileAsking(note func(format string, args ...any), ask func() (bool, error)) (bool, error) {
	if p.server == nil {
		return ask()
	}
	answered := p.Asking()
	note("\n%s", p.invitation())
	yes, err := ask()
	answered(!yes && err == nil)
	return yes, err
}

// report shows problems as the terminal does.
func (p livePage) report(project string, problems diag.List, sources map[string]string) {
	if p.server == nil {
		return
	}
	var message strings.Builder
	_ = render.Diagnostics(&message, problems, sources, render.Style{}) // A builder cannot fail.
	p.Report(project, message.String(), problems.Err() == nil)
}

// close leaves open pages with the outcome that belongs to the exit status.
func (p livePage) close(status exitStatus) {
	if p.server == nil {
		return
	}
	switch status {
	case 0:
		p.End(watch.Complete)
	case exitDeferred:
		p.End(watch.Deferred)
	case exitInterrupted:
		p.End(watch.Interrupted)
	default:
		p.End(watch.Failed)
	}
	p.server.Close()
}
