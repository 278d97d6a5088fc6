package sketch

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/eval/metered"
)

// A context binds each variable twice: to its real value, and under this prefix, which no
// expression can spell, to its sketch.
const prefix = "~"

// Bind gives a variable of ctx its real value and its sketch.
func Bind(ctx *hcl.EvalContext, name string, real, sketched cty.Value) {
	ctx.Variables[name] = real
	ctx.Variables[prefix+name] = sketched
}

// Real returns the value of which v is the sketch.
func Real(v cty.Value) cty.Value { return forget(v, cty.String.Equals) }

// Traits say why the sketch of an expression may differ from its value.
type Traits uint8

// The members of [Traits].
const (
	// Writes is set if it puts a string together.
	Writes Traits = 1 << iota
	// Iterates is set if it may go through a set. HCL does so even while some elements are
	// unknown, in an order that need not be the final one.
	Iterates
)

// Rewrite changes expr into a form that gives its sketch, in a context made with [Bind]. Like
// [metered.Rewrite] it takes a replacer, and the result keeps to the limits. Without fns, the
// templates that expr renders are not sketched.
//
// In "${a}-${upper(b)}", a becomes a reference to its sketch, b stays as it is, and each of the
// two parts becomes a gap if it turns out unknown.
func Rewrite(expr hclsyntax.Expression, fns *funcs.Table, replace metered.Replacer) (hclsyntax.Expression, Traits) {
	r := rewriter{fns: fns, hooks: map[hclsyntax.Expression]hook{}}
	r.guardLoops(expr)
	r.copied(&expr)
	return metered.Rewrite(expr, func(node hclsyntax.Expression) hclsyntax.Expression {
		if h, ok := r.hooks[node]; ok {
			return hooked{node, h}
		}
		if replace != nil {
			return replace(node)
		}
		return node
	}), r.traits
}

// A hook evaluates a node in its own way.
type hook func(node hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics)

type hooked struct {
	hclsyntax.Expression
	hook hook
}

func (h hooked) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return h.hook(h.Expression, ctx)
}

// then returns a hook that passes a node's value through f.
func then(f func(cty.Value) cty.Value) hook {
	return func(node hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		v, diags := node.Value(ctx)
		return f(v), diags
	}
}

type rewriter struct {
	fns    *funcs.Table
	hooks  map[hclsyntax.Expression]hook
	traits Traits
}

// wrap puts expr in parentheses that have a hook, since metering looks only into HCL's own nodes.
func (r *rewriter) wrap(expr *hclsyntax.Expression, h hook) {
	*expr = &hclsyntax.ParenthesesExpr{Expression: *expr, SrcRange: (*expr).Range()}
	r.hooks[*expr] = h
}

// copied rewrites an expression whose value is only copied, all the way to the result.
func (r *rewriter) copied(expr *hclsyntax.Expression) {
	switch node := (*expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		root := hcl.TraverseRoot{Name: prefix + node.Traversal.RootName(), SrcRange: node.SrcRange}
		node.Traversal = slices.Concat(hcl.Traversal{root}, node.Traversal[1:])
	case *hclsyntax.ParenthesesExpr:
		r.copied(&node.Expression)
	case *hclsyntax.RelativeTraversalExpr:
		r.copied(&node.Source)
	case *hclsyntax.IndexExpr:
		r.copied(&node.Collection)
	case *hclsyntax.TemplateWrapExpr:
		r.copied(&node.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		r.copied(&node.Tuple)
	case *hclsyntax.TupleConsExpr:
		for i := range node.Exprs {
			r.copied(&node.Exprs[i])
		}
	case *hclsyntax.ObjectConsExpr:
		for i := range node.Items {
			r.copied(&node.Items[i].ValueExpr)
		}
	case *hclsyntax.ConditionalExpr:
		r.copied(&node.TrueResult)
		r.copied(&node.FalseResult)
		r.wrap(expr, then(Converted))
	case *hclsyntax.SplatExpr:
		r.copied(&node.Source)
	case *hclsyntax.ForExpr:
		r.loop(node)
	case *hclsyntax.TemplateExpr:
		if !node.IsStringLiteral() {
			r.template(node)
			r.wrap(expr, then(bounded))
		}
	case *hclsyntax.FunctionCallExpr:
		r.call(expr, node)
	}
}

// guardLoops keeps every loop and splat, copied or not, from going through a set whose order may change.
func (r *rewriter) guardLoops(expr hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.ForExpr:
			r.wrap(&node.CollExpr, then(Ordered))
			r.traits |= Iterates
		case *hclsyntax.SplatExpr:
			r.wrap(&node.Source, then(Ordered))
			r.traits |= Iterates
		}
		return nil
	})
}

func (r *rewriter) template(node *hclsyntax.TemplateExpr) {
	r.traits |= Writes
	for i := range node.Parts {
		r.copied(&node.Parts[i])
		r.wrap(&node.Parts[i], then(filled))
	}
}

// loop goes through the sketch of the collection, and so has to find the real value of each element.
func (r *rewriter) loop(node *hclsyntax.ForExpr) {
	r.copied(&node.CollExpr)
	r.copied(&node.ValExpr)
	rebind := func(body hclsyntax.Expression, turn *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		inner := turn.NewChild()
		inner.Variables = make(map[string]cty.Value, 2*len(turn.Variables))
		for name, v := range turn.Variables {
			Bind(inner, name, Real(v), v)
		}
		return body.Value(inner)
	}
	for _, body := range []*hclsyntax.Expression{&node.KeyExpr, &node.ValExpr, &node.CondExpr} {
		if *body != nil {
			r.wrap(body, rebind)
		}
	}
}

func (r *rewriter) call(expr *hclsyntax.Expression, node *hclsyntax.FunctionCallExpr) {
	f, ok := Lookup(strings.TrimPrefix(node.Name, "core::"))
	if !ok || node.ExpandFinal && (f.Writes || !f.Spreads()) || f.renders() && r.fns == nil {
		return
	}
	for i := range node.Args {
		if f.Copies(i) {
			r.copied(&node.Args[i])
		}
	}
	if !f.Writes {
		r.wrap(expr, then(Converted))
		return
	}
	r.traits |= Writes
	*expr = &hclsyntax.TupleConsExpr{Exprs: node.Args, SrcRange: node.Range()}
	fns := r.fns
	r.wrap(expr, func(arguments hclsyntax.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		args, diags := arguments.Value(ctx)
		if diags.HasErrors() || !args.IsKnown() {
			return cty.DynamicVal, diags
		}
		return f.Write(fns, args.AsValueSlice(), callerOf(node.Name, ctx)), nil
	})
}

func callerOf(name string, ctx *hcl.EvalContext) Caller {
	return func(args []cty.Value) (cty.Value, bool) {
		call := hclsyntax.FunctionCallExpr{Name: name}
		for _, arg := range args {
			call.Args = append(call.Args, &hclsyntax.LiteralValueExpr{Val: arg})
		}
		v, diags := call.Value(ctx)
		return v, !diags.HasErrors()
	}
}

// render sketches a call of templatefile or templatestring.
func render(fns *funcs.Table, function string, args []cty.Value) (cty.Value, bool) {
	source, known := text(args[0])
	if !known || len(args) != 2 || !hasElements(args[1]) || !args[1].Type().IsObjectType() && !args[1].Type().IsMapType() {
		return cty.NilVal, false
	}
	template, err := fns.Template(function, source)
	if err != nil {
		return cty.NilVal, false
	}
	var meter metered.Meter
	ctx := meter.Context(fns.All())
	ctx.Variables = map[string]cty.Value{}
	for name, v := range args[1].AsValueMap() {
		if hclsyntax.ValidIdentifier(name) {
			Bind(ctx, name, Real(v), v)
		}
	}
	template, _ = Rewrite(template, nil, nil)
	v, diags := template.Value(ctx)
	return v, !diags.HasErrors() && meter.Err() == nil
}
