package metered

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/limit"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/typecheck"
)

// One tree is evaluated for every instance, and a loop's body for every turn. In
//
//	sort(keys(local.all))[count.index]
//
// the call of sort reads only local.all, which is the same value each time. So it is wrapped
// in a node that looks up its references first, and gives its last result if they are as they
// were. Nothing is evaluated earlier than it would have been, and no failure is kept.

// A Repeatability says when a function gives the same again for the same arguments.
type Repeatability uint8

// The later one of two holds for an expression that calls both.
const (
	Always Repeatability = iota
	// UnlessEphemeral is for a function that reads a file. Its first answer is kept for the run,
	// but not if the path is ephemeral.
	UnlessEphemeral
	Never
)

// RewriteReusing is [Rewrite] for an expression that is evaluated many times. repeatable
// tells about the function of that name.
func RewriteReusing(expr hclsyntax.Expression, replace Replacer, repeatable func(name string) Repeatability) hclsyntax.Expression {
	f := reuseFinder{repeatable: repeatable, found: map[hclsyntax.Expression]inputs{}}
	f.scan(expr, nil)
	r := rewriter{replace: replace, reusable: f.found}
	return r.rewrite(expr)
}

// Afresh returns a form of expr that reuses no result of its own. A [Replacer] that changes
// what a child computes must put this form in the child's place.
func Afresh(expr hclsyntax.Expression) hclsyntax.Expression {
	if r, ok := expr.(*reused); ok {
		return r.Expression
	}
	return expr
}

type reused struct {
	hclsyntax.Expression
	inputs  inputs
	results quick.Recent[outcome]
}

// An outcome is a result with what it cost. Each use pays that again, so that whether a
// limit is reached does not depend on which instance came first.
type outcome struct {
	reusable bool
	value    cty.Value
	steps    int
	made     limit.Size
}

func (r *reused) Value(ctx *hcl.EvalContext) (v cty.Value, diags hcl.Diagnostics) {
	m := MeterOf(ctx)
	operands, ok := r.operands(ctx)
	if !ok || m.err != nil {
		return r.Expression.Value(ctx)
	}
	evaluated := false
	kept, _ := r.results.Get(operands, func() outcome {
		before := *m
		v, diags = r.Expression.Value(ctx)
		evaluated = true
		made := limit.Size{Elements: m.made.Elements - before.made.Elements, Bytes: m.made.Bytes - before.made.Bytes}
		reusable := len(diags) == 0 && m.err == nil && (r.inputs.repeats == Always || !slices.ContainsFunc(operands, holdsEphemeral))
		return outcome{reusable: reusable, value: v, steps: m.steps - before.steps, made: made}
	})
	if evaluated {
		return v, diags
	}
	if !kept.reusable || m.steps+kept.steps > limit.Steps {
		return r.Expression.Value(ctx)
	}
	m.steps += kept.steps
	m.made.Elements += kept.made.Elements
	m.made.Bytes += kept.made.Bytes
	return kept.value, nil
}

func holdsEphemeral(v cty.Value) bool { return quick.HasMark(v, typecheck.Ephemeral) }

func (r *reused) operands(ctx *hcl.EvalContext) ([]cty.Value, bool) {
	values := make([]cty.Value, len(r.inputs.references))
	for i, reference := range r.inputs.references {
		v, diags := reference.TraverseAbs(ctx)
		if len(diags) > 0 {
			return nil, false
		}
		values[i] = v
	}
	return values, true
}

// A reuseFinder finds the nodes that are worth reusing, with the inputs of each.
type reuseFinder struct {
	repeatable func(name string) Repeatability
	found      map[hclsyntax.Expression]inputs
}

// inputs are what the result of a node depends on.
type inputs struct {
	references []hcl.Traversal
	// item is set if it reads the item of a splat around it.
	item bool
	// repeats says when equal references make an equal result. With a call of uuid they never do.
	repeats Repeatability
}

// mostReferences keeps the look-ups of deeply nested calls from costing more than they save.
const mostReferences = 32

func (in *inputs) add(more inputs) {
	in.references = append(in.references, more.references...)
	in.item = in.item || more.item
	in.repeats = max(in.repeats, more.repeats)
	if in.repeats == Never || len(in.references) > mostReferences {
		in.repeats = Never
		in.references = nil
	}
}

// scan returns the inputs of expr, which lies in loops that have the variables bound.
func (f *reuseFinder) scan(expr hclsyntax.Expression, bound []string) inputs {
	in := f.inputsOf(expr, bound)
	switch expr.(type) {
	case *hclsyntax.FunctionCallExpr, *hclsyntax.ForExpr, *hclsyntax.SplatExpr, *hclsyntax.ConditionalExpr:
		changesEachTurn := slices.ContainsFunc(in.references, rootedIn(bound))
		if in.repeats != Never && !in.item && !changesEachTurn {
			f.found[expr] = in
		}
	}
	return in
}

func (f *reuseFinder) inputsOf(expr hclsyntax.Expression, bound []string) (in inputs) {
	switch node := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return inputs{references: []hcl.Traversal{node.Traversal}}
	case *hclsyntax.AnonSymbolExpr:
		return inputs{item: true}
	case *hclsyntax.ForExpr:
		return f.inputsOfLoop(node, bound)
	case *hclsyntax.SplatExpr:
		in = f.scan(node.Each, bound)
		in.item = false
		in.add(f.scan(node.Source, bound))
		return in
	case *hclsyntax.ObjectConsKeyExpr:
		if !node.ForceNonLiteral && hcl.ExprAsKeyword(node.Wrapped) != "" {
			return inputs{} // a bare word is the key itself
		}
	case *hclsyntax.FunctionCallExpr:
		if strings.TrimPrefix(node.Name, "core::") == "convert" {
			return inputs{repeats: Never} // its second argument is a type, which is read as syntax
		}
		in.repeats = f.repeatable(node.Name)
	}
	for _, child := range children(expr) {
		in.add(f.scan(*child, bound))
	}
	return in
}

func (f *reuseFinder) inputsOfLoop(loop *hclsyntax.ForExpr, bound []string) (in inputs) {
	own := []string{loop.KeyVar, loop.ValVar}
	inBody := slices.Concat(bound, own)
	for _, part := range []hclsyntax.Expression{loop.KeyExpr, loop.ValExpr, loop.CondExpr} {
		if part != nil {
			in.add(f.scan(part, inBody))
		}
	}
	in.references = slices.DeleteFunc(in.references, rootedIn(own))
	in.add(f.scan(loop.CollExpr, bound))
	return in
}

func rootedIn(names []string) func(hcl.Traversal) bool {
	return func(reference hcl.Traversal) bool { return slices.Contains(names, reference.RootName()) }
}
