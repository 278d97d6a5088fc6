// Package sketches finds what a plan may show of its unknown strings.
package sketches

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval"
	"github.com/engine/engine/internal/eval/sketch"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/typecheck"
)

// Arguments are those of one instance, as they were planned.
type Arguments struct {
	Node   *ir.Node
	Frame  *ir.Frame
	Block  *typecheck.Block
	Config cty.Value
}

// OfStep returns the sketches of the arguments that step leaves unknown.
func OfStep(ev *eval.Evaluator, p *ir.Program, args Arguments, step *plan.Step) []plan.Sketch {
	var f *finder
	for _, arg := range args.Node.Args {
		planned := step.After
		if has(step.Shadowed, arg.Name) {
			planned = step.Shadowed
		}
		if !has(planned, arg.Name) || quick.Known(planned.GetAttr(arg.Name)) {
			continue
		}
		drawn, ok := ev.Sketch(arg.Value, args.Frame)
		if !ok {
			continue
		}
		// Decoding gives blocks and sets the shape that they have in the step.
		drawn, problems := args.Block.DecodeArg(arg.Name, drawn, args.Node.Has(ir.KeepsNulls))
		if len(problems) > 0 {
			continue
		}
		if f == nil {
			before := redact.WithoutMeasures(args.Block, step.Before)
			after := redact.WithoutMeasures(args.Block, step.After)
			f = &finder{secrets: slices.Concat(p.Masked, redact.Texts(args.Config), redact.Texts(before), redact.Texts(after))}
		}
		f.find(cty.GetAttrPath(arg.Name), planned.GetAttr(arg.Name), drawn)
	}
	if f == nil {
		return nil
	}
	return f.found
}

func has(object cty.Value, name string) bool {
	return object.Type().IsObjectType() && object.Type().HasAttribute(name) && !object.IsNull()
}

// OfOutput returns the sketches of what is unknown in the planned value of out.
func OfOutput(ev *eval.Evaluator, p *ir.Program, out *ir.Output, planned cty.Value) []plan.Sketch {
	if planned.IsMarked() || quick.Known(planned) {
		return nil
	}
	drawn, ok := ev.Sketch(out.Value, nil)
	if !ok {
		return nil
	}
	f := finder{secrets: slices.Concat(p.Masked, redact.Texts(planned))}
	f.find(nil, planned, drawn)
	return f.found
}

type finder struct {
	// secrets are the texts that no part may repeat, even without a mark.
	secrets []string
	found   []plan.Sketch
}

// find notes the strings that are unknown in planned and sketched in drawn. It stops at a mark
// on either, and at the objects in a set, to which no path leads.
func (f *finder) find(path cty.Path, planned, drawn cty.Value) {
	if planned.IsMarked() || drawn.IsMarked() || !drawn.IsKnown() || drawn.IsNull() || quick.Known(planned) {
		return
	}
	switch ty := planned.Type(); {
	case drawn.Type() == cty.String && !planned.IsKnown():
		f.note(path, drawn.AsString())
	case !planned.IsKnown() || !drawn.CanIterateElements():
	case ty.IsSetType():
		for _, element := range drawn.Elements() {
			f.find(path, cty.UnknownVal(cty.String), element)
		}
	case ty.IsObjectType():
		for name, field := range planned.Elements() {
			if has(drawn, name.AsString()) {
				f.find(path.GetAttr(name.AsString()), field, drawn.GetAttr(name.AsString()))
			}
		}
	case !drawn.Type().IsObjectType() && !drawn.Type().IsSetType():
		for key, element := range planned.Elements() {
			if drawn.HasIndex(key).RawEquals(cty.True) {
				f.find(path.Index(key), element, drawn.Index(key))
			}
		}
	}
}

func (f *finder) note(path cty.Path, drawn string) {
	parts := sketch.Parts(drawn)
	// A part is held to the same rule as an import ID, which is also put together from fields.
	repeatsSecret := func(part string) bool { return len(redact.InID(part, f.secrets)) > 0 }
	if parts != nil && !slices.ContainsFunc(parts, repeatsSecret) {
		f.found = append(f.found, plan.Sketch{Path: typecheck.Path(path), Parts: parts, JSON: sketch.IsJSON(drawn)})
	}
}
