package runtime

import (
	"context"
	"errors"
	"time"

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

// overdue returns an error if the timeout of s has ended ctx.
func overdue(ctx context.Context, s *site) error {
	var timeout timedOut
	if !errors.As(context.Cause(ctx), &timeout) {
		return nil
	}
	return s.errorf("timeout", "%v", timeout).WithHint("Whatever it reported is recorded. Raise lifecycle's timeout if it needs longer.")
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
