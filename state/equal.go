package state

import (
	"bytes"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/typecheck"
)

// Equal reports whether every field of o is the same as in other. Either may be nil. An empty
// list or map equals a nil one, since both are stored alike. JSON is compared byte for byte.
func (o *Object) Equal(other *Object) bool {
	if o == nil || other == nil {
		return o == other
	}
	return o.Binding == other.Binding &&
		o.SchemaVersion == other.SchemaVersion &&
		bytes.Equal(o.Attributes, other.Attributes) &&
		maps.Equal(o.Flat, other.Flat) &&
		bytes.Equal(o.Private, other.Private) &&
		bytes.Equal(o.Identity, other.Identity) &&
		o.IdentityVersion == other.IdentityVersion &&
		slices.EqualFunc(o.Sensitive, other.Sensitive, equalPaths) &&
		slices.EqualFunc(o.Masked, other.Masked, equalPaths) &&
		o.Tainted == other.Tainted &&
		o.Arrived == other.Arrived &&
		o.CreateBeforeDestroy == other.CreateBeforeDestroy &&
		o.PreventDestroy == other.PreventDestroy &&
		o.Retain == other.Retain &&
		slices.Equal(o.Dependencies, other.Dependencies) &&
		o.Linked == other.Linked &&
		o.Change == other.Change &&
		maps.Equal(o.Triggers, other.Triggers) &&
		slices.EqualFunc(o.Sightings, other.Sightings, sameSighting) &&
		o.Applied == other.Applied &&
		o.Unrippled == other.Unrippled &&
		slices.EqualFunc(o.OnDestroy, other.OnDestroy, equalProvisioners)
}

func equalPaths(a, b typecheck.Path) bool { return cty.Path(a).Equals(cty.Path(b)) }

func equalProvisioners(a, b Provisioner) bool {
	return a.Binding == b.Binding && a.Continue == b.Continue && a.Config.RawEquals(b.Config.Value)
}
