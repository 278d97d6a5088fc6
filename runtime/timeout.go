package runtime

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
)

// deadline returns the context for one piece of work on s.
func (r *run) deadline(s *site) (context.Context, context.CancelFunc) {
	if timeout := r.lifecycle(s).Timeout; timeout > 0 {
		return context.WithTimeoutCause(r.ctx, timeout, timedOut(timeout))
	}
	return r.ctx, func() {}
}

type timedOut time.Duration

func (t timedOut) Error() string { return "timed out after " + time.Duration(t).String() }

// overdue returns err, the outcome of work on s, unless the timeout has ended ctx.
// Then that is the error, and the provider's answer to being stopped is its detail.
func overdue(ctx context.Context, s *site, err error) error {
	var timeout timedOut
	if !errors.As(context.Cause(ctx), &timeout) {
		return err
	}
	late := s.errorf("timeout", "%v", timeout).WithHint("Whatever it reported is recorded. Raise lifecycle's timeout if it needs longer.")
	problems := diag.From(err)
	if len(problems) != 1 || problems[0].Address != late.Address {
		return errors.Join(late, err)
	}
	late.Detail, late.Cause = strings.TrimSpace(problems[0].Summary+"\n"+problems[0].Detail), err
	late.Hint = strings.TrimSpace(problems[0].Hint + " " + late.Hint)
	return late
}

// lifecycle returns the declared settings that govern s, which may be none.
func (r *run) lifecycle(s *site) ir.Lifecycle {
	if s.node != nil {
		return s.node.Lifecycle
	}
	if id := r.declared.sibling(s.Address); id != 0 {
		return r.program.Node(id).Lifecycle
	}
	return ir.Lifecycle{}
}
