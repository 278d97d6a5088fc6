package hcleval

import (
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval/metered"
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
	whole := evaluate(s.Args[0], ctx)
	from := evaluate(s.Args[1], ctx)
	to := evaluate(s.Args[2], ctx)
	// The call goes on after an argument fails, and also reports an offset that is no number.
	inFull := func() (cty.Value, hcl.Diagnostics) {
		call := *s.FunctionCallExpr
		call.Args = []hclsyntax.Expression{metered.Read(whole), metered.Read(from), metered.Read(to)}
		return call.Value(ctx)
	}
	if len(whole.diags)+len(from.diags)+len(to.diags) > 0 {
		return inFull()
	}
	list, marks := whole.value.Unmark()
	start, hasStart := offset(from.value)
	end, hasEnd := offset(to.value)
	isSequence := list.Type().IsListType() || list.Type().IsTupleType()
	if !isSequence || !isLarge(list) || !hasStart || !hasEnd || start >= end {
		return inFull()
	}
	elements, _ := s.elements.Get([]cty.Value{list}, func() []cty.Value {
		if limit.CheckReadable(list) != nil {
			return nil
		}
		return list.AsValueSlice()
	})
	switch {
	case end > int64(len(elements)):
		return inFull()
	case list.Type().IsListType():
		return cty.ListVal(elements[start:end]).WithMarks(marks), nil
	}
	return cty.TupleVal(elements[start:end]).WithMarks(marks), nil
}

// offset reads a whole number that is known, unmarked and not negative.
func offset(v cty.Value) (_ int64, ok bool) {
	if v.IsMarked() || v.Type() != cty.Number || !v.IsKnown() || v.IsNull() {
		return 0, false
	}
	n, accuracy := v.AsBigFloat().Int64()
	return n, accuracy == big.Exact && n >= 0
}
