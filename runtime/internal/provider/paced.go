package provider

import (
	"context"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/pace"
)

// Paced returns call as one that reaches the service behind the provider, and so is timed
// and bounded by automatic parallelism.
func (c *Client) Paced(kind pace.Kind, call Call) Call {
	gate := c.provider.gate
	if gate == nil {
		return call
	}
	return func(ctx context.Context, p libraries.Provider) (diags libraries.Diagnostics) {
		gate.Pass(kind, func() bool {
			diags = call(ctx, p)
			return !diags.Failed()
		})
		return diags
	}
}
