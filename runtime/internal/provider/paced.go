package provider

import (
	"context"
	"path"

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
	if onlyWaits(c.provider.Decl.Library.Source, kind.Type) {
		kind.Verb = pace.Wait
	}
	return func(ctx context.Context, p libraries.Provider) (diags libraries.Diagnostics) {
		gate.Pass(kind, func() bool {
			diags = call(ctx, p)
			return !diags.Failed()
		})
		return diags
	}
}

// onlyWaits reports whether a type is known to load no service. Any other is found out by
// how long its calls last.
func onlyWaits(source, typ string) bool {
	return source == libraries.StdSource && typ == "std_wait_for" || path.Base(source) == "time" && typ == "time_sleep"
}
