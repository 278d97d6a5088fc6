package funcs

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/engine/engine/internal/quick"
)

// The functions in this file give what cty's do, which take quadratic time on a long list.

// setProduct hands over lists in place of tuples, whose types cty would compare in pairs.
func setProduct(args []cty.Value) (cty.Value, error) {
	lists := slices.Clone(args)
	for i, arg := range args {
		if list, ok := quick.Gather(arg, cty.List(cty.DynamicPseudoType)); ok {
			lists[i] = list
		}
	}
	return stdlib.SetProductFunc.Call(lists)
}

// distinct compares an element only with those that have its fingerprint.
func distinct(args []cty.Value) (cty.Value, error) {
	list, marks := args[0].UnmarkDeep()
	if !list.Type().IsListType() || list.Type().HasDynamicTypes() || list.IsNull() || !quick.Known(list) || list.LengthInt() == 0 {
		return stdlib.DistinctFunc.Call(args)
	}
	var kept []cty.Value
	alike := map[string][]cty.Value{}
	for _, v := range list.Elements() {
		key := string(fingerprint(nil, v))
		if !slices.ContainsFunc(alike[key], func(earlier cty.Value) bool { return earlier.Equals(v).True() }) {
			alike[key] = append(alike[key], v)
			kept = append(kept, v)
		}
	}
	return cty.ListVal(kept).WithMarks(marks), nil
}

// fingerprint appends bytes that are the same for equal values, and mostly differ for others.
// It leaves out fractions, which cty compares by their digits, and sets, whose order may differ.
func fingerprint(to []byte, v cty.Value) []byte {
	switch ty := v.Type(); {
	case v.IsNull(), ty.IsSetType():
	case ty == cty.String:
		to = append(to, v.AsString()...)
	case ty == cty.Bool:
		to = strconv.AppendBool(to, v.True())
	case ty == cty.Number && v.AsBigFloat().IsInt():
		whole, _ := v.AsBigFloat().Int64()
		to = strconv.AppendInt(to, whole, 10)
	case v.CanIterateElements():
		for key, element := range v.Elements() {
			to = fingerprint(fingerprint(to, key), element)
		}
	}
	return append(to, 0)
}
