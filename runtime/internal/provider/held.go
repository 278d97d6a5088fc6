package provider

import (
	"context"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/report"
)

// Held keeps the diagnostics of calls whose answers may never be used. It serves one goroutine
// at a time.
type Held struct {
	client *Client
	said   libraries.Diagnostics
}

// Hold returns a way to call c that logs no warning, not even one about its config.
func (c *Client) Hold() *Held { return &Held{client: c} }

// Client returns a client for the same instance whose diagnostics h keeps.
func (h *Held) Client() *Client {
	holding := *h.client
	holding.instance = holding.configured
	holding.held = &h.said
	return &holding
}

// Failed reports whether the provider has answered a call with an error.
func (h *Held) Failed() bool { return h.said.Failed() }

// Release logs the warnings and returns the errors, as if the calls had been made now
// about what at returns.
func (h *Held) Release(at func() report.Origin) error {
	if err := h.client.Start(); err != nil || len(h.said) == 0 {
		return err
	}
	return h.client.provider.pool.log.FromProvider(at(), h.said)
}

// keeping returns a call that also adds its diagnostics to kept.
func keeping(call Call, kept *libraries.Diagnostics) Call {
	return func(ctx context.Context, p libraries.Provider) libraries.Diagnostics {
		diags := call(ctx, p)
		*kept = append(*kept, diags...)
		return diags
	}
}
