package quick

import "github.com/zclconf/go-cty/cty"

// MapElements rebuilds the unmarked container v from what f makes of each element
// or attribute. Any other value, null and unknown too, is returned as it is.
func MapElements(v cty.Value, f func(key, elem cty.Value) cty.Value) cty.Value {
	if v.IsNull() || !v.IsKnown() || !v.CanIterateElements() || v.LengthInt() == 0 {
		return v
	}
	ty := v.Type()
	if ty.IsObjectType() || ty.IsMapType() {
		fields := make(map[string]cty.Value, v.LengthInt())
		for key, elem := range v.Elements() {
			fields[key.AsString()] = f(key, elem)
		}
		if ty.IsMapType() && cty.CanMapVal(fields) {
			return cty.MapVal(fields)
		}
		return cty.ObjectVal(fields)
	}
	items := make([]cty.Value, 0, v.LengthInt())
	for key, elem := range v.Elements() {
		items = append(items, f(key, elem))
	}
	switch {
	case ty.IsListType() && cty.CanListVal(items):
		return cty.ListVal(items)
	case ty.IsSetType() && cty.CanSetVal(items):
		return cty.SetVal(items)
	}
	return cty.TupleVal(items)
}

// Share returns the object v with ty itself as its type, if it is equal to that, and
// says whether it is. cty gives every object its own type, as large as the object.
func Share(v cty.Value, ty cty.Type) (_ cty.Value, equal bool) {
	if !ty.IsObjectType() || !v.Type().Equals(ty) {
		return v, false
	}
	// The elements of a list take the type of its first.
	return cty.ListVal([]cty.Value{cty.NullVal(ty), v}).Index(one), true
}

var one = cty.NumberIntVal(1)
