package review

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/runtime"
)

// drawArguments gives a step's unknown strings their known parts. An argument that held a
// secret before the change gets none, since it stays masked after it.
func drawArguments(sketches []runtime.Sketch, before, after, shadowed *value.Value) {
	heldSecrets := len(sketches) > 0 && before.HasHidden()
	for _, sketch := range sketches {
		switch {
		case len(sketch.Path) == 0:
		case shadowed.Step(sketch.Path[0]) != nil:
			draw(shadowed, sketch)
		case !heldSecrets || !before.Step(sketch.Path[0]).HasHidden():
			draw(after, sketch)
		}
	}
}

// drawOutput is [drawArguments] for an output.
func drawOutput(sketches *[]runtime.Sketch, before, after *value.Value) {
	if sketches == nil || before.HasHidden() {
		return
	}
	for _, sketch := range *sketches {
		draw(after, sketch)
	}
}

func draw(v *value.Value, sketch runtime.Sketch) {
	kind := value.TextSketch
	if sketch.JSON {
		kind = value.JSONSketch
	}
	v.Draw(cty.Path(sketch.Path), sketch.Parts, kind)
}
