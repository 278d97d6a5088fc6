package hcleval

import (
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
)

// A choice is a conditional. HCL finds a type for both results and converts one to it, so in
//
//	(each.value.public ? local.public : local.private)[each.key]
//
// every instance would read both collections. The three operands are evaluated each time, and
// what HCL made of them is given again while they are the same.
type choice struct {
	*hclsyntax.ConditionalExpr
	byResults *quick.Recent[*alternatives]
}

// alternatives are what a conditional made of one pair of results.
type alternatives struct {
	// agree is set once the pair is known to have a common type. HCL does not evaluate the
	// condition of a pair that has none.
	agree atomic.Bool
	// byCondition holds nil for a failure.
	byCondition quick.Recent[*cty.Value]
}

func (c choice) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	node := *c.ConditionalExpr
	yes := *evaluate(node.TrueResult, ctx)
	no := *evaluate(node.FalseResult, ctx)
	pair := c.alternativesOf(yes, no)
	if pair == nil {
		return choose(node, yes, no, ctx)
	}
	if !pair.agree.Load() {
		v, diags := choose(node, yes, no, ctx)
		if len(diags) == 0 {
			pair.agree.Store(true)
		}
		return v, diags
	}
	condition := evaluate(node.Condition, ctx)
	node.Condition = condition
	if len(condition.diags) > 0 {
		return choose(node, yes, no, ctx)
	}
	kept, _ := pair.byCondition.Get([]cty.Value{condition.value}, func() *cty.Value {
		if chosen, problems := choose(node, yes, no, ctx); len(problems) == 0 {
			return &chosen
		}
		return nil
	})
	if kept == nil {
		return choose(node, yes, no, ctx)
	}
	return *kept, nil
}

// alternativesOf returns nil unless the pair is worth remembering and was met before.
func (c choice) alternativesOf(yes, no evaluated) *alternatives {
	a, _ := yes.value.Unmark()
	b, _ := no.value.Unmark()
	if len(yes.diags) > 0 || len(no.diags) > 0 || !isLarge(a) && !isLarge(b) {
		return nil
	}
	results := []cty.Value{sharedIfEmpty(yes.value), sharedIfEmpty(no.value)}
	pair, _ := c.byResults.Get(results, func() *alternatives { return new(alternatives) })
	return pair
}

// sharedIfEmpty makes every [] one value, and every {}, since HCL builds them anew each time.
func sharedIfEmpty(v cty.Value) cty.Value {
	switch {
	case v.RawEquals(cty.EmptyTupleVal):
		return cty.EmptyTupleVal
	case v.RawEquals(cty.EmptyObjectVal):
		return cty.EmptyObjectVal
	}
	return v
}
