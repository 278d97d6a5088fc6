package body

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/lang/internal/script/host"
)

// unescapeKeys renames from_ to from in the plain dicts that v gives for objects of ty, so
// that disk=dict(from_="a") means what disk(from_="a") does. The keys of a map are the
// user's own, and stay. v is never changed, and is itself the result unless a key was renamed.
func unescapeKeys(v starlark.Value, ty cty.Type) (result starlark.Value, renamed bool) {
	_, isDict := v.(*starlark.Dict)
	switch {
	case !host.IsContainer(v), ty.IsCollectionType() && ty.ElementType().IsPrimitiveType():
		return v, false
	case isDict && (ty.IsObjectType() || ty.IsMapType()):
		return unescapeDict(v, ty)
	case isDict && ty.IsCollectionType():
		// One block stands for a list of one.
		return unescapeKeys(v, ty.ElementType())
	case ty.IsListType(), ty.IsSetType():
		items := host.Elements(v)
		for i, item := range items {
			var inItem bool
			items[i], inItem = unescapeKeys(item, ty.ElementType())
			renamed = renamed || inItem
		}
		if renamed {
			return starlark.NewList(items), true
		}
	}
	return v, false
}

func unescapeDict(v starlark.Value, ty cty.Type) (result starlark.Value, renamed bool) {
	members, _ := host.Entries(v) // A dict with other keys than strings has none to rename.
	for i, m := range members {
		var inValue bool
		if ty.IsMapType() {
			members[i].Value, inValue = unescapeKeys(m.Value, ty.ElementType())
		} else if name := host.Unescape(m.Name, ty.HasAttribute); ty.HasAttribute(name) {
			// With both spellings, the escaped one is left to be refused.
			if name != m.Name && !slices.ContainsFunc(members, host.Named(name)) {
				members[i].Name = name
				renamed = true
			}
			members[i].Value, inValue = unescapeKeys(m.Value, ty.AttributeType(name))
		}
		renamed = renamed || inValue
	}
	if !renamed {
		return v, false
	}
	dict := starlark.NewDict(len(members))
	for _, m := range members {
		host.Put(dict, m.Name, m.Value)
	}
	return dict, true
}
