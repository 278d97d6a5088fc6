package ops

import (
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/eval/sketch"
	"github.com/engine/engine/lang/ir"
)

// This file applies the rule of package sketch to a script's operations.

// Sketchable reports whether v has an unknown part, and no mark as a whole.
func Sketchable(v starlark.Value) bool {
	v, marks := unmark(v)
	return marks == 0 && Whole(v).Plain == nil
}

// Writes reports whether e may put a string together from its operands.
func Writes(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpBinary:
		return e.Text == "+" || e.Text == "%"
	case ir.OpMethod:
		return e.Text == "join" || e.Text == "format"
	case ir.OpBuiltin:
		return e.Text == "json.encode" || e.Text == "json.encode_indent"
	case ir.OpCall:
		f, _ := sketch.Lookup(e.Text)
		return f.Writes
	}
	return false
}

// Copies reports whether operand i of e may be a sketch.
func Copies(p *ir.Program, e *ir.Expr, i int) bool {
	switch e.Op {
	case ir.OpList, ir.OpTuple, ir.OpConcat, ir.OpKeyword, ir.OpSpread, ir.OpHCL, ir.OpFor, ir.OpOver:
		return true
	case ir.OpDict, ir.OpStruct, ir.OpObject:
		return i%2 == 1
	case ir.OpAttr, ir.OpIndex, ir.OpSlice, ir.OpOnly, ir.OpUnpack, ir.OpAt, ir.OpPick:
		return i == 0
	case ir.OpCond:
		return i > 0
	case ir.OpBinary:
		return e.Text == "+" || e.Text == "|" || e.Text == "%" && i == 1
	case ir.OpMethod:
		return methodCopies(e.Text, i)
	case ir.OpBuiltin:
		return builtinCopies(e.Text, i, p.Expr(e.Args[i]).Op)
	case ir.OpCall:
		f, ok := sketch.Lookup(e.Text)
		return ok && f.Copies(i) && (f.Spreads() || !spreads(p, e))
	}
	return false
}

func methodCopies(name string, i int) bool {
	switch name {
	case "join":
		return true
	case "format":
		return i > 0
	case "get", "items", "values":
		return i == 0
	}
	return false
}

func builtinCopies(name string, i int, operand ir.Op) bool {
	switch name {
	case "enumerate", "json.encode", "json.encode_indent", "list", "reversed", "str", "tuple":
		return i == 0 && operand != ir.OpSpread && operand != ir.OpKeyword
	case "zip", "struct":
		return true
	case "dict":
		// A list of pairs would make keys of sketches.
		return operand == ir.OpKeyword || operand == ir.OpDict
	}
	return false
}

func spreads(p *ir.Program, e *ir.Expr) bool {
	for _, arg := range e.Args {
		if p.Expr(arg).Op == ir.OpSpread {
			return true
		}
	}
	return false
}

// Sketch is [Apply] for the sketch of x. Those of args may be sketches that [Copies] allows.
// It returns nil if it finds none.
func Sketch(p *ir.Program, x ir.ExprID, args []starlark.Value, fns *funcs.Table) starlark.Value {
	e := p.Expr(x)
	if Writes(e) {
		c, marks, err := Assemble(p, e, args)
		if err != nil || c == nil || len(c.Args) == 0 || marks != 0 {
			return nil
		}
		return c.write(fns)
	}
	// An index or a slice of a string would count the characters of a gap.
	if _, isText := textOf(args[0]); isText && (e.Op == ir.OpIndex || e.Op == ir.OpSlice || e.Op == ir.OpAttr) {
		return nil
	}
	v, err := Apply(p, x, args, fns)
	if err != nil {
		return nil
	}
	return v
}

func textOf(v starlark.Value) (string, bool) {
	top, _ := Top(v)
	s, ok := top.(starlark.String)
	return string(s), ok
}

func (c *Call) write(fns *funcs.Table) starlark.Value {
	if c.Op == ir.OpCall {
		return c.writeByFunction(fns)
	}
	if !c.fillOperands() {
		return nil
	}
	v, err := c.apply(0)
	if err != nil {
		return nil
	}
	s, isText := textOf(v)
	if len(s) > sketch.MaxBytes {
		return nil
	}
	if _, marks := Top(v); isText && c.Op == ir.OpBuiltin {
		return Mark(starlark.String(sketch.Encoded(s)), marks)
	}
	return v
}

// fillOperands puts gaps in the place of what is unknown, and reports whether it could.
func (c *Call) fillOperands() bool {
	first, firstIsText := textOf(c.Args[0])
	switch c.Text {
	case "+":
		// Only a string can be added to a string. Lists keep their unknown elements.
		if _, secondIsText := textOf(c.Args[1]); firstIsText || secondIsText {
			c.Args = starlark.Tuple{filled(c.Args[0]), filled(c.Args[1])}
		}
		return true
	case "%":
		return firstIsText && c.fillFormat(first)
	case "format":
		for i := 1; i < c.Len(); i++ {
			*c.Operand(i) = filled(*c.Operand(i))
		}
		// A gap would get quotes from !r, which a number will not.
		return firstIsText && !strings.Contains(first, "!r")
	case "join":
		list, marks := Top(c.Args[len(c.Args)-1])
		items, known := Rebuild(list, filled)
		if known {
			c.Args[len(c.Args)-1] = Mark(share(items), marks)
		}
		return known && firstIsText
	}
	if Whole(c.Args[0]).Size > sketch.MaxElements || Whole(c.Args[0]).Handles {
		return false
	}
	c.Args[0] = encodable(c.Args[0])
	return true
}

func (c *Call) fillFormat(format string) bool {
	top, marks := Top(c.Args[1])
	given, isTuple := top.(starlark.Tuple)
	if !isTuple {
		given = starlark.Tuple{c.Args[1]}
	}
	operands := make([]sketch.Operand, len(given))
	for i, v := range given {
		// What a known container holds is only copied, or the verb refuses it.
		if s, _ := textOf(v); sketch.HasGap(s) {
			operands[i] = sketch.Sketched
		} else if Whole(v).Plain == nil {
			operands[i] = sketch.Unknown
		}
	}
	format, gaps, ok := sketch.Format(format, operands)
	written := append(starlark.Tuple{}, given...)
	for _, i := range gaps {
		written[i] = Mark(starlark.String(sketch.Gap), Whole(given[i]).Marks)
	}
	_, formatMarks := Top(c.Args[0])
	c.Args = starlark.Tuple{Mark(starlark.String(format), formatMarks), Mark(share(written), marks)}
	return ok
}

// filled prepares a value that is about to be written into a string.
func filled(v starlark.Value) starlark.Value {
	if whole := Whole(v); whole.Plain == nil {
		return Mark(starlark.String(sketch.Gap), whole.Marks)
	}
	return v
}

// encodable puts [sketch.Whole] in the place of each unknown part of v.
func encodable(v starlark.Value) starlark.Value {
	top, marks := Top(v)
	if top == nil {
		return Mark(starlark.String(sketch.Whole), marks)
	}
	if s, _ := textOf(top); sketch.HasGap(s) {
		return Mark(starlark.String(withoutDoubtfulEscapes(s)), marks)
	}
	if rebuilt, isContainer := Rebuild(top, encodable); isContainer {
		return Mark(share(rebuilt), marks)
	}
	return v
}

// withoutDoubtfulEscapes puts gaps in the place of the characters that json.encode may write in
// two ways. It writes "<" as it is, but only in a string of printable ASCII, which a gap may not be.
func withoutDoubtfulEscapes(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > unicode.MaxASCII }) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if r == '<' || r == '>' || r == '&' || r == unicode.MaxASCII {
			out.WriteString(sketch.Gap)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (c *Call) writeByFunction(fns *funcs.Table) starlark.Value {
	args := make([]cty.Value, len(c.Args))
	for i, arg := range c.Args {
		var err error
		args[i], err = argument(arg, cty.DynamicPseudoType)
		if err != nil {
			return nil
		}
	}
	f, _ := sketch.Lookup(c.Text)
	return FromCty(f.Write(fns, args, func(args []cty.Value) (cty.Value, bool) {
		for i, arg := range args {
			c.Args[i] = FromCty(arg)
		}
		v, err := c.function(fns)
		return v, err == nil
	}))
}
