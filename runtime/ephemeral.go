package runtime

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/typecheck"
)

// leases holds the ephemerals that a run has opened.
type leases struct {
	mu      sync.Mutex
	closers []func()
}

// open opens an ephemeral, and keeps it open until the run is over.
func (r *run) open(s *site, c *conn, config cty.Value) (v cty.Value, err error) {
	if err = r.validate(s, c, config); err != nil {
		return cty.NilVal, err
	}
	var lease libraries.Lease
	err = c.call(s, func(p libraries.Provider) (diags libraries.Diagnostics) {
		v, lease, diags = p.OpenEphemeral(r.ctx, s.typ, plain(config))
		return diags
	})
	if err != nil {
		return cty.NilVal, err
	}
	over, closed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(closed)
		r.hold(s, c, lease, over)
	}()
	r.leases.mu.Lock()
	r.leases.closers = append(r.leases.closers, func() { close(over); <-closed })
	r.leases.mu.Unlock()

	if v, err = r.complete(s, v, config); err != nil {
		return cty.NilVal, err
	}
	// Only what the provider made is secret text; arguments such as a length are not.
	for name, a := range s.schema.Block.Attributes {
		if a.Computed && !a.Optional {
			r.secrets.note(v.GetAttr(name).Mark(typecheck.Ephemeral))
		}
	}
	return v.Mark(typecheck.Ephemeral), nil
}

// hold renews a lease until over, and then closes it.
func (r *run) hold(s *site, c *conn, lease libraries.Lease, over <-chan struct{}) {
	ctx := context.WithoutCancel(r.ctx)
	try := func(what string, call providerCall) bool {
		problems := diag.From(c.call(s, call))
		for _, d := range problems {
			d.Summary = "cannot " + what + " it: " + d.Summary
			r.warn(d)
		}
		return problems == nil
	}
	for {
		var due <-chan time.Time
		if !lease.RenewAt.IsZero() {
			// Early enough to arrive in time, and never in a tight loop.
			due = time.After(max(time.Until(lease.RenewAt)*9/10, 10*time.Millisecond))
		}
		select {
		case <-over:
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			try("close", func(p libraries.Provider) libraries.Diagnostics { return p.CloseEphemeral(ctx, s.typ, lease) })
			return
		case <-due:
		}
		var renewed libraries.Lease
		ok := try("renew", func(p libraries.Provider) (diags libraries.Diagnostics) {
			renewed, diags = p.RenewEphemeral(ctx, s.typ, lease)
			return diags
		})
		if lease.RenewAt = (time.Time{}); ok {
			lease = renewed
		}
	}
}

// closeAll closes the latest first, since it may have been opened with an earlier one.
func (l *leases) closeAll() {
	l.mu.Lock()
	closers := l.closers
	l.closers = nil
	l.mu.Unlock()
	for _, closeLease := range slices.Backward(closers) {
		closeLease()
	}
}
