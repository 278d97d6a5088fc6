// Package sketch finds the known parts of unknown strings, for both languages.
//
// Where "arn:" + id + "/*" is simply unknown, its sketch is a known string with [Gap] in the
// place of id. The sketch of a list or an object holds the sketches of its elements. One rule
// keeps a sketch true of the final value:
//
//	Only an operand that is copied into the result may be a sketch.
//
// Any other use, such as a hash, a comparison, a width or the order of a set, would compute
// something false from the gap, and so gets the operand's real value, which is unknown. A string
// is the sketch only of what is certain to be a string.
//
// Sketches are computed apart from real values and after them, so they cannot change a plan.
package sketch

import (
	"encoding/json"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// No encoding escapes these texts, and no accent merges with their last letter. If a program
// spells one out, it is taken for a gap, which says less and is still true.
const (
	gapPrefix = "Zgap5c1f9e07b3d8a426"
	// Gap stands for any text.
	Gap = gapPrefix + "0"
	// Whole stands for one whole value of any type, in what is encoded as JSON.
	Whole = gapPrefix + "1"
)

// A larger sketch is given up. What is unknown costs nothing to double, again and again, but
// its sketch does.
const (
	MaxBytes    = 64 << 10
	MaxElements = 10_000
)

// HasGap reports whether s is a sketch.
func HasGap(s string) bool { return strings.Contains(s, gapPrefix) }

// Parts returns the known parts of s, between each two of which lies a gap. It returns nil if s
// has no gap, or nothing else.
func Parts(s string) []string {
	pieces := strings.Split(strings.ReplaceAll(s, Whole, Gap), Gap)
	if len(pieces) == 1 || strings.Join(pieces, "") == "" {
		return nil
	}
	var parts []string
	for i, piece := range pieces {
		// Two gaps in a row are one.
		if piece != "" || i == 0 || i == len(pieces)-1 {
			parts = append(parts, piece)
		}
	}
	return parts
}

// IsJSON reports whether s is JSON in which each gap is a whole value or lies within a string.
func IsJSON(s string) bool { return json.Valid([]byte(strings.ReplaceAll(s, Whole, "null"))) }

// Encoded finishes JSON that was made with [Whole] for each unknown value. The encoder has
// put quotes around those, which a number, a list or a null will not have.
func Encoded(document string) string { return strings.ReplaceAll(document, `"`+Whole+`"`, Whole) }

// text returns v if it is a known string, whatever its marks.
func text(v cty.Value) (string, bool) {
	v, _ = v.Unmark()
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() {
		return "", false
	}
	return v.AsString(), true
}

// hasElements reports whether v is a known collection or object, whatever its marks.
func hasElements(v cty.Value) bool {
	v, _ = v.Unmark()
	return v.IsKnown() && !v.IsNull() && v.CanIterateElements()
}

// scan reports whether v holds a sketch. It is not ok if v is too large to tell.
func scan(v cty.Value) (found, ok bool) {
	elements := 0
	for _, part := range cty.DeepValues(v) {
		elements++
		if elements > MaxElements {
			return false, false
		}
		s, _ := text(part)
		found = found || HasGap(s)
	}
	return found, true
}

// forget makes the parts of v unknown that match, and that hold a sketch.
func forget(v cty.Value, matches func(cty.Type) bool) cty.Value {
	found, ok := scan(v)
	if !ok {
		return cty.UnknownVal(v.Type()).WithSameMarks(v)
	}
	if !found {
		return v
	}
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if !matches(part.Type()) {
			return part, nil
		}
		if found, _ := scan(part); found {
			return cty.UnknownVal(part.Type()).WithSameMarks(part), nil
		}
		return part, nil
	})
	return v
}

// Converted finishes a value that may have changed its type. A set that was made of sketches
// becomes unknown, since its order would be false, and its size too if two are alike.
func Converted(v cty.Value) cty.Value {
	if !hasSet(v.Type()) {
		return v
	}
	return forget(v, cty.Type.IsSetType)
}

func hasSet(ty cty.Type) bool {
	switch {
	case ty.IsListType() || ty.IsMapType():
		return hasSet(ty.ElementType())
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			if hasSet(element) {
				return true
			}
		}
	case ty.IsObjectType():
		for _, field := range ty.AttributeTypes() {
			if hasSet(field) {
				return true
			}
		}
	}
	return ty.IsSetType()
}

// Ordered returns the collection v, or an unknown if its order and size may yet change.
func Ordered(v cty.Value) cty.Value {
	if v.Type().IsSetType() && !v.IsWhollyKnown() {
		return cty.UnknownVal(v.Type()).WithSameMarks(v)
	}
	return v
}
