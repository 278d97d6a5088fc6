package funcs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/engine/engine/internal/limit"
)

type param = function.Parameter

func str(name string) param { return param{Name: name, Type: cty.String} }
func num(name string) param { return param{Name: name, Type: cty.Number} }

// anything takes a value as it is: null, unknown or marked.
func anything(name string) param { return asIs(param{Name: name, Type: cty.DynamicPseudoType}) }

func asIs(p param) param {
	p.AllowNull = true
	p.AllowUnknown = true
	p.AllowDynamicType = true
	p.AllowMarked = true
	return p
}

func notNull(b *cty.RefinementBuilder) *cty.RefinementBuilder { return b.NotNull() }

type body func(args []cty.Value) (cty.Value, error)

func spec(result cty.Type, impl body, params ...param) *function.Spec {
	s := &function.Spec{
		Params: params,
		Type:   function.StaticReturnType(result),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	}
	if result != cty.DynamicPseudoType {
		s.RefineResult = notNull
	}
	return s
}

// define returns a function whose result has a fixed type and is never null, or
// has any type.
func define(result cty.Type, impl body, params ...param) function.Function {
	return function.New(spec(result, impl, params...))
}

// variadic is define for a function whose last parameter repeats.
func variadic(result cty.Type, impl body, params ...param) function.Function {
	last := len(params) - 1
	s := spec(result, impl, params[:last]...)
	s.VarParam = &params[last]
	return function.New(s)
}

// textFunc defines a function from one string to another.
func textFunc(name string, f func(string) (string, error)) function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		out, err := f(args[0].AsString())
		if err != nil {
			return cty.NilVal, function.NewArgError(0, err)
		}
		return cty.StringVal(out), nil
	}, str(name))
}

func infallible(f func(string) string) func(string) (string, error) {
	return func(s string) (string, error) { return f(s), nil }
}

func guarded(groups ...group) group {
	all := group{}
	for _, g := range groups {
		for name, f := range g {
			all[name] = guard(name, f)
		}
	}
	return all
}

// guard holds f to the limits, and makes its errors safe to show. It stands outside
// f because cty strips the marks before f's own code sees the arguments.
func guard(name string, f function.Function) function.Function {
	return like(f, func(args []cty.Value) (cty.Value, error) {
		if err := checkCall(name, args); err != nil {
			return cty.NilVal, err
		}
		v, err := f.Call(args)
		if err == nil && !v.IsKnown() && !slices.ContainsFunc(args, hasUnknown) && slices.ContainsFunc(args, isUntypedNull) {
			// cty takes a null without a type for an unknown, which would never resolve.
			v, err = f.Call(withTypedNulls(args))
		}
		if err != nil {
			return cty.NilVal, safeError(err, args)
		}
		return v, checkResult(name, args, v)
	})
}

// like returns a function with the parameters of f. Its body gets every argument as it is.
func like(f function.Function, impl body) function.Function {
	s := spec(cty.DynamicPseudoType, impl)
	for _, p := range f.Params() {
		s.Params = append(s.Params, asIs(p))
	}
	if rest := f.VarParam(); rest != nil {
		p := asIs(*rest)
		s.VarParam = &p
	}
	return function.New(s)
}

func hasUnknown(v cty.Value) bool { return !v.IsWhollyKnown() }

func isUntypedNull(v cty.Value) bool { return v.IsNull() && v.Type() == cty.DynamicPseudoType }

func withTypedNulls(args []cty.Value) []cty.Value {
	typed := slices.Clone(args)
	for i, v := range args {
		if isUntypedNull(v) {
			typed[i] = cty.NullVal(cty.String).WithSameMarks(v)
		}
	}
	return typed
}

func safeError(err error, args []cty.Value) error {
	if over, ok := errors.AsType[limit.Error](err); ok {
		return over
	}
	if slices.ContainsFunc(args, cty.Value.ContainsMarked) {
		const hidden = "the reason is hidden because an argument is sensitive"
		if bad, ok := errors.AsType[function.ArgError](err); ok {
			return function.NewArgErrorf(bad.Index, "the value is not accepted; %s", hidden)
		}
		return errors.New(hidden)
	}
	if crash, ok := errors.AsType[function.PanicError](err); ok {
		return fmt.Errorf("the arguments have no result: %v", crash.Value)
	}
	return err
}
