package hcleval

import (
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/limit"
	"github.com/engine/engine/internal/quick"
)

// sliced is a call of slice. It keeps the elements of a list that is cut again and again, and
// leaves any other list, and every refusal, to the function.
type sliced struct {
	*hclsyntax.FunctionCallExpr
	elements *quick.Recent[[]cty.Value]
}

func (s sliced) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	args, diags := argumentsOf(s.FunctionCallExpr, ctx)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	list, marks := args[0].Unmark()
	start, hasStart := offset(args[1])
	end, hasEnd := offset(args[2])
	isSequence := list.Type().IsListType() || list.Type().IsTupleType()
	if !isSequence || !isLarge(list) || !hasStart || !hasEnd || start >= end {
		return callWith(*s.FunctionCallExpr, ctx, args...)
	}
	elements, _ := s.elements.Get([]cty.Value{list}, func() []cty.Value {
		if limit.CheckReadable(list) != nil {
			return nil
		}
		return list.AsValueSlice()
	})
	switch {
	case end > int64(len(elements)):
		return callWith(*s.FunctionCallExpr, ctx, args...)
	case list.Type().IsListType():
		return cty.ListVal(elements[start:end]).WithMarks(marks), diags
	}
	return cty.TupleVal(elements[start:end]).WithMarks(marks), diags
}

// offset reads a whole number that is known, unmarked and not negative.
func offset(v cty.Value) (_ int64, ok bool) {
	if v.IsMarked() || v.Type() != cty.Number || !v.IsKnown() || v.IsNull() {
		return 0, false
	}
	n, accuracy := v.AsBigFloat().Int64()
	return n, accuracy == big.Exact && n >= 0
}
