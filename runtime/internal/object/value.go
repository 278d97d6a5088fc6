package object

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/marks"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// Null is the value of an instance that has no object.
func (in *Instance) Null() cty.Value { return cty.NullVal(in.Schema.Block.Type()) }

// Unknown is the value of an instance about which nothing is known but its schema.
func (in *Instance) Unknown() cty.Value {
	if in.Schema == nil {
		return cty.DynamicVal
	}
	fields := map[string]cty.Value{}
	for name, ty := range in.Schema.Block.Type().AttributeTypes() {
		fields[name] = cty.UnknownVal(ty)
	}
	v := in.Schema.Block.MarkSensitive(cty.ObjectVal(fields))
	if in.Address().Kind == stateref.Ephemeral {
		v = v.Mark(typecheck.Ephemeral)
	}
	return v
}

// MarkPlanned marks what a change with config makes of before, and notes its secrets.
func (in *Instance) MarkPlanned(v, config, before cty.Value) cty.Value {
	v = marks.Planned(in.Schema.Block, in.Node.Lifecycle, v, config, before)
	in.NoteSecrets(v)
	return v
}

// MarkStored marks v as the stored object o is marked, and notes its secrets.
func (in *Instance) MarkStored(v cty.Value, o *state.Object) cty.Value {
	v = marks.Stored(in.Schema.Block, in.Address().Kind, v, o)
	in.NoteSecrets(v)
	return v
}

// NoteSecrets keeps the secrets in a marked value of the instance out of the run's messages.
func (in *Instance) NoteSecrets(v cty.Value) {
	if v.Type() != cty.NilType {
		in.secrets().Note(in.WithoutMeasures(v))
	}
}

// WithoutMeasures is [redact.WithoutMeasures] for a value of the instance.
func (in *Instance) WithoutMeasures(v cty.Value) cty.Value {
	if in.Schema == nil {
		return v
	}
	return redact.WithoutMeasures(in.Schema.Block, v)
}

// conform checks the type of a provider's answer, and gives its blocks their proper shape.
func (in *Instance) conform(v cty.Value) (cty.Value, error) {
	if v.Type() == cty.NilType || v.IsNull() {
		return in.Null(), nil
	}
	if ty := in.Schema.Block.Type(); !v.IsKnown() || !v.Type().Equals(ty) && len(v.Type().TestConformance(ty)) > 0 {
		return in.Null(), in.Misbehaved("returned an invalid object", &objchange.Violation{Text: "does not fit the schema"})
	}
	return in.finder.types.share(in.Schema, objchange.Normalize(in.Schema.Block, v)), nil
}

// complete checks and marks the result of a data source, action or ephemeral.
func (in *Instance) complete(v, config cty.Value) (cty.Value, error) {
	v, err := in.conform(v)
	if err != nil {
		return cty.NilVal, err
	}
	if v.IsNull() || !quick.Known(v) {
		return cty.NilVal, in.Misbehaved("returned no complete result", &objchange.Violation{Text: "is null or partly unknown"})
	}
	v = marks.Result(in.Schema.Block, v, config)
	in.NoteSecrets(v)
	return v, nil
}

// sharedTypes lets the values of a schema share one type, which halves their size.
// Where the schema leaves a type open, values are mostly like the one before.
type sharedTypes struct {
	last sync.Map // *libraries.Schema to cty.Type
}

func (t *sharedTypes) share(schema *libraries.Schema, v cty.Value) cty.Value {
	if last, ok := t.last.Load(schema); ok {
		if shared, equal := quick.Share(v, last.(cty.Type)); equal {
			return shared
		}
	}
	t.last.Store(schema, v.Type())
	return v
}
