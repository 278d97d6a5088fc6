package quick

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert is [convert.Convert]. To make a collection of a tuple or an object, that compares the
// type of each element with that of every other, even if all are the same.
func Convert(v cty.Value, want cty.Type) (cty.Value, error) {
	if gathered, ok := Gather(v, want); ok {
		return gathered, nil
	}
	return convert.Convert(v, want)
}

// Gather is [Convert] where that changes no element: it makes a list or a set of a tuple, or a
// map of an object. It reports false for any other conversion.
func Gather(v cty.Value, want cty.Type) (_ cty.Value, ok bool) {
	v, marks := v.Unmark()
	have := v.Type()
	fits := have.IsTupleType() && (want.IsListType() || want.IsSetType()) || have.IsObjectType() && want.IsMapType()
	if !fits || !v.IsKnown() || v.IsNull() {
		return cty.NilVal, false
	}
	elem, ok := ElementType(have)
	if !ok || want.ElementType() != cty.DynamicPseudoType && !want.ElementType().Equals(elem) {
		return cty.NilVal, false
	}
	// Some of cty's conversions drop the mark of a null element and others keep it, so the way
	// that such a value takes decides whether the result is secret.
	elements := v.AsValueSlice()
	if slices.ContainsFunc(elements, func(e cty.Value) bool { return e.IsMarked() && e.IsNull() }) {
		return cty.NilVal, false
	}
	switch {
	case want.IsListType():
		v = cty.ListVal(elements)
	case want.IsSetType():
		v = cty.SetVal(elements)
	default:
		v = cty.MapVal(v.AsValueMap())
	}
	return v.WithMarks(marks), true
}

// ElementType returns the one type of all that a tuple or an object holds. It reports false if
// there is no element, if they differ, or if any part of their type is still open.
func ElementType(container cty.Type) (_ cty.Type, ok bool) {
	var types []cty.Type
	switch {
	case container.IsTupleType():
		types = container.TupleElementTypes()
	case container.IsObjectType():
		for _, ty := range container.AttributeTypes() {
			types = append(types, ty)
		}
	}
	if len(types) == 0 || types[0].HasDynamicTypes() {
		return cty.NilType, false
	}
	for _, ty := range types[1:] {
		if !ty.Equals(types[0]) {
			return cty.NilType, false
		}
	}
	return types[0], true
}
