package sketch

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval/funcs"
)

// A Function says what one of the built-in functions does with its arguments.
type Function struct {
	name string
	// copied lists the arguments that go into the result unread. Nil stands for all.
	copied []int
	// Writes says that they go into a string. Otherwise they only move between containers.
	Writes bool
}

// Lookup returns false for a function that may be given no sketch.
func Lookup(name string) (Function, bool) {
	f := Function{name: name}
	switch name {
	case "concat", "flatten", "merge", "reverse", "tolist", "tomap", "tostring", "values":
	case "element", "slice":
		f.copied = []int{0}
	case "lookup":
		f.copied = []int{0, 2}
	case "zipmap":
		f.copied = []int{1}
	case "format", "join", "jsonencode":
		f.Writes = true
	case "templatefile", "templatestring":
		f.copied = []int{1}
		f.Writes = true
	default:
		return f, false
	}
	return f, true
}

// Copies reports whether argument i may be a sketch.
func (f Function) Copies(i int) bool { return f.copied == nil || slices.Contains(f.copied, i) }

// Spreads reports whether the arguments may come from a list, so that their positions are not known.
func (f Function) Spreads() bool { return f.copied == nil }

func (f Function) renders() bool { return f.Writes && f.copied != nil }

// A Caller calls a function as its language does. It returns false if that fails.
type Caller func(args []cty.Value) (cty.Value, bool)

// Write returns the sketch of what a function that writes makes of args. It may change the slice.
func (f Function) Write(fns *funcs.Table, args []cty.Value, call Caller) cty.Value {
	// A template need not give a string.
	unknown := cty.DynamicVal
	if !f.renders() {
		unknown = cty.UnknownVal(cty.String)
	}
	all := cty.TupleVal(args)
	if _, small := scan(all); !small || len(args) == 0 {
		return unknown
	}
	if all.ContainsMarked() {
		_, marks := all.UnmarkDeep()
		return unknown.WithMarks(marks)
	}
	v, ok := f.write(fns, args, call)
	if !ok {
		return unknown
	}
	return bounded(v)
}

func (f Function) write(fns *funcs.Table, args []cty.Value, call Caller) (cty.Value, bool) {
	switch f.name {
	case "format":
		return writeFormat(args, call)
	case "join":
		args[0] = filled(args[0])
		for i, list := range args[1:] {
			args[i+1] = withElements(Ordered(list), filled)
		}
		return call(args)
	case "jsonencode":
		args[0] = encodable(args[0])
		v, ok := call(args)
		if document, known := text(v); ok && known {
			return cty.StringVal(Encoded(document)), true
		}
		return cty.NilVal, false
	}
	return render(fns, f.name, args)
}

func writeFormat(args []cty.Value, call Caller) (cty.Value, bool) {
	format, known := text(args[0])
	if !known || HasGap(format) {
		return cty.NilVal, false
	}
	operands := make([]Operand, len(args)-1)
	for i, arg := range args[1:] {
		_, isText := text(arg)
		switch sketched, _ := scan(arg); {
		case sketched && isText:
			operands[i] = Sketched
		case sketched || !arg.IsWhollyKnown():
			operands[i] = Unknown
		}
	}
	format, gaps, ok := Format(format, operands)
	if !ok {
		return cty.NilVal, false
	}
	args[0] = cty.StringVal(format)
	for _, i := range gaps {
		args[i+1] = cty.StringVal(Gap)
	}
	return call(args)
}

// bounded gives up a sketch that is too long.
func bounded(v cty.Value) cty.Value {
	if s, _ := text(v); len(s) > MaxBytes && HasGap(s) {
		return cty.UnknownVal(cty.String).WithSameMarks(v)
	}
	return v
}

// filled prepares a value that is about to be written into a string.
func filled(v cty.Value) cty.Value {
	if v.IsKnown() {
		return v
	}
	return cty.StringVal(Gap).WithSameMarks(v)
}

// encodable puts [Whole] in the place of each unknown part of v, which has no marks.
func encodable(v cty.Value) cty.Value {
	v = Ordered(v)
	if !v.IsKnown() {
		return cty.StringVal(Whole)
	}
	return withElements(v, encodable)
}

// withElements applies f to the elements of v, which has no marks. The result is a tuple or an
// object, since their types may then differ.
func withElements(v cty.Value, f func(cty.Value) cty.Value) cty.Value {
	if !hasElements(v) || v.LengthInt() == 0 {
		return v
	}
	if ty := v.Type(); ty.IsObjectType() || ty.IsMapType() {
		fields := v.AsValueMap()
		for name, field := range fields {
			fields[name] = f(field)
		}
		return cty.ObjectVal(fields)
	}
	items := v.AsValueSlice()
	for i, item := range items {
		items[i] = f(item)
	}
	return cty.TupleVal(items)
}
