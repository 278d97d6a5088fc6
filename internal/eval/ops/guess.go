package ops

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/lang/ir"
)

// Guess returns an unknown with the type of c's result, and with every mark that
// could reach it.
func (c *Call) Guess() starlark.Value {
	var marks Marks
	for i := range c.Len() {
		marks |= MarksIn(*c.Operand(i))
	}
	switch c.Op {
	case ir.OpAttr:
		return Mark(unknownField(c.Args[0], c.Text), marks)
	case ir.OpOnly:
		return Item(c.Args[0])
	case ir.OpIndex:
		return Mark(c.guessElement(), marks)
	}
	return Mark(Unknown(c.resultType()), marks)
}

func (c *Call) typeOf(i int) cty.Type {
	if i < len(c.Args) {
		return TypeOf(c.Args[i])
	}
	return cty.DynamicPseudoType
}

func (c *Call) guessElement() starlark.Value {
	ty := c.typeOf(0)
	key, _ := Top(c.Args[1])
	if name, ok := key.(starlark.String); ok && ty.IsObjectType() {
		return unknownField(c.Args[0], string(name))
	}
	if n, ok := key.(starlark.Int); ok && ty.IsTupleType() {
		if i, ok := n.Int64(); ok && i >= 0 && i < int64(ty.Length()) {
			return Unknown(ty.TupleElementType(int(i)))
		}
	}
	if ty == cty.String {
		return Unknown(ty)
	}
	return partOf(c.Args[0], PartType(ty))
}

func (c *Call) resultType() cty.Type {
	switch x := c.typeOf(0); c.Op {
	case ir.OpUnary:
		if c.Text == "not" {
			return cty.Bool
		}
		return cty.Number
	case ir.OpBinary:
		return operatorType(c.Text, x, c.typeOf(1))
	case ir.OpSlice:
		return likeSequence(x)
	case ir.OpBuiltin:
		return c.builtinType()
	case ir.OpMethod:
		return c.methodType()
	}
	return cty.DynamicPseudoType
}

// likeSequence is the type of a string or sequence of another length than one of ty.
func likeSequence(ty cty.Type) cty.Type {
	if isSequence(ty) {
		return cty.List(PartType(ty))
	}
	if ty == cty.String {
		return ty
	}
	return cty.DynamicPseudoType
}

func operatorType(op string, x, y cty.Type) cty.Type {
	switch op {
	case "==", "!=", "<", "<=", ">", ">=", "in", "not in":
		return cty.Bool
	case "/", "//", "<<", ">>":
		return cty.Number
	case "*":
		if x == cty.Number && y != cty.Number {
			return likeSequence(y)
		} else if x != cty.Number {
			return likeSequence(x)
		}
	case "%":
		if x == cty.String || x == cty.Number {
			return x
		}
		return cty.DynamicPseudoType
	}
	switch {
	case x == cty.Number || y == cty.Number:
		return cty.Number
	case x == cty.String || y == cty.String:
		return cty.String
	case isSequence(x) && isSequence(y):
		return cty.List(unifyEach(unifyDepth, []cty.Type{x, y}, PartTypes))
	case isRecord(x) && isRecord(y):
		return cty.Map(unifyEach(unifyDepth, []cty.Type{x, y}, PartTypes))
	}
	return cty.DynamicPseudoType
}

func (c *Call) builtinType() cty.Type {
	item := func(i int) cty.Type { return ItemType(c.typeOf(i)) }
	switch c.Text {
	case "str", "repr", "type", "chr", "json.encode", "json.encode_indent", "json.indent":
		return cty.String
	case "len", "int", "float", "abs", "ord", "hash":
		return cty.Number
	case "bool", "any", "all", "hasattr":
		return cty.Bool
	case "dir":
		return cty.List(cty.String)
	case "list", "tuple", "sorted", "reversed":
		return cty.List(item(0))
	case "enumerate":
		return cty.List(cty.Tuple([]cty.Type{cty.Number, item(0)}))
	case "zip", "min", "max":
		each := make([]cty.Type, len(c.Args))
		for i := range each {
			if each[i] = c.typeOf(i); c.Text == "zip" || len(each) == 1 {
				each[i] = item(i)
			}
		}
		if c.Text == "zip" {
			return cty.List(cty.Tuple(each))
		}
		return unify(each...)
	case "dict":
		return c.dictType()
	}
	if strings.HasPrefix(c.Text, "math.") {
		return cty.Number
	}
	return cty.DynamicPseudoType
}

func (c *Call) dictType() cty.Type {
	var values []cty.Type
	switch source, pair := c.typeOf(0), PartType(c.typeOf(0)); {
	case isRecord(source):
		values = PartTypes(source)
	case pair.IsTupleType() && pair.Length() == 2 && pair.TupleElementType(0) == cty.String:
		values = append(values, pair.TupleElementType(1))
	default:
		return cty.DynamicPseudoType
	}
	for _, kw := range c.Kwargs {
		values = append(values, TypeOf(kw[1]))
	}
	return cty.Map(unify(values...))
}

// methodType goes by the name alone where only one kind of value has the method.
func (c *Call) methodType() cty.Type {
	key, value := cty.DynamicPseudoType, cty.DynamicPseudoType
	if receiver := c.typeOf(0); isRecord(receiver) {
		key, value = cty.String, PartType(receiver)
	}
	switch c.Text {
	case "capitalize", "format", "join", "lower", "upper", "title", "strip", "lstrip", "rstrip",
		"removeprefix", "removesuffix", "replace":
		return cty.String
	case "count", "find", "rfind", "index", "rindex":
		return cty.Number
	case "startswith", "endswith", "isalnum", "isalpha", "isdigit", "islower", "isspace", "istitle", "isupper",
		"issubset", "issuperset":
		return cty.Bool
	case "split", "rsplit", "splitlines", "partition", "rpartition":
		return cty.List(cty.String)
	case "keys":
		return cty.List(key)
	case "values":
		return cty.List(value)
	case "items":
		return cty.List(cty.Tuple([]cty.Type{key, value}))
	case "get":
		if len(c.Args) > 2 && c.Args[2] != starlark.None {
			return unify(value, c.typeOf(2))
		}
		return value
	}
	return cty.DynamicPseudoType
}
