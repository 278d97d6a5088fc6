package review

import (
	"slices"

	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/runtime"
)

// Outputs describes the outputs that a plan changes.
func Outputs(p *runtime.PlanFile, showSensitive bool) []diff.Line {
	changed := slices.DeleteFunc(slices.Clone(p.Outputs), func(o runtime.OutputChange) bool { return o.Decision == runtime.NoOp })
	width := 0
	for _, o := range changed {
		width = max(width, text.Width(o.Name))
	}
	var lines []diff.Line
	for _, o := range changed {
		label := text.Pad(o.Name, width) + " = "
		before, after := OutputValues(o)
		drawOutput(o.Sketches, before, after)
		if o.Decision == runtime.Deferred || before == nil && after == nil {
			lines = append(lines, diff.Line{Op: diff.Change, Text: label + "(known after a later plan)"})
		} else {
			lines = append(lines, diff.Named(label, before, after, diff.Options{ShowSensitive: showSensitive})...)
		}
	}
	return lines
}

// OutputValues returns an output's value before and after, or nil where it has none.
func OutputValues(o runtime.OutputChange) (before, after *value.Value) {
	if o.Decision != runtime.Create {
		before = value.OfOutput(o.Before.Value)
	}
	if o.Decision != runtime.Destroy {
		after = value.OfOutput(o.After.Value)
	}
	value.Conceal(before, after)
	return before, after
}
