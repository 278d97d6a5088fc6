package ripple

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

// A name is a text by which the objects of one provider refer to each other. Going by
// values, not by the program's edges, also finds a role that is named by a literal, or by
// an object that has left the program.
type name struct{ library, alias, text string }

// identifiers are the attributes in which providers keep what others call an object.
var identifiers = []string{"id", "arn", "self_link", "name"}

// names is a set of them.
type names map[name]bool

// ownNames returns what others may call an object.
func ownNames(b state.Binding, versions []cty.Value) names {
	found := names{}
	for _, version := range versions {
		for _, identifier := range identifiers {
			found.add(b, attribute(version, identifier))
		}
	}
	return found
}

// usedNames returns what the arguments of an object may be calling others. Its own id and
// name are left out, since unrelated objects often share those.
func usedNames(schema *typecheck.Block, b state.Binding, versions []cty.Value) names {
	found := names{}
	for _, version := range versions {
		for key, a := range schema.Attributes {
			if (a.Required || a.Optional) && key != "id" && key != "name" {
				found.add(b, attribute(version, key))
			}
		}
		for key := range schema.Blocks {
			found.add(b, attribute(version, key))
		}
	}
	return found
}

// add takes the strings in v. Maps hold tags and the like, which name nothing.
func (found names) add(b state.Binding, v cty.Value) {
	switch {
	case !present(v) || v.Type().IsMapType():
	case v.Type() == cty.String && v.AsString() != "":
		found[name{b.Library, b.Alias, v.AsString()}] = true
	case v.CanIterateElements():
		for _, element := range v.Elements() {
			found.add(b, element)
		}
	}
}

// attribute returns a part of v without marks, or cty.NilVal if v has none of that key.
func attribute(v cty.Value, key string) cty.Value {
	if !present(v) || !v.Type().IsObjectType() || !v.Type().HasAttribute(key) {
		return cty.NilVal
	}
	return quick.Unmarked(v.GetAttr(key))
}

func present(v cty.Value) bool { return v.Type() != cty.NilType && v.IsKnown() && !v.IsNull() }
