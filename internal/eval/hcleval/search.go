package hcleval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/limit"
	"github.com/engine/engine/internal/quick"
)

// searched is a call of contains or index. It indexes a list of strings that it is asked
// about again and again, and leaves any other to the function.
type searched struct {
	*hclsyntax.FunctionCallExpr
	// wantsPosition is set for index.
	wantsPosition bool
	indexes       *quick.Recent[map[string]int]
}

func (s searched) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	args, diags := argumentsOf(s.FunctionCallExpr, ctx)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	list, listMarks := args[0].Unmark()
	wanted, wantedMarks := args[1].Unmark()
	if !isText(wanted) || !isLarge(list) {
		return callWith(*s.FunctionCallExpr, ctx, args...)
	}
	positions, _ := s.indexes.Get([]cty.Value{list}, func() map[string]int { return firstPositions(list) })
	position, found := positions[wanted.AsString()]
	switch {
	case positions != nil && !s.wantsPosition:
		return cty.BoolVal(found).WithMarks(listMarks, wantedMarks), diags
	case found && !list.Type().IsSetType():
		return cty.NumberIntVal(int64(position)).WithMarks(listMarks, wantedMarks), diags
	}
	return callWith(*s.FunctionCallExpr, ctx, args...)
}

func isText(v cty.Value) bool {
	return !v.IsMarked() && v.Type() == cty.String && v.IsKnown() && !v.IsNull()
}

// firstPositions returns nil unless list is a sequence of strings that are known and unmarked.
func firstPositions(list cty.Value) map[string]int {
	if list.Type().IsMapType() || list.Type().IsObjectType() || limit.CheckReadable(list) != nil {
		return nil
	}
	items := list.AsValueSlice()
	positions := make(map[string]int, len(items))
	for i, item := range items {
		if !isText(item) {
			return nil
		}
		if _, earlier := positions[item.AsString()]; !earlier {
			positions[item.AsString()] = i
		}
	}
	return positions
}
