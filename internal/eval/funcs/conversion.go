package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/typecheck"
)

func conversionFuncs() group {
	return group{
		"tobool":   converter(cty.Bool),
		"tolist":   converter(cty.List(cty.DynamicPseudoType)),
		"tomap":    converter(cty.Map(cty.DynamicPseudoType)),
		"tonumber": converter(cty.Number),
		"toset":    converter(cty.Set(cty.DynamicPseudoType)),
		"tostring": converter(cty.String),
	}
}

func converter(want cty.Type) function.Function {
	return define(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		v, err := quick.Convert(args[0], want)
		if err != nil {
			return cty.NilVal, function.NewArgErrorf(0, "cannot convert %s to %s: %s",
				args[0].Type().FriendlyName(), want.FriendlyNameForConstraint(), err)
		}
		return v, nil
	}, anything("value"))
}

func markFuncs() group {
	on := func(f func(cty.Value) cty.Value) function.Function {
		return define(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) { return f(args[0]), nil }, anything("value"))
	}
	return group{
		"ephemeralasnull": on(ephemeralAsNull),
		"issensitive":     on(isSensitive),
		"nonsensitive":    on(func(v cty.Value) cty.Value { return without(without(v, typecheck.Sensitive), typecheck.Masked) }),
		"sensitive":       on(func(v cty.Value) cty.Value { return v.Mark(typecheck.Sensitive) }),
	}
}

// without takes one mark off v itself. Its parts keep theirs.
func without(v cty.Value, mark typecheck.Mark) cty.Value {
	v, marks := v.Unmark()
	delete(marks, mark)
	return v.WithMarks(marks)
}

// isSensitive cannot answer for an unmarked unknown, which may yet gain the mark.
func isSensitive(v cty.Value) cty.Value {
	if !v.HasMark(typecheck.Sensitive) && !v.IsKnown() {
		return cty.UnknownVal(cty.Bool)
	}
	return cty.BoolVal(v.HasMark(typecheck.Sensitive))
}

func ephemeralAsNull(v cty.Value) cty.Value {
	plain, marks := v.Unmark()
	if marks.Has(typecheck.Ephemeral) {
		return without(cty.NullVal(v.Type()).WithMarks(marks), typecheck.Ephemeral)
	}
	return quick.MapElements(plain, func(_, elem cty.Value) cty.Value { return ephemeralAsNull(elem) }).WithMarks(marks)
}
