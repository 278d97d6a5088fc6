package redact

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/typecheck"
)

// WithoutMeasures returns an object without the numbers that are secret only because a
// provider worked them out from a secret, such as a file's size or a command's exit code.
// They are not to be searched for in text. A match there is chance, and masking it
// tells the number: "exit code (sensitive)" after "exit 7" says that the secret has 7 bytes.
//
// If the schema b is nil, any attribute that is a number may be a measure, and is left out.
func WithoutMeasures(b *typecheck.Block, object cty.Value) cty.Value {
	if object.Type() == cty.NilType || !object.Type().IsObjectType() {
		return object
	}
	if object.IsMarked() || !quick.Marked(object) {
		return object
	}
	return quick.MapElements(object, func(name, v cty.Value) cty.Value {
		if v.Type() == cty.Number && (b == nil || isMeasure(b.Attributes[name.AsString()])) {
			return cty.NullVal(cty.Number)
		}
		return v
	})
}

// isMeasure reports whether a is a number that no program can set, and that is no secret in itself.
func isMeasure(a *typecheck.Attribute) bool {
	return a != nil && a.Type == cty.Number && a.Computed && !a.Optional && !a.Shadowed && !a.Sensitive
}
