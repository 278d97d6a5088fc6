package late

import (
	"fmt"
	"slices"
	"sync"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/eval/ops"
	"github.com/engine/engine/lang/internal/late/interp"
	"github.com/engine/engine/lang/ir"
)

// calls stands between the script and Starlark's stock built-ins and methods, which know
// nothing of late values. A function of the script's own needs no help: its body is lifted.
type calls struct {
	thread         *interp.Thread
	stacks         *unwinder
	scopes         *scopes
	operations     *operations
	branches       *branches
	comprehensions *comprehensions
	changes        *changes
	// show is [Options.Show].
	show func(starlark.Value) (starlark.Value, error)
}

var builtinNames = sync.OnceValue(func() map[*starlark.Builtin]string {
	names := map[*starlark.Builtin]string{}
	for name, fn := range ops.Builtins() {
		names[fn] = name
	}
	return names
})

// call calls fn as a script would.
func (cl *calls) call(fn starlark.Value, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	defer cl.stacks.unwind(cl.stacks.heights())
	return starlark.Call(cl.thread.Starlark(), cl.callee(fn), args, kwargs)
}

// callee returns what to call instead of fn, so that no stock built-in meets a late value.
func (cl *calls) callee(fn starlark.Value) starlark.Value {
	stock, ok := fn.(*starlark.Builtin)
	if !ok {
		return fn
	}
	switch receiver := stock.Receiver(); receiver.(type) {
	case starlark.String, starlark.Bytes, *starlark.List, *starlark.Dict, *starlark.Set:
		return &builtin{name: stock.Name(), takesSpreads: true, fn: func(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return cl.method(methodCall(receiver, stock.Name(), args, kwargs))
		}}
	}
	if name, ok := builtinNames()[stock]; ok {
		return &builtin{name: stock.Name(), takesSpreads: true, fn: func(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return cl.builtin(&ops.Call{Op: ir.OpBuiltin, Text: name, Args: args, Kwargs: kwargs})
		}}
	}
	return Builtin(stock.Name(), func(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return cl.plainOnly(stock, args, kwargs)
	})
}

// plainOnly calls a built-in for which there is no expression.
func (cl *calls) plainOnly(stock *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	keywordWaits := func(pair starlark.Tuple) bool { return cl.operations.waits(pair[1]) }
	if cl.operations.waits(args) || slices.ContainsFunc(kwargs, keywordWaits) {
		return nil, cl.thread.Refuse("It runs while the script does. Give it literals or inputs that are not sensitive.",
			"%s cannot take a late value, which is not known until plan or apply", stock.Name())
	}
	return stock.CallInternal(cl.thread.Starlark(), args, kwargs)
}

// method calls a method of a plain value. One that changes its receiver must run now.
func (cl *calls) method(c *ops.Call) (starlark.Value, error) {
	receiver := c.Args[0]
	if !isReference(receiver) || !ops.Mutates(c.Text) {
		return cl.operations.apply(c)
	}
	ready, err := cl.operations.ready(c)
	if err != nil {
		return nil, err
	}
	if !ready {
		return nil, cl.thread.Refuse(hintNewValue, "what .%s() does to this %s would depend on a late value", c.Text, receiver.Type())
	}
	if err := cl.changes.prepare(receiver); err != nil {
		return nil, err
	}
	v, err := c.Run(cl.thread.Starlark())
	if err != nil {
		return nil, err
	}
	return v, ops.Fits(receiver)
}

// builtin does the OpBuiltin c as the script wrote it.
func (cl *calls) builtin(c *ops.Call) (starlark.Value, error) {
	switch c.Text {
	case "print":
		return cl.print(c)
	case "sorted", "min", "max":
		return cl.order(c)
	}
	return cl.storedBuiltin(c)
}

func (cl *calls) print(c *ops.Call) (starlark.Value, error) {
	if err := cl.scopes.refuseEffect("print"); err != nil {
		return nil, err
	}
	if cl.show != nil {
		var args starlark.Tuple
		for _, arg := range c.Args {
			shown, err := cl.shown(arg)
			if err != nil {
				return nil, err
			}
			args = append(args, shown...)
		}
		c.Args = args
	}
	return c.Run(cl.thread.Starlark())
}

// shown returns what print writes for an argument. A spread gives its elements. If it is
// secret or unknown as a whole, it gives the one placeholder that says so.
func (cl *calls) shown(arg starlark.Value) (starlark.Tuple, error) {
	s, isSpread := arg.(*spread)
	if isSpread {
		arg = s.Value
	}
	shown, err := cl.show(arg)
	if err != nil || !isSpread {
		return starlark.Tuple{shown}, err
	}
	switch shown := shown.(type) {
	case starlark.Iterable:
		return slices.Collect(starlark.Elements(shown)), nil
	case starlark.String, starlark.Int, starlark.Float, starlark.Bool, starlark.NoneType:
		return nil, fmt.Errorf("argument after * must be iterable, not %s", shown.Type())
	}
	return starlark.Tuple{shown}, nil
}

// storedBuiltin does the OpBuiltin c in the form that an expression has: it is not print,
// and a key function has been replaced by its results.
func (cl *calls) storedBuiltin(c *ops.Call) (starlark.Value, error) {
	switch c.Text {
	case "fail":
		return nil, cl.fail(c)
	case "getattr", "hasattr":
		return cl.reflect(c)
	}
	return cl.operations.apply(c)
}

// fail returns the error of the call c. In a late branch, a message with late parts is
// kept as an expression, so that it shows their values if the branch is taken.
func (cl *calls) fail(c *ops.Call) error {
	_, failure := c.Run(cl.thread.Starlark())
	if ready, err := cl.operations.ready(c); ready || err != nil || !cl.scopes.inside() {
		return failure
	}
	call, err := cl.operations.build(c)
	if err != nil {
		return err
	}
	return lateFailure{failure, call.id}
}

// reflect does getattr or hasattr. With a plain name, a late handle answers for itself,
// and a late object of a known type is asked for the key unless it turns out to be None.
func (cl *calls) reflect(c *ops.Call) (starlark.Value, error) {
	if len(c.Args) < 2 || len(c.Kwargs) > 0 {
		return cl.operations.apply(c)
	}
	name, isPlainName := c.Args[1].(starlark.String)
	if !isPlainName || !IsLate(c.Args[0]) {
		return cl.operations.apply(c)
	}
	late, isValue := c.Args[0].(*Value)
	if !isValue {
		return c.Run(cl.thread.Starlark())
	}
	isField := late.CtyType().IsObjectType() && ops.Exact(late.preview) && !ops.IsHandleField(string(name))
	switch {
	case c.Text == "getattr" && len(c.Args) == 2:
		return late.Attr(string(name))
	case c.Text == "getattr" && len(c.Args) == 3 && isField:
		get := func() (starlark.Value, error) {
			return cl.operations.apply(&ops.Call{Op: ir.OpMethod, Text: "get", Args: c.Args})
		}
		return cl.branches.cond(late, get, given(c.Args[2]))
	case c.Text == "hasattr" && len(c.Args) == 2 && isField:
		has := func() (starlark.Value, error) { return cl.operations.binary("in", name, late) }
		return cl.branches.cond(late, has, given(starlark.False))
	}
	return cl.operations.apply(c)
}

// order does sorted, min or max. No expression can hold a function, so it calls the key
// function itself: sorted(xs, key=f) becomes sorted(xs, key=[f(x) for x in xs]).
func (cl *calls) order(c *ops.Call) (starlark.Value, error) {
	if c.Text == "sorted" {
		c = sortedByName(c)
	}
	at := c.KeyIndex()
	if at < 0 || len(c.Args) == 0 {
		return cl.operations.apply(c)
	}
	if len(c.Args) > 1 && c.Text != "sorted" {
		c.Args = starlark.Tuple{c.Args} // min(a, b) is min((a, b)).
	}
	source := c.Args[0]
	if anyElement(source, isSpread) || isSpread(source) {
		return nil, cl.thread.Refuse("Pass the list itself, without the *.", "%s cannot take both a key and a late *argument", c.Text)
	}
	key, callable := c.Kwargs[at][1].(starlark.Callable)
	if !callable {
		return nil, fmt.Errorf(`%s: for parameter "key": got %s, want callable`, c.Text, c.Kwargs[at][1].Type())
	}
	if _, iterable := source.(starlark.Iterable); len(c.Args) > 1 || !iterable && !IsLate(source) {
		return cl.operations.apply(c) // The call is wrong, and the built-in has the words for it.
	}
	if err := ops.Iterable(source); err != nil {
		return nil, err
	}
	keys, err := cl.comprehensions.flatMap(source, func(item starlark.Value) (starlark.Value, error) {
		k, err := cl.call(key, starlark.Tuple{item}, nil)
		return starlark.NewList([]starlark.Value{k}), err
	})
	if err != nil {
		return nil, err
	}
	c.Lenient = true
	c.Kwargs = slices.Clone(c.Kwargs)
	c.Kwargs[at] = starlark.Tuple{c.Kwargs[at][0], keys}
	return cl.operations.apply(c)
}

// sortedByName passes the first argument of sorted by position, and the rest by name.
func sortedByName(c *ops.Call) *ops.Call {
	named := &ops.Call{Op: c.Op, Text: c.Text, Args: c.Args[:min(1, len(c.Args))]}
	if len(c.Args) > 3 || slices.ContainsFunc(c.Args, isSpread) {
		return c
	}
	for i, name := range []starlark.String{"key", "reverse"} {
		if i+1 < len(c.Args) {
			named.Kwargs = append(named.Kwargs, starlark.Tuple{name, c.Args[i+1]})
		}
	}
	for _, kw := range c.Kwargs {
		if kw[0] == starlark.String("iterable") && len(named.Args) == 0 {
			named.Args = starlark.Tuple{kw[1]}
		} else {
			named.Kwargs = append(named.Kwargs, kw)
		}
	}
	return named
}

// NotACondition is the failure of a string where True or False is required.
const NotACondition = "a condition is required, not a string"

// truthUnlessString is: fail(NotACondition) if type(v) == "string" else bool(v).
func (cl *calls) truthUnlessString(v starlark.Value) (starlark.Value, error) {
	call := func(name string, arg starlark.Value) (starlark.Value, error) {
		return cl.call(starlark.Universe[name], starlark.Tuple{arg}, nil)
	}
	kind, err := call("type", v)
	if err != nil {
		return nil, err
	}
	isString, err := cl.operations.binary("==", kind, starlark.String("string"))
	if err != nil {
		return nil, err
	}
	refuse := func() (starlark.Value, error) {
		_, err := call("fail", starlark.String(NotACondition))
		return nil, notACondition{err}
	}
	return cl.branches.cond(isString, refuse, func() (starlark.Value, error) { return call("bool", v) })
}
