package ops

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
)

// A script holds a node or a composite's result as a handle, with a name and an
// identity. In a late expression it is only a dict of its attributes. This file
// refuses the operations that could tell the two apart.

// HandleText is the Text of a list or dict literal that the script held as a handle,
// such as another stack's outputs.
const HandleText = "handle"

// Handle notes that the new value v is a whole node or composite, and returns it.
func Handle(v starlark.Value) starlark.Value {
	if s, ok := sharedOf(v); ok && (!s.fromCty() || !s.typed.IsNull()) {
		s.handle = true
	}
	return v
}

func sharedOf(v starlark.Value) (*shared, bool) {
	v, _ = unmark(v)
	s, ok := v.(*shared)
	return s, ok
}

func isHandle(v starlark.Value) bool {
	s, ok := sharedOf(v)
	return ok && s.handle
}

func holdsHandle(v starlark.Value) bool { return Whole(v).Handles }

// errWholeHandle is the error for an operation, such as "str()", that needs a handle.
func errWholeHandle(what string) error {
	return diag.Errorf(diag.Pos{}, "whole-node", "%s cannot take a whole node, composite or record in a late expression", what).
		WithHint("Use one of its attributes, such as .id, or json.encode for all of them.")
}

// FormatsByName reports whether c is a % whose format reads fields, as "%(id)s" does.
func (c *Call) FormatsByName() bool {
	if c.Op != ir.OpBinary || c.Text != "%" {
		return false
	}
	top, _ := Top(c.Args[0])
	format, _ := top.(starlark.String)
	return strings.Contains(strings.ReplaceAll(string(format), "%%", ""), "%(")
}

// showsHandle reports whether the result of c would describe a handle.
func (c *Call) showsHandle() bool {
	if len(c.Args) == 0 {
		return false
	}
	switch {
	case c.Op == ir.OpBinary && c.Text == "%":
		format, _ := Top(c.Args[0])
		return format != nil && holdsHandle(c.Args[1]) && (!isHandle(c.Args[1]) || !c.FormatsByName())
	case c.Op == ir.OpMethod && c.Text == "format":
		return slices.ContainsFunc(c.Args, holdsHandle) ||
			slices.ContainsFunc(c.Kwargs, func(kw starlark.Tuple) bool { return holdsHandle(kw[1]) })
	case c.Op != ir.OpBuiltin:
		return false
	}
	switch c.Text {
	case "str", "repr":
		return holdsHandle(c.Args[0])
	case "type", "dir":
		return isHandle(c.Args[0])
	case "hasattr", "getattr":
		if len(c.Args) < 2 || !isHandle(c.Args[0]) {
			return false
		}
		top, _ := Top(c.Args[1])
		name, _ := top.(starlark.String)
		return IsHandleField(string(name)) || slices.Contains(new(starlark.Dict).AttrNames(), string(name))
	}
	return false
}

// IsHandleField reports whether a handle may have a field of this name that is no attribute.
func IsHandleField(name string) bool {
	return strings.HasPrefix(name, "__") || name == "depends_on" || name == "add_provisioner"
}

// confusesHandles reports whether c, which gave result, may have taken two handles
// for one because their attributes are equal.
func (c *Call) confusesHandles(result starlark.Value) bool {
	switch {
	case c.Op == ir.OpBinary && (c.Text == "==" || c.Text == "!="):
		return result == starlark.Bool(c.Text == "==") && lookAlike(c.Args[0], c.Args[1])
	case c.Op == ir.OpBinary && (c.Text == "in" || c.Text == "not in"):
		return result == starlark.Bool(c.Text == "in") && !surelyAmong(c.Args[0], c.Args[1])
	case c.Op == ir.OpMethod && c.Text == "index":
		top, _ := Top(c.Args[0])
		list, isList := top.(*starlark.List)
		i, err := starlark.AsInt32(result)
		return isList && err == nil && lookAlike(list.Index(i), c.Args[1])
	}
	return false
}

// lookAlike reports whether the equal values x and y might differ as handles.
func lookAlike(x, y starlark.Value) bool {
	a, _ := sharedOf(x)
	b, _ := sharedOf(y)
	return (a == nil || a != b) && (holdsHandle(x) || holdsHandle(y))
}

// surelyAmong reports whether x, which equals an item of container, is one as a handle too.
func surelyAmong(x, container starlark.Value) bool {
	item, _ := Top(x)
	top, _ := Top(container)
	seq, ok := top.(starlark.Indexable)
	if !ok || !HoldsElements(item) || !holdsHandle(x) && !holdsHandle(container) {
		return true
	}
	want, _ := sharedOf(x)
	for i := range seq.Len() {
		if got, _ := sharedOf(seq.Index(i)); got != nil && got == want {
			return true
		}
	}
	return false
}
