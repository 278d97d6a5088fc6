package metered

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/limit"
)

// A Replacer may change a node, or give another to evaluate in its place. The
// node's children are rewritten already.
type Replacer func(hclsyntax.Expression) hclsyntax.Expression

// Rewrite changes expr into a form that is only for evaluating. The replacer may be nil.
func Rewrite(expr hclsyntax.Expression, replace Replacer) hclsyntax.Expression {
	r := rewriter{replace: replace}
	return r.rewrite(expr)
}

type rewriter struct {
	replace Replacer
	// reusable holds the nodes whose results may be reused, each with its inputs.
	reusable map[hclsyntax.Expression]inputs
	// nodes counts the nodes seen since the innermost loop began, less its own inner loops.
	nodes int
	// bound lists the variables of the loops around the node.
	bound []string
	// optional is set inside a try within the innermost loop, which may skip the node.
	optional bool
}

func (r *rewriter) rewrite(expr hclsyntax.Expression) hclsyntax.Expression {
	wrapped := r.wrap(expr)
	if len(r.reusable) == 0 {
		return wrapped
	}
	if in, ok := r.reusable[expr]; ok {
		return &reused{Expression: wrapped, inputs: in}
	}
	return wrapped
}

func (r *rewriter) wrap(expr hclsyntax.Expression) hclsyntax.Expression {
	r.nodes++
	if node, ok := expr.(*hclsyntax.ForExpr); ok {
		return r.loop(node)
	}
	wasOptional := r.optional
	if node, ok := expr.(*hclsyntax.FunctionCallExpr); ok && strings.TrimPrefix(node.Name, "core::") == "try" {
		r.optional = true
	}
	r.rewriteAll(children(expr)...)
	r.optional = wasOptional
	replaced := expr
	if r.replace != nil {
		replaced = r.replace(expr)
	}
	switch node := expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		// A node that stands in for the call checks the arguments that it reads.
		if replaced == expr {
			for i, arg := range node.Args {
				node.Args[i] = Read(arg)
			}
		}
		return call{wrapper{replaced}}
	case *hclsyntax.TupleConsExpr, *hclsyntax.SplatExpr:
		return built{wrapper{replaced}, 0}
	case *hclsyntax.ObjectConsExpr:
		return built{wrapper{replaced}, ObjectSteps}
	case *hclsyntax.ConditionalExpr:
		node.TrueResult = &branch{wrapper: wrapper{node.TrueResult}}
		node.FalseResult = &branch{wrapper: wrapper{node.FalseResult}}
	case *hclsyntax.BinaryOpExpr:
		if node.Op == hclsyntax.OpEqual || node.Op == hclsyntax.OpNotEqual {
			node.LHS = Read(node.LHS)
			node.RHS = Read(node.RHS)
		}
		if node.Op.Type == cty.Number {
			return number{wrapper{replaced}}
		}
	case *hclsyntax.LiteralValueExpr:
		if err := limit.CheckParsed(node.Val); err != nil {
			return refused{wrapper{replaced}, err}
		}
	case *hclsyntax.TemplateJoinExpr:
		node.Tuple = joined{wrapper{node.Tuple}}
	case *hclsyntax.TemplateExpr:
		if len(node.Parts) > 1 {
			return template{node}
		}
	}
	return replaced
}

func (r *rewriter) loop(node *hclsyntax.ForExpr) hclsyntax.Expression {
	varies := r.optional || slices.ContainsFunc(node.CollExpr.Variables(), func(ref hcl.Traversal) bool {
		return slices.Contains(r.bound, ref.RootName())
	})
	r.rewriteAll(&node.CollExpr)
	body := rewriter{replace: r.replace, reusable: r.reusable, bound: append(slices.Clip(r.bound), node.KeyVar, node.ValVar)}
	body.rewriteAll(&node.KeyExpr, &node.ValExpr, &node.CondExpr)
	if inner, ok := Afresh(node.ValExpr).(loop); ok {
		inner.yielded = true
		node.ValExpr = inner
	}
	return loop{ForExpr: node, steps: body.nodes, varies: varies}
}

func (r *rewriter) rewriteAll(exprs ...*hclsyntax.Expression) {
	for _, expr := range exprs {
		if *expr != nil {
			*expr = r.rewrite(*expr)
		}
	}
}

// children returns pointers to the children of any node but a loop.
func children(expr hclsyntax.Expression) []*hclsyntax.Expression {
	type pointers = []*hclsyntax.Expression
	var all pointers
	var list []hclsyntax.Expression
	switch node := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		all = pointers{&node.Expression}
	case *hclsyntax.RelativeTraversalExpr:
		all = pointers{&node.Source}
	case *hclsyntax.ConditionalExpr:
		all = pointers{&node.Condition, &node.TrueResult, &node.FalseResult}
	case *hclsyntax.IndexExpr:
		all = pointers{&node.Collection, &node.Key}
	case *hclsyntax.SplatExpr:
		all = pointers{&node.Source, &node.Each}
	case *hclsyntax.BinaryOpExpr:
		all = pointers{&node.LHS, &node.RHS}
	case *hclsyntax.UnaryOpExpr:
		all = pointers{&node.Val}
	case *hclsyntax.ObjectConsKeyExpr:
		all = pointers{&node.Wrapped}
	case *hclsyntax.TemplateJoinExpr:
		all = pointers{&node.Tuple}
	case *hclsyntax.TemplateWrapExpr:
		all = pointers{&node.Wrapped}
	case *hclsyntax.ObjectConsExpr:
		for i := range node.Items {
			all = append(all, &node.Items[i].KeyExpr, &node.Items[i].ValueExpr)
		}
	case *hclsyntax.FunctionCallExpr:
		list = node.Args
	case *hclsyntax.TupleConsExpr:
		list = node.Exprs
	case *hclsyntax.TemplateExpr:
		list = node.Parts
	}
	for i := range list {
		all = append(all, &list[i])
	}
	return all
}
