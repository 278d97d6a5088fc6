// Package quick does what a few of cty's functions do, at a fraction of their
// cost. They run several times for every resource of every plan.
package quick

import "github.com/zclconf/go-cty/cty"

// Marked is [cty.Value.ContainsMarked], without sorting attributes or building paths.
func Marked(v cty.Value) bool { return anyPart(v, outsideSets, cty.Value.IsMarked) }

// HasMark is [cty.Value.HasMarkDeep].
func HasMark[M comparable](v cty.Value, mark M) bool {
	return anyPart(v, outsideSets, func(part cty.Value) bool { return part.IsMarked() && part.HasMark(mark) })
}

// Known is [cty.Value.IsWhollyKnown].
func Known(v cty.Value) bool {
	return !anyPart(v, everywhere, func(part cty.Value) bool { return !part.IsKnown() })
}

// A reach says where a search looks. cty sorts a set for every pass over it, and moves the marks
// of its elements to the set itself, so a search for marks stays outside.
type reach bool

const (
	everywhere  reach = true
	outsideSets reach = false
)

func anyPart(v cty.Value, where reach, test func(cty.Value) bool) bool {
	if test(v) {
		return true
	}
	if v.IsMarked() {
		v, _ = v.Unmark()
	}
	ty := v.Type()
	if ty.IsPrimitiveType() || !v.IsKnown() || v.IsNull() || where == outsideSets && ty.IsSetType() {
		return false
	}
	if ty.IsObjectType() {
		for name := range ty.AttributeTypes() {
			if anyPart(v.GetAttr(name), where, test) {
				return true
			}
		}
		return false
	}
	if !v.CanIterateElements() || v.LengthInt() == 0 {
		return false
	}
	for it := v.ElementIterator(); it.Next(); {
		if _, elem := it.Element(); anyPart(elem, where, test) {
			return true
		}
	}
	return false
}

// Unmarked returns v without any mark.
func Unmarked(v cty.Value) cty.Value {
	if Marked(v) {
		v, _ = v.UnmarkDeep()
	}
	return v
}
