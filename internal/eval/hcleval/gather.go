package hcleval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/limit"
	"github.com/engine/engine/internal/quick"
)

// A for expression gives a tuple or an object, and HCL takes quadratic time to make a list, a set
// or a map of one. The nodes in this file do that first, with [quick.Gather], wherever HCL would.

// An argument is given to its function as the collection that the parameter asks for.
type argument struct {
	hclsyntax.Expression
	function string
	position int
}

func gatherArguments(call *hclsyntax.FunctionCallExpr) {
	for i, arg := range call.Args {
		if isExpanded := call.ExpandFinal && i == len(call.Args)-1; !isExpanded {
			call.Args[i] = argument{arg, call.Name, i}
		}
	}
}

// UnwrapExpression lets a function read its argument as syntax.
func (a argument) UnwrapExpression() hcl.Expression { return a.Expression }

func (a argument) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := a.Expression.Value(ctx)
	if plain, _ := v.Unmark(); !isLarge(plain) {
		return v, diags
	}
	// The call refuses what is too large to read, but only after this node.
	if want := a.wanted(ctx); want.IsCollectionType() && limit.CheckReadable(v) == nil {
		if gathered, ok := quick.Gather(v, want); ok {
			return gathered, diags
		}
	}
	return v, diags
}

// wanted returns the type of the parameter. A call that has none for it fails by itself.
func (a argument) wanted(ctx *hcl.EvalContext) cty.Type {
	for ; ctx != nil; ctx = ctx.Parent() {
		f, found := ctx.Functions[a.function]
		if !found {
			continue
		}
		if params := f.Params(); a.position < len(params) {
			return params[a.position].Type
		}
		if rest := f.VarParam(); rest != nil {
			return rest.Type
		}
		break
	}
	return cty.DynamicPseudoType
}

// choose evaluates a conditional whose results are evaluated already. In
// `enabled ? [for ...] : []` both become lists.
func choose(node hclsyntax.ConditionalExpr, yes, no evaluated, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	node.TrueResult = &yes
	node.FalseResult = &no
	if common, ok := commonCollection(yes.value, no.value); ok {
		condition := evaluate(node.Condition, ctx)
		node.Condition = condition
		// Of two collections HCL would tell the possible lengths, which it does not of two tuples.
		if condition.value.IsKnown() {
			yes.value = asCollection(yes.value, common)
			no.value = asCollection(no.value, common)
		}
	}
	return node.Value(ctx)
}

// commonCollection returns the list or map that a conditional makes of a and b, if the longer is
// large and no element of either has to change. Results of one length keep their shape.
func commonCollection(a, b cty.Value) (_ cty.Type, ok bool) {
	long, _ := a.Unmark()
	short, _ := b.Unmark()
	if !hasElements(long) || !hasElements(short) || long.LengthInt() == short.LengthInt() {
		return cty.NilType, false
	}
	if long.LengthInt() < short.LengthInt() {
		long, short = short, long
	}
	if !isLarge(long) {
		return cty.NilType, false
	}
	elem, ok := quick.ElementType(long.Type())
	if !ok {
		return cty.NilType, false
	}
	common, empty := cty.List(elem), cty.EmptyTuple
	if long.Type().IsObjectType() {
		common, empty = cty.Map(elem), cty.EmptyObject
	}
	_, gathers := quick.Gather(short, common)
	return common, gathers || short.Type().Equals(empty) || short.Type().Equals(common)
}

// asCollection converts one of the values for which commonCollection has given ty.
func asCollection(v cty.Value, ty cty.Type) cty.Value {
	if converted, err := quick.Convert(v, ty); err == nil {
		return converted
	}
	return v
}

// An evaluated node gives again what it gave.
type evaluated struct {
	hclsyntax.Expression
	value cty.Value
	diags hcl.Diagnostics
}

func evaluate(expr hclsyntax.Expression, ctx *hcl.EvalContext) *evaluated {
	v, diags := expr.Value(ctx)
	return &evaluated{expr, v, diags}
}

func (e *evaluated) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return e.value, e.diags }
