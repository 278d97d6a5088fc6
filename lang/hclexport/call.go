package hclexport

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/hclexport/internal/term"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/typecheck"
)

// call translates a call of any kind.
func (e *exporter) call(x *ir.Expr) (term.Term, error) {
	args, rest, err := e.callArgs(x.Args)
	switch {
	case err != nil:
		return term.Term{}, err
	case x.Op == ir.OpCall || x.Op == ir.OpProviderCall:
		return e.function(x, args.Positional, rest)
	case rest != nil:
		return term.Term{}, &term.Refusal{What: "*args of a late list in a call of " + x.Text}
	case x.Op == ir.OpBuiltin:
		return term.Builtin(x.Text, args)
	}
	receiver := args.Positional[0]
	args.Positional = args.Positional[1:]
	return term.Method(receiver, x.Text, args)
}

// callArgs returns the arguments of a call, and a list that is spread after them.
func (e *exporter) callArgs(xs []ir.ExprID) (args term.Args, rest *term.Term, err error) {
	for _, id := range xs {
		x := e.p.Expr(id)
		if x.Op == ir.OpAnchor {
			continue
		}
		if x.Op == ir.OpKeyword || x.Op == ir.OpSpread {
			id = x.Args[0]
		}
		switch t, failed := e.translate(id); {
		case failed != nil:
			err = failed
		case x.Op == ir.OpKeyword:
			args.Names, args.Values = append(args.Names, x.Text), append(args.Values, t)
		case x.Op == ir.OpSpread && t.IsDict() && x.Text == "**":
			args.Names, args.Values = append(args.Names, t.Keys...), append(args.Values, t.Items...)
		case rest != nil || x.Op == ir.OpSpread && (x.Text == "**" || term.IsMapping(t.Type)):
			err = &term.Refusal{What: "arguments spread from a late value here"}
		case x.Op != ir.OpSpread:
			args.Positional = append(args.Positional, t)
		case t.IsList():
			args.Positional = append(args.Positional, t.Items...)
		default:
			rest = &t
		}
	}
	return args, rest, err
}

// function translates a call of fn.* or of a provider's function.
func (e *exporter) function(x *ir.Expr, args []term.Term, rest *term.Term) (term.Term, error) {
	args = each(args, term.Ordered)
	name, ty := x.Text, cty.DynamicPseudoType
	if x.Op == ir.OpProviderCall {
		source := e.p.Provider(ir.ProviderID(x.Ref)).Library.Source
		if isBuiltin(source) {
			return term.Term{}, &term.Refusal{What: "the function " + name + ", which only this engine has"}
		}
		if fn := e.catalogs[source].Functions()[name]; fn != nil {
			ty = fn.Returns
		}
		name = "provider::" + e.providers[source] + "::" + name
	} else if name == "sensitive" && len(args) == 1 {
		return mark(typecheck.Sensitive, args[0])
	} else if rest == nil {
		ty = e.returnType(name, args)
	}
	if rest != nil {
		args = append(args, rest.As(term.Format(ty, "%s...", term.Ordered(*rest)).Text))
	}
	t := term.Call(ty, name, args...)
	if t.Traits &^= term.Reordered | term.Float; name == "nonsensitive" && args[0].Type.IsPrimitiveType() {
		t.Traits &^= term.Secret
	}
	if !ty.IsPrimitiveType() || slices.Contains([]string{"lookup", "element", "one", "nonsensitive"}, name) || strings.HasPrefix(name, "to") {
		t = t.OrNull()
	}
	return t, nil
}

// returnType asks a function what it gives for arguments of these types.
func (e *exporter) returnType(name string, args []term.Term) cty.Type {
	values := make([]cty.Value, len(args))
	for i, arg := range args {
		if values[i] = arg.Const; arg.Const.Type() == cty.NilType {
			values[i] = cty.UnknownVal(arg.Type)
		}
	}
	if ty, ok := conversions[name]; ok && (len(args) != 1 || args[0].Type == cty.DynamicPseudoType) {
		return ty
	}
	fn, ok := e.functions.Lookup(name)
	if !ok {
		return cty.DynamicPseudoType
	}
	// A call converts its arguments first.
	for i, param := range fn.Params() {
		if i < len(values) && param.Type != cty.DynamicPseudoType && !values[i].Type().Equals(param.Type) {
			values[i] = cty.UnknownVal(param.Type)
		}
	}
	if ty, err := fn.ReturnTypeForValues(values); err == nil {
		return ty
	}
	return cty.DynamicPseudoType
}

// conversions are the functions by which a script says the type of a value.
var conversions = map[string]cty.Type{
	"tostring": cty.String, "tonumber": cty.Number, "tobool": cty.Bool, "keys": cty.List(cty.String),
	"tolist": cty.List(cty.DynamicPseudoType), "toset": cty.Set(cty.DynamicPseudoType), "tomap": cty.Map(cty.DynamicPseudoType),
}
