package ops

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
)

// Check returns the error that the types of c's operands make certain, or nil.
// It asks the interpreter, by trying the operation on a sample of each type.
func (c *Call) Check() error {
	switch {
	case c.Op == ir.OpAttr:
		return checkField(c.typeOf(0), c.Text)
	case c.Op == ir.OpIndex && c.typeOf(0).IsObjectType():
		name, _ := Top(c.Args[1])
		if name, ok := name.(starlark.String); ok && !c.typeOf(0).HasAttribute(string(name)) {
			return diag.Errorf(diag.Pos{}, "unknown-field", "the object has no field %s", name).
				WithHint("%s", diag.Suggest(string(name), FieldNames(c.typeOf(0))))
		}
		return nil
	case c.Op == ir.OpBuiltin && c.Text == "fail":
		return nil
	}
	err := c.try(false)
	if err == nil || c.try(true) == nil {
		return nil
	}
	return err
}

// try runs c on samples: lists and dicts, or else tuples and structs. It returns
// only an error that is about types.
func (c *Call) try(immutable bool) error {
	trial := c.clone()
	for i := range trial.Len() {
		v := sample(*trial.Operand(i), immutable)
		if v == nil && c.Reach(i) != ReachNone {
			return nil
		}
		if v != nil {
			*trial.Operand(i) = v
		}
	}
	_, err := trial.Run(new(starlark.Thread))
	if err != nil && slices.ContainsFunc(typeErrors, func(s string) bool { return strings.Contains(err.Error(), s) }) {
		return err
	}
	return nil
}

// typeErrors are the words by which the interpreter's errors about types differ
// from those about values.
var typeErrors = []string{
	"unknown binary op", "unknown unary op", "not implemented", ", want ", "has no len", "not iterable",
	"unhandled index", "as left operand", "invalid slice operand", "missing argument", "unexpected keyword",
	"field or method",
}

func sample(v starlark.Value, immutable bool) starlark.Value {
	if top, _ := Top(v); top == starlark.None {
		return top
	}
	ty := TypeOf(v)
	var items []starlark.Value
	switch {
	case isRecord(ty) && immutable:
		return starlarkstruct.FromStringDict(starlarkstruct.Default, nil)
	case isRecord(ty):
		return new(starlark.Dict)
	case !isSequence(ty):
		return scalarSample(ty)
	case ty.IsCollectionType() && ty.ElementType().IsPrimitiveType():
		items = append(items, scalarSample(ty.ElementType()))
	}
	if immutable {
		return starlark.Tuple(items)
	}
	return starlark.NewList(items)
}

func scalarSample(ty cty.Type) starlark.Value {
	switch ty {
	case cty.String:
		return starlark.String("1")
	case cty.Number:
		return starlark.MakeInt(1)
	case cty.Bool:
		return starlark.True
	}
	return nil
}

func checkField(ty cty.Type, name string) error {
	if _, found := FieldType(ty, name); found {
		return nil
	}
	like := sample(Unknown(ty), false)
	if like == nil {
		return nil
	}
	var names []string
	if methods, ok := like.(starlark.HasAttrs); ok {
		names = methods.AttrNames()
	}
	kind := like.Type()
	switch {
	case slices.Contains(names, name):
		return nil
	case ty.IsObjectType():
		kind = "the object"
		names = append(names, FieldNames(ty)...)
	case isSequence(ty) && !PartType(ty).IsPrimitiveType() && !PartType(ty).IsObjectType():
		return nil // its only item may have the field
	case isSequence(ty):
		names = append(names, FieldNames(PartType(ty))...)
	}
	return noField(kind, name, names)
}

// FieldNames lists the fields of an object type.
func FieldNames(ty cty.Type) []string {
	if !ty.IsObjectType() {
		return nil
	}
	return slices.Sorted(maps.Keys(ty.AttributeTypes()))
}

// CheckIterable returns the error of iterating a value of ty, if that is certain.
func CheckIterable(ty cty.Type) error {
	if like := scalarSample(ty); like != nil {
		return NotIterable(like)
	}
	return nil
}

// NotIterable is the interpreter's error for a loop over v.
func NotIterable(v starlark.Value) error {
	return diag.Errorf(diag.Pos{}, "", "%s value is not iterable", v.Type())
}

// CheckFormat returns the error of a % or .format whose format is known and cannot work
// with any values of its arguments, as "%02d" % n and "{} {}".format(n) cannot. It has the
// interpreter format samples. For any other call it returns nil.
func (c *Call) CheckFormat() error {
	isPercent := c.Op == ir.OpBinary && c.Text == "%"
	isMethod := c.Op == ir.OpMethod && c.Text == "format"
	if !isPercent && !isMethod {
		return nil
	}
	top, marks := Top(c.Args[0])
	format, isKnown := top.(starlark.String)
	if !isKnown || marks != 0 {
		return nil // The error would quote the format, which may be a secret.
	}
	if isPercent {
		return c.checkPercent(format)
	}
	trial := c.clone()
	for i := 1; i < trial.Len(); i++ {
		*trial.Operand(i) = starlark.None // .format takes values of any type.
	}
	trial.Args[0] = format
	_, err := trial.run(new(starlark.Thread))
	return err
}

func (c *Call) checkPercent(format starlark.String) error {
	try := func(operand starlark.Value) error {
		_, err := starlark.Binary(syntax.PERCENT, format, operand)
		return err
	}
	top, _ := Top(c.Args[1])
	if tuple, ok := top.(starlark.Tuple); ok {
		samples := make(starlark.Tuple, len(tuple))
		for i, elem := range tuple {
			samples[i] = formatSample(elem)
		}
		return try(samples)
	}
	if c.typeOf(1).IsPrimitiveType() {
		return try(formatSample(c.Args[1]))
	}
	if c.FormatsByName() {
		return try(everyKey{new(starlark.Dict)})
	}
	// The operand may turn out to be a tuple of any length, so give the format what it asks for.
	samples := make(starlark.Tuple, strings.Count(strings.ReplaceAll(string(format), "%%", ""), "%"))
	for i := range samples {
		samples[i] = anyConversion
	}
	return try(samples)
}

// anyConversion is a value that every conversion of % accepts.
var anyConversion = starlark.MakeInt(1)

func formatSample(v starlark.Value) starlark.Value {
	if sample := scalarSample(TypeOf(v)); sample != nil {
		return sample
	}
	return anyConversion
}

// everyKey is a dict in which every lookup succeeds.
type everyKey struct{ *starlark.Dict }

func (everyKey) Get(starlark.Value) (starlark.Value, bool, error) { return anyConversion, true, nil }
