package hcleval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/eval/metered"
	"github.com/engine/engine/internal/limit"
	"github.com/engine/engine/typecheck"
)

// A run is one evaluation of a Code.
type run struct {
	args     []cty.Value
	problems diag.List
	meter    metered.Meter
	// size is that of all the blocks' arguments so far.
	size limit.Size
	// sketchWith is set if the run is for a sketch.
	sketchWith *funcs.Table
}

func (r *run) value(s *Source, ctx *hcl.EvalContext) cty.Value {
	expr, diags := s.compiled()
	if !diags.HasErrors() {
		var v cty.Value
		v, diags = expr.Value(ctx)
		if !diags.HasErrors() {
			return v
		}
	}
	r.report(s, diags)
	return cty.DynamicVal
}

// An expansion gathers the blocks of one type.
type expansion struct {
	items   []cty.Value
	labels  []string
	unknown bool
	marks   []cty.ValueMarks
}

func (r *run) blocks(b *Blocks, ctx *hcl.EvalContext) cty.Value {
	var x expansion
	for _, block := range b.Items {
		if block.ForEach == nil {
			r.block(&x, block, ctx, nil)
		} else {
			r.dynamic(&x, block, ctx)
		}
	}
	switch {
	case x.unknown:
		return cty.DynamicVal.WithMarks(x.marks...)
	case b.Attribute && len(x.items) == 0:
		return cty.NullVal(cty.DynamicPseudoType)
	case !b.Labelled:
		return cty.TupleVal(x.items)
	}
	byLabel := make(map[string]cty.Value, len(x.items))
	for i, label := range x.labels {
		if _, taken := byLabel[label]; taken {
			r.problems = append(r.problems, diag.Errorf(b.Items[0].Label.Pos, "hcl-expression", "two blocks have the label %q", label))
		}
		byLabel[label] = x.items[i]
	}
	return cty.ObjectVal(byLabel)
}

func (r *run) dynamic(x *expansion, b *Block, ctx *hcl.EvalContext) {
	over, marks := r.collection(b.ForEach, ctx).Unmark()
	switch {
	case over.IsNull() || !over.CanIterateElements() && over.Type() != cty.DynamicPseudoType:
		what := over.Type().FriendlyName()
		if over.IsNull() {
			what = "null"
		}
		r.problems = append(r.problems, diag.Errorf(b.ForEach.Pos, "hcl-expression", "for_each needs a collection, not %s", what).
			WithHint("Use [] for no blocks."))
	case !over.IsKnown():
		x.unknown = true
		x.marks = append(x.marks, marks)
	default:
		// A turn makes two objects: the iterator and the block.
		r.meter.Spend(over.LengthInt()*2*metered.ObjectSteps, hcl.Range{})
		for key, value := range over.Elements() {
			if r.meter.Err() != nil {
				return
			}
			iterator := cty.ObjectVal(map[string]cty.Value{"key": key.WithMarks(marks), "value": value.WithMarks(marks)})
			r.block(x, b, r.bind(ctx, b.Iterator, iterator), marks)
		}
	}
}

func (r *run) block(x *expansion, b *Block, ctx *hcl.EvalContext, marks cty.ValueMarks) {
	fields := make(map[string]cty.Value, len(b.Attributes)+len(b.Blocks))
	for name, source := range b.Attributes {
		fields[name] = r.copied(source, ctx)
		r.meter.Record(r.size.Add(fields[name]), hcl.Range{})
	}
	for name, blocks := range b.Blocks {
		fields[name] = r.blocks(blocks, ctx)
	}
	x.items = append(x.items, cty.ObjectVal(fields).WithMarks(marks))
	if b.Label != nil {
		r.label(x, b.Label, ctx)
	}
}

func (r *run) label(x *expansion, s *Source, ctx *hcl.EvalContext) {
	labels, err := convert.Convert(r.value(s, ctx), cty.Tuple([]cty.Type{cty.String}))
	secret := err == nil && typecheck.IsSecret(labels)
	if err == nil {
		labels, _ = labels.UnmarkDeep()
	}
	switch {
	case err == nil && !labels.IsWhollyKnown():
		x.unknown = true
	case err != nil || labels.IsNull() || secret || labels.Index(cty.Zero).IsNull():
		r.problems = append(r.problems, diag.Errorf(s.Pos, "hcl-expression", "labels must hold one string that is not sensitive"))
	default:
		x.labels = append(x.labels, labels.Index(cty.Zero).AsString())
	}
}
