// Package cli is the engine's command line. Call [Main] from your own main to
// build an engine that holds your libraries.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/engine/engine/cmd/internal/render/tfcli"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime"
)

// An exitStatus is an error that has been explained already.
type exitStatus int

const (
	exitFailed      exitStatus = 1
	exitChanges     exitStatus = 2
	exitDeferred    exitStatus = 3
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command in os.Args, and exits. A script reaches each of libs as
// provider("builtin/NAME").
func Main(libs ...libraries.Library) {
	tuneGC()
	ctx, stop := watchSignals()
	a := &app{libraries: libs, stop: stop, stdout: &output{file: os.Stdout}, stderr: os.Stderr, ask: confirm, said: new(transcript)}
	a.peer = tfcli.ToolAt(os.Args[0])
	status := a.finish(ctx, a.root().Run(ctx, withRefreshValue(os.Args)))
	a.page.close(status)
	if a.peer != "" && status > exitChanges {
		status = exitFailed // Terraform has no other status for work that is not done
	}
	os.Exit(int(cmp.Or(a.peerStatus, status)))
}

// finish reports err, and chooses the exit status.
func (a *app) finish(ctx context.Context, err error) exitStatus {
	if lost := a.stdout.err; lost != nil {
		if errors.Is(err, lost) {
			err = nil
		}
		if !errors.Is(lost, syscall.EPIPE) { // a reader such as head may have seen enough
			a.report(diag.From(fmt.Errorf("the output is incomplete: %w", lost)))
			if err == nil {
				return exitFailed
			}
		}
	}
	status, explained := errors.AsType[exitStatus](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && (!explained || status == exitFailed):
		if !explained {
			a.report(withoutInterrupt(diag.From(err)))
		}
		a.notef("Interrupted.")
		return exitInterrupted
	case explained:
		return status
	}
	a.report(diag.From(err))
	return exitFailed
}

// withoutInterrupt drops the problems that only say the run was interrupted.
func withoutInterrupt(all diag.List) (rest diag.List) {
	for _, d := range all {
		// An error that wraps the cancellation says what was cut short, so it stays.
		bare := errors.Is(d, runtime.ErrInterrupted) || d.Cause == context.Canceled //nolint:errorlint // see above
		if !bare || d.Address != "" {
			rest = append(rest, d)
		}
	}
	return rest
}

// watchSignals cancels the context at the first interrupt and closes the channel
// at the second. A third ends the process.
func watchSignals() (context.Context, <-chan struct{}) {
	// Unhandled, a closed pipe would kill an apply between a change and its record.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 3)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, drain := context.WithCancel(context.Background())
	stop := make(chan struct{})
	go func() {
		<-signals
		drain()
		for <-signals == syscall.SIGHUP { // a closing terminal sends several
		}
		close(stop)
		<-signals
		os.Exit(int(exitInterrupted))
	}()
	return ctx, stop
}
