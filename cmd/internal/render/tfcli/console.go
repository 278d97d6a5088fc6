package tfcli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Value returns v as the console shows it. Its secret parts are masked.
func Value(v cty.Value) string { return expression(v, "") }

// Type returns the type of v as the console shows it. The names of a secret object's fields
// are secret too, so a type that would show them is masked.
func Type(v cty.Value) string {
	bare, marked := v.UnmarkDeepWithPaths()
	for _, m := range marked {
		part, err := m.Path.Apply(bare)
		if err != nil || strings.Contains(typeText(part.Type(), ""), ":") {
			return "(sensitive value)"
		}
	}
	return typeText(bare.Type(), "")
}

func typeText(ty cty.Type, indent string) string {
	inner := indent + "    "
	var parts strings.Builder
	enclose := func(opening, closing string) string {
		if parts.Len() == 0 {
			return opening + closing
		}
		return opening + "\n" + parts.String() + indent + closing
	}
	switch {
	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			fmt.Fprintf(&parts, "%s%s: %s,\n", inner, name, typeText(ty.AttributeType(name), inner))
		}
		return enclose("object({", "})")
	case ty.IsTupleType():
		for _, item := range ty.TupleElementTypes() {
			fmt.Fprintf(&parts, "%s%s,\n", inner, typeText(item, inner))
		}
		return enclose("tuple([", "])")
	case !ty.IsCollectionType():
		return ty.FriendlyName()
	}
	kind, _, _ := strings.Cut(ty.FriendlyName(), " ")
	if item := ty.ElementType(); !item.IsObjectType() && !item.IsTupleType() {
		return kind + "(" + typeText(item, indent) + ")"
	}
	fmt.Fprintf(&parts, "%s%s,\n", inner, typeText(ty.ElementType(), inner))
	return enclose(kind+"(", ")")
}
