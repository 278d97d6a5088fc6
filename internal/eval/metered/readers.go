package metered

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/limit"
	"github.com/engine/engine/internal/quick"
)

// Putting a value into a container shares it and costs nothing, so a few locals can
// make a value with billions of parts. The nodes in this file stand wherever HCL or cty
// would go through all of them.

// Read wraps an operand that is read in full: an argument of a function, or a side of ==.
func Read(expr hclsyntax.Expression) hclsyntax.Expression { return read{wrapper{expr}} }

type read struct{ wrapper }

func (r read) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return r.checked(ctx, func(_ *Meter, v cty.Value, _ hcl.Diagnostics) error { return limit.CheckReadable(v) })
}

// A branch is a result of a conditional, which compares the types of both and may copy
// one to convert it.
type branch struct {
	wrapper
	sizes quick.Recent[typeSize]
}

type typeSize struct {
	parts int
	err   error
}

// longBranch is the length from which looking up a size is quicker than measuring it.
const longBranch = 16

func (b *branch) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return b.checked(ctx, func(m *Meter, v cty.Value, _ hcl.Diagnostics) error {
		size := b.sizeOf(v)
		m.made.Elements += size.parts
		return size.err
	})
}

func (b *branch) sizeOf(v cty.Value) typeSize {
	measure := func() typeSize {
		var size limit.Size
		err := size.ReadType(v.Type())
		return typeSize{size.Elements, err}
	}
	if !v.Type().IsCollectionType() && length(v) >= longBranch {
		if size, ok := b.sizes.Get([]cty.Value{v}, measure); ok {
			return size
		}
	}
	return measure()
}
