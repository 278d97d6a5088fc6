package hcleval

import (
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval/metered"
	"github.com/engine/engine/internal/limit"
	"github.com/engine/engine/internal/quick"
)

// shortcut makes element, lookup, length, contains, index and slice take no longer on a large
// collection. cty walks all of every argument of a function, so one call for each of N
// instances on a collection of N, which is how modules are written, would be quadratic.
func shortcut(call *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	name := strings.TrimPrefix(call.Name, "core::")
	switch args := call.Args; {
	case call.ExpandFinal:
		gatherArguments(call)
	case name == "element" && len(args) == 2:
		list := &args[0]
		if splat, ok := hcl.UnwrapExpression(metered.Afresh(args[0])).(*hclsyntax.SplatExpr); ok {
			args[0] = metered.Afresh(args[0]) // the splat now depends on the index
			list = &splat.Source
		}
		*list = narrowed{*list, args[1], onlyElement}
	case name == "lookup" && len(args) >= 2:
		args[0] = narrowed{args[0], args[1], onlyKey}
	case name == "length" && len(args) == 1:
		return counted{call}
	case (name == "contains" || name == "index") && len(args) == 2:
		return searched{call, name == "index", new(quick.Recent[map[string]int])}
	case name == "slice" && len(args) == 3:
		return sliced{call, new(quick.Recent[[]cty.Value])}
	case name == "merge" && len(args) > 0:
		return merged{call}
	case name == "concat" && len(args) > 0:
		return concatenated{call}
	default:
		gatherArguments(call)
	}
	return call
}

// narrowed gives a collection without the parts that key does not select.
type narrowed struct {
	hclsyntax.Expression
	key    hclsyntax.Expression
	narrow func(collection, key cty.Value) cty.Value
}

func (n narrowed) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	whole, diags := n.Expression.Value(ctx)
	collection, marks := whole.Unmark()
	if diags.HasErrors() || !isLarge(collection) {
		return whole, diags
	}
	key, keyDiags := n.key.Value(ctx) // the call reports these itself
	key, _ = key.Unmark()
	if keyDiags.HasErrors() || !key.IsKnown() || key.IsNull() {
		return whole, diags
	}
	return n.narrow(collection, key).WithMarks(marks), diags
}

func hasElements(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

// isLarge reports whether the unmarked v is a collection that is worth a shortcut.
func isLarge(v cty.Value) bool {
	const worthwhile = 16
	return hasElements(v) && v.LengthInt() >= worthwhile
}

// onlyElement relies on element wrapping around: any index finds the one that is left.
func onlyElement(list, index cty.Value) cty.Value {
	if index.Type() != cty.Number || !list.Type().IsListType() && !list.Type().IsTupleType() {
		return list
	}
	i, accuracy := index.AsBigFloat().Int64()
	if accuracy != big.Exact || i < 0 {
		return list
	}
	return cty.TupleVal([]cty.Value{list.Index(cty.NumberIntVal(i % int64(list.LengthInt())))})
}

func onlyKey(from, key cty.Value) cty.Value {
	switch ty := from.Type(); {
	case key.Type() != cty.String:
	case ty.IsObjectType() && ty.HasAttribute(key.AsString()):
		return cty.ObjectVal(map[string]cty.Value{key.AsString(): from.GetAttr(key.AsString())})
	case ty.IsObjectType():
		return cty.EmptyObjectVal
	case ty.IsMapType() && from.HasIndex(key).True():
		return cty.MapVal(map[string]cty.Value{key.AsString(): from.Index(key)})
	case ty.IsMapType():
		return cty.MapValEmpty(ty.ElementType())
	}
	return from
}

// counted gives the length of a collection, and leaves other values to the function.
type counted struct{ *hclsyntax.FunctionCallExpr }

func (c counted) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	whole, diags := c.Args[0].Value(ctx)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	if v, marks := whole.Unmark(); hasElements(v) && !v.Type().IsSetType() {
		return cty.NumberIntVal(int64(v.LengthInt())).WithMarks(marks), diags
	}
	return callWith(*c.FunctionCallExpr, ctx, whole)
}

func argumentsOf(call *hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext) ([]cty.Value, hcl.Diagnostics) {
	args := make([]cty.Value, len(call.Args))
	var diags hcl.Diagnostics
	for i, expr := range call.Args {
		v, more := expr.Value(ctx)
		args[i] = v
		diags = append(diags, more...)
	}
	return args, diags
}

// callWith makes the call with arguments that are evaluated already.
func callWith(call hclsyntax.FunctionCallExpr, ctx *hcl.EvalContext, args ...cty.Value) (cty.Value, hcl.Diagnostics) {
	literals := make([]hclsyntax.Expression, len(args))
	for i, v := range args {
		literals[i] = metered.Read(&hclsyntax.LiteralValueExpr{Val: v, SrcRange: call.Args[i].Range()})
	}
	call.Args = literals
	return call.Value(ctx)
}

// concatenated joins plain tuples without the function's many passes over them. A
// list that keeps doubling then reaches the limit on elements in seconds.
type concatenated struct{ *hclsyntax.FunctionCallExpr }

func (c concatenated) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	args, diags := argumentsOf(c.FunctionCallExpr, ctx)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	if slices.ContainsFunc(args, func(v cty.Value) bool { return v.IsMarked() || !hasElements(v) || !v.Type().IsTupleType() }) {
		return callWith(*c.FunctionCallExpr, ctx, args...)
	}
	length := 0
	for _, v := range args {
		length += v.LengthInt()
	}
	if err := limit.Count(float64(length)); err != nil {
		metered.MeterOf(ctx).Record(err, c.Range())
		return cty.DynamicVal, diags
	}
	items := make([]cty.Value, 0, length)
	for _, v := range args {
		for _, item := range v.Elements() {
			items = append(items, item)
		}
	}
	return cty.TupleVal(items), diags
}
