package std

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/typecheck"
)

// probeTimeout keeps one request that hangs from using up the whole deadline.
const probeTimeout = 30 * time.Second

type waitInputs struct {
	Argv     []string      `engine:"argv,optional" doc:"A command that exits with 0 once the wait is over."`
	URL      string        `engine:"url,optional" doc:"An address that answers GET with 200 to 299 once the wait is over."`
	Interval time.Duration `engine:"interval" default:"1s" doc:"The pause between attempts."`
	Deadline time.Duration `engine:"deadline" default:"5m" doc:"How long to keep trying."`
	commandOptions
}

type waitOutputs struct {
	Attempts int `engine:"attempts" doc:"How many attempts it took."`
}

func (waitInputs) Constraints() []typecheck.Constraint {
	return []typecheck.Constraint{
		{Kind: typecheck.ExactlyOneOf, Names: []string{"argv", "url"}},
		{Kind: typecheck.ForbiddenWith, Names: []string{"url", "env", "dir"}},
	}
}

func (in waitInputs) Validate() error {
	switch {
	case in.Interval <= 0:
		return libraries.Invalid("interval", "it must be more than zero")
	case in.Deadline <= 0:
		return libraries.Invalid("deadline", "it must be more than zero")
	case in.Argv == nil:
		return checkURL(in.URL)
	}
	return errors.Join(checkArgv("argv", in.Argv), in.commandOptions.Validate())
}

func (p project) waitFor(ctx context.Context, _ noConfig, in waitInputs, log io.Writer) (waitOutputs, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, in.Deadline, fmt.Errorf("the deadline of %s passed", in.Deadline))
	defer cancel()
	var last error
	for attempt := 1; ; attempt++ {
		err := p.probe(ctx, in)
		if err == nil {
			return waitOutputs{attempt}, nil
		}
		// An attempt that the deadline cut short says less than the one before.
		if last == nil || ctx.Err() == nil && err.Error() != last.Error() {
			last = err
			fmt.Fprintf(log, "waiting: %v\n", err)
		}
		select {
		case <-ctx.Done():
			return waitOutputs{}, fmt.Errorf("%w; attempt %d: %v", context.Cause(ctx), attempt, last.Error())
		case <-time.After(in.Interval):
		}
	}
}

func (p project) probe(ctx context.Context, in waitInputs) error {
	if in.Argv != nil {
		code, err := p.run(ctx, command{commandOptions: in.commandOptions, argv: in.Argv})
		if err == nil && code != 0 {
			return exitError(code)
		}
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := sendHTTP(ctx, noConfig{}, sendHTTPInputs{readHTTPInputs: readHTTPInputs{URL: in.URL}, Method: http.MethodGet}, io.Discard)
	return err
}
