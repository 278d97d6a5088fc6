package hcleval

import (
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/eval/sketch"
	"github.com/engine/engine/lang/ir"
)

// A sketchForm is a Source in the form that gives its sketch.
type sketchForm struct {
	once   sync.Once
	expr   hcl.Expression
	traits sketch.Traits
}

func (s *Source) sketchForm(fns *funcs.Table) *sketchForm {
	form := &s.sketched
	form.once.Do(func() {
		parsed, diags := s.Parse()
		if diags.HasErrors() {
			form.expr = hcl.StaticExpr(cty.DynamicVal, hcl.Range{})
			return
		}
		form.expr, form.traits = sketch.Rewrite(Native(parsed), fns, s.replace)
	})
	return form
}

// Traits tells why the sketch of the OpHCL expression e may differ from its value, if no
// argument's does.
func (ev *Evaluator) Traits(e *ir.Expr) sketch.Traits {
	code, err := ev.decode(e)
	switch {
	case err != nil:
		return 0
	case code.Blocks != nil:
		return ev.blockTraits(code.Blocks)
	}
	return ev.sourceTraits(code.Source)
}

func (ev *Evaluator) sourceTraits(s *Source) sketch.Traits {
	if s == nil || s.isReference() {
		return 0
	}
	return s.sketchForm(ev.fns).traits
}

// isReference spares the most common unknown, such as aws_vpc.main.id, a second parse.
func (s *Source) isReference() bool {
	expr, diags := s.compiled()
	if diags.HasErrors() {
		return false
	}
	_, diags = hcl.AbsTraversalForExpr(expr)
	return !diags.HasErrors()
}

func (ev *Evaluator) blockTraits(b *Blocks) (traits sketch.Traits) {
	for _, block := range b.Items {
		traits |= ev.sourceTraits(block.ForEach)
		for _, source := range block.Attributes {
			traits |= ev.sourceTraits(source)
		}
		for _, inner := range block.Blocks {
			traits |= ev.blockTraits(inner)
		}
	}
	return traits
}

// Sketch is [Evaluator.Eval] for the sketch of e, from the values of its arguments and their
// sketches. It returns false if it finds none.
func (ev *Evaluator) Sketch(e *ir.Expr, args, sketches []cty.Value) (cty.Value, bool) {
	code, err := ev.decode(e)
	if err != nil {
		return cty.NilVal, false
	}
	if code.Source == nil && code.Blocks == nil {
		v, err := ev.Eval(e, sketches)
		if err != nil {
			return cty.NilVal, false
		}
		return sketch.Converted(v), true
	}
	r := run{args: args, sketchWith: ev.fns}
	ctx := ev.context(&r.meter, code, args)
	for name, sketched := range nest(code.Names, sketches) {
		sketch.Bind(ctx, name, ctx.Variables[name], sketched)
	}
	var v cty.Value
	if code.Source != nil {
		v = r.copied(code.Source, ctx)
	} else {
		v = r.blocks(code.Blocks, ctx)
	}
	return v, r.meter.Err() == nil && len(r.problems) == 0
}

// copied is [run.value] for a source whose value is only copied into the result.
func (r *run) copied(s *Source, ctx *hcl.EvalContext) cty.Value {
	if r.sketchWith == nil {
		return r.value(s, ctx)
	}
	v, diags := s.sketchForm(r.sketchWith).expr.Value(ctx)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return v
}

// collection is [run.copied] for that of a dynamic block.
func (r *run) collection(s *Source, ctx *hcl.EvalContext) cty.Value {
	if r.sketchWith == nil {
		return r.value(s, ctx)
	}
	return sketch.Ordered(r.copied(s, ctx))
}

// bind returns a context below ctx with one more variable, whose value comes from [run.collection].
func (r *run) bind(ctx *hcl.EvalContext, name string, v cty.Value) *hcl.EvalContext {
	inner := ctx.NewChild()
	inner.Variables = map[string]cty.Value{name: v}
	if r.sketchWith != nil {
		sketch.Bind(inner, name, sketch.Real(v), v)
	}
	return inner
}
