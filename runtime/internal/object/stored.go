package object

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/internal/schemaless"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/marks"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// Encode returns base with the value, private data and identity of an object.
// The value is marked, and that of made is not used.
func (in *Instance) Encode(base state.Object, value cty.Value, made libraries.Object) (*state.Object, error) {
	b := in.Schema.Block
	bare := marks.Record(&base, b.ClearWriteOnly(value))
	attributes, err := ctyjson.Marshal(bare, b.Type())
	if err != nil {
		return nil, in.Errorf("provider-inconsistent", "cannot store what %s returned: %v", in.Provider, err)
	}
	// Keeping the old bytes where they are equal lets both objects share them.
	if !bytes.Equal(base.Attributes, attributes) {
		base.Attributes = bytes.Clone(attributes) // without the encoder's spare room
		base.Unrippled = ""
	}
	base.Binding = in.Binding()
	base.SchemaVersion = in.Schema.Version
	base.Flat = nil
	base.Private = made.Private
	base.Identity = nil
	base.IdentityVersion = 0
	if id := made.Identity; in.Schema.Identity != nil && id.Type() != cty.NilType && !id.IsNull() && quick.Known(id) {
		base.IdentityVersion = in.Schema.IdentityVersion
		base.Identity, err = ctyjson.Marshal(id, in.Schema.Identity.Type())
		if err != nil {
			return nil, in.Errorf("provider-inconsistent", "cannot store the identity that %s returned: %v", in.Provider, err)
		}
	}
	return &base, nil
}

// Decode returns the marked value of o without asking its provider, if o was stored
// for this very schema.
func (in *Instance) Decode(o *state.Object) (cty.Value, bool) {
	if o.SchemaVersion != in.Schema.Version || o.Binding.Type != in.Type {
		return cty.NilVal, false
	}
	ty := in.Schema.Block.Type()
	v, err := quick.Unmarshal(o.Attributes, ty)
	if err != nil && in.Address().Kind == stateref.Action {
		// An action must not run again only because its type has lost a field.
		var fields map[string]json.RawMessage
		if json.Unmarshal(o.Attributes, &fields) == nil {
			maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return !ty.HasAttribute(name) })
			kept, _ := json.Marshal(fields)
			v, err = quick.Unmarshal(kept, ty)
		}
	}
	if err != nil || v.IsNull() {
		return cty.NilVal, false
	}
	return in.MarkStored(in.finder.types.share(in.Schema, v), o), true
}

// Existing returns the stored object o, with that value, as its provider is to be told of it.
func (in *Instance) Existing(value cty.Value, o *state.Object) libraries.Object {
	existing := libraries.Object{Value: quick.Unmarked(value), Private: o.Private}
	if in.Schema.Identity != nil && len(o.Identity) > 0 {
		// The plan stored it for this schema; one that does not fit is left out.
		if id, err := quick.Unmarshal(o.Identity, in.Schema.Identity.Type()); err == nil {
			existing.Identity = id
		}
	}
	return existing
}

// Guess decodes o without a schema, for a step that starts no provider.
func Guess(o *state.Object) cty.Value {
	if v, ok := schemaless.Value(o); ok && len(o.Attributes) > 0 {
		return v
	}
	return cty.EmptyObjectVal
}

// Same reports whether storing b in place of a would change nothing. Either may be nil.
func Same(a, b *state.Object) bool {
	if a == nil || b == nil {
		return a == b
	}
	// Linked only dates the edges, and Flat is an old form of the attributes, so neither alone is a change.
	other := *b
	other.Linked = a.Linked
	other.Flat = a.Flat
	return a.Equal(&other)
}
