package hcleval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/limit"
)

// merged is a call of merge. Where the result is an object it copies the entries itself, since
// the function sorts and walks every part of its arguments several times.
type merged struct{ *hclsyntax.FunctionCallExpr }

func (m merged) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	args, diags := argumentsOf(m.FunctionCallExpr, ctx)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	if !mergesToObject(args) {
		return callWith(*m.FunctionCallExpr, ctx, args...)
	}
	entries := map[string]cty.Value{}
	marks := make([]cty.ValueMarks, len(args))
	for i, arg := range args {
		arg, marks[i] = arg.Unmark()
		for key, v := range arg.Elements() {
			entries[key.AsString()] = v
		}
	}
	return cty.ObjectVal(entries).WithMarks(marks...), diags
}

// mergesToObject reports whether args are known maps and objects within the limits. One must be
// an object, since maps alone may give a map.
func mergesToObject(args []cty.Value) bool {
	var total limit.Size
	for _, arg := range args {
		v, _ := arg.Unmark()
		isKeyed := v.Type().IsObjectType() || v.Type().IsMapType()
		if !isKeyed || !hasElements(v) || total.Read(v) != nil {
			return false
		}
	}
	return slices.ContainsFunc(args, func(v cty.Value) bool { return v.Type().IsObjectType() })
}
