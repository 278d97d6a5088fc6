package ops

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/quick"
)

// Function calls fn.NAME, and adds marks to its result. The arguments lose the
// types that they had in cty, as those of a script's plain values have.
func (c *Call) Function(fns *funcs.Table, marks Marks) (starlark.Value, error) {
	result, err := c.Narrow().function(fns)
	if err != nil {
		name := funcs.Spelling(c.Text)
		return nil, Hide(fmt.Errorf("%s: %w", name, err), marks, name)
	}
	return Mark(FromCty(result), marks), nil
}

// Narrow returns a call with the result of the fn.* call c, but without the elements
// that cannot matter. A function converts and walks all of every argument, so a
// lookup for each of N instances in a collection of N would be quadratic.
func (c *Call) Narrow() *Call {
	if len(c.Args) == 0 || len(c.Kwargs) > 0 {
		return c
	}
	name, first := narrow(c.Text, c.Args)
	if first == nil {
		return c
	}
	narrowed := c.clone()
	narrowed.Text = name
	narrowed.Args[0] = first
	return narrowed
}

func (c *Call) function(fns *funcs.Table) (cty.Value, error) {
	fn, ok := fns.Lookup(c.Text)
	if !ok {
		return cty.NilVal, errors.New("there is no such function")
	}
	if len(c.Kwargs) > 0 {
		return cty.NilVal, errors.New("arguments are positional only")
	}
	params := fn.Params()
	rest := fn.VarParam()
	if n := len(c.Args); n < len(params) && rest != nil {
		return cty.NilVal, fmt.Errorf("got %d arguments, want at least %d", n, len(params))
	} else if n != len(params) && rest == nil {
		return cty.NilVal, fmt.Errorf("got %d arguments, want %d", n, len(params))
	}
	args := make([]cty.Value, len(c.Args))
	for i, arg := range c.Args {
		param := rest
		if i < len(params) {
			param = &params[i]
		}
		var err error
		args[i], err = argument(arg, param.Type)
		if err != nil {
			return cty.NilVal, fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	result, err := fn.Call(args)
	if bad, ok := errors.AsType[function.ArgError](err); ok {
		return cty.NilVal, fmt.Errorf("argument %d: %w", bad.Index+1, err)
	}
	return result, err
}

func argument(arg starlark.Value, want cty.Type) (cty.Value, error) {
	c := converter{mode: flattening}
	if top, _ := Top(arg); top == nil && want.IsPrimitiveType() {
		c.mode = previewing // so that an unknown list is refused for a string
	}
	v, err := c.value(arg)
	if err != nil {
		return cty.NilVal, err
	}
	converted, err := quick.Convert(v, want)
	if err != nil && v.ContainsMarked() {
		return cty.NilVal, fmt.Errorf("%s required", want.FriendlyNameForConstraint())
	}
	return converted, err
}
