// Package eval computes the expressions of a Program while it is planned and applied.
//
// Start with [New]. An [Evaluator] assumes that what its [Host] answers does not
// change, so use a new one for each phase. An unknown operand gives an unknown
// result, containers keep their known parts, and marks follow every operation.
package eval

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/eval/hcleval"
	"github.com/engine/engine/internal/eval/ops"
	"github.com/engine/engine/internal/limit"
	"github.com/engine/engine/lang/ir"
)

// A Host gives the values that expressions read. It must be safe for concurrent use.
type Host interface {
	// Node returns an instance, which may be unknown, null or marked. The frame binds
	// exactly the node's innermost Repeat.
	Node(id ir.NodeID, at *ir.Frame) (cty.Value, error)
	// Input returns an input with its marks.
	Input(name string) (cty.Value, error)
	// Call calls a provider's function. It converts the arguments, and deals with
	// their marks and unknowns.
	Call(p ir.ProviderID, name string, args []cty.Value) (cty.Value, error)
}

// An Evaluator computes each expression once for the bindings that it reads. It
// is safe for concurrent use.
type Evaluator struct {
	// Blur may be set before the first evaluation.
	Blur Blur

	p      *ir.Program
	levels *analysis.Levels
	host   Host
	fns    *funcs.Table
	hcl    *hcleval.Evaluator
	loops  ops.Loops

	// prepare waits for the first evaluation, since many evaluators are never used.
	prepare    sync.Once
	roots      []cell // by ExprID, for expressions that read no binding
	framed     memo[cellKey, cell]
	expansions memo[expansionKey, expansion]
	bindings   sync.Map // *ir.Frame to *binding
	positions  memo[ir.ExprID, positions]
	instances  atomic.Int64
	sketcher   sketcher
}

// A cellKey names one result: an expression under the bindings that it reads.
type cellKey struct {
	x     ir.ExprID
	frame *ir.Frame
}

// A cell keeps one result, so that it is computed once.
type cell struct {
	once sync.Once
	used atomic.Bool
	v    starlark.Value
	err  error
}

// A memo hands out one V for each key.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) at(key K) *V {
	v, ok := m.entries.Load(key)
	if !ok {
		v, _ = m.entries.LoadOrStore(key, new(V))
	}
	return v.(*V)
}

// An iteration binds the variable of one OpFor, and belongs to one goroutine.
type iteration struct {
	outer    *iteration
	variable ir.ExprID
	item     starlark.Value
	cells    map[cellKey]*cell
	sketched *sketchedTurn
}

// An environment is all that is bound where an expression is evaluated.
type environment struct {
	frame *ir.Frame
	loop  *iteration
}

// New returns an Evaluator for p, which must not change from now on.
func New(p *ir.Program, levels *analysis.Levels, host Host, fns *funcs.Table) *Evaluator {
	ev := &Evaluator{p: p, levels: levels, host: host, fns: fns, hcl: hcleval.New(fns, host)}
	ev.loops.Extend(p)
	ev.sketcher.ev = ev
	return ev
}

// Value returns the value of x under the bindings of at. Lists become tuples, and
// dicts and structs objects. An error is a diagnostic that holds no secret, unless
// it is the Host's own.
func (ev *Evaluator) Value(x ir.ExprID, at *ir.Frame) (cty.Value, error) {
	v, err := ev.eval(x, environment{frame: at})
	if err != nil {
		return cty.NilVal, err
	}
	out, err := writtenOut(v)
	return out, located(err, ev.p.Expr(x).Pos)
}

// Try returns the error of computing x, for a caller that does not need its value.
func (ev *Evaluator) Try(x ir.ExprID, at *ir.Frame) error {
	_, err := ev.eval(x, environment{frame: at})
	return err
}

// writtenOut converts a value that leaves the evaluator, after which its parts are no
// longer shared.
func writtenOut(v starlark.Value) (cty.Value, error) {
	out, err := ops.ToCty(v)
	if err != nil {
		return cty.NilVal, err
	}
	if err := limit.Check(out); err != nil {
		return cty.NilVal, diag.Errorf(diag.Pos{}, "limit", "%v", err)
	}
	return out, nil
}

func (ev *Evaluator) eval(x ir.ExprID, at environment) (starlark.Value, error) {
	at = ev.narrow(x, at)
	if ev.levels.Of(x) != 0 && at.frame == nil {
		return nil, diag.Errorf(ev.p.Expr(x).Pos, "unbound-each", "a value from inside a for_each is used outside it")
	}
	c := ev.cell(cellKey{x, at.frame}, at.loop)
	// Most list and dict literals are the arguments of one node: large, and read once. To
	// save memory, such a literal is kept only from its second use. Building it twice
	// does no harm, since its elements are kept.
	if plainLiteral(ev.p.Expr(x)) {
		usedBefore := c.used.Swap(true)
		if !usedBefore {
			return ev.guarded(x, at)
		}
	}
	c.once.Do(func() { c.v, c.err = ev.guarded(x, at) })
	return c.v, c.err
}

// narrow drops the inner bindings that x does not read.
func (ev *Evaluator) narrow(x ir.ExprID, at environment) environment {
	at.frame = at.frame.Up(ev.levels.Of(x))
	free := ev.loops.Free(x)
	for at.loop != nil && !slices.Contains(free, at.loop.variable) {
		at.loop = at.loop.outer
	}
	return at
}

// plainLiteral reports whether e makes a container that has no identity.
func plainLiteral(e *ir.Expr) bool {
	return (e.Op == ir.OpDict || e.Op == ir.OpList) && e.Text != ops.HandleText
}

func (ev *Evaluator) guarded(x ir.ExprID, at environment) (v starlark.Value, err error) {
	defer func() {
		// The panic's text is left out, since it may quote a value.
		if recover() != nil {
			err = errors.New("the expression is damaged, or met a fault in the engine")
		}
		err = located(err, ev.p.Expr(x).Pos)
	}()
	v, err = ev.compute(x, at)
	if unknown, blurred := ev.Blur.Values[x]; blurred && err == nil {
		return ops.FromCty(unknown), nil
	}
	return v, err
}

func (ev *Evaluator) cell(key cellKey, loop *iteration) *cell {
	switch {
	case loop != nil:
		if loop.cells[key] == nil {
			loop.cells[key] = new(cell)
		}
		return loop.cells[key]
	case key.frame != nil:
		return ev.framed.at(key)
	}
	ev.prepare.Do(func() { ev.roots = make([]cell, len(ev.p.Exprs)+1) })
	return &ev.roots[key.x]
}

// located gives err a position unless it has one.
func located(err error, pos diag.Pos) error {
	switch e := err.(type) { //nolint:errorlint // a wrapped diagnostic keeps its wrapper's text
	case nil, diag.List:
		return err
	case *diag.Diagnostic:
		if !e.Pos.IsZero() || pos.IsZero() {
			return e
		}
		moved := *e
		moved.Pos = pos
		return respell(&moved)
	}
	return respell(&diag.Diagnostic{Code: "evaluation", Summary: err.Error(), Pos: pos, Cause: err})
}

func (ev *Evaluator) compute(x ir.ExprID, at environment) (starlark.Value, error) {
	e := ev.p.Expr(x)
	switch e.Op {
	case ir.OpRef:
		v, err := fromHost(ev.host.Node(ir.NodeID(e.Ref), at.frame))
		return ops.Handle(v), unreadable(err)
	case ir.OpInput:
		v, err := fromHost(ev.host.Input(e.Text))
		return v, unreadable(err)
	case ir.OpUpstream:
		return ev.upstream(e), nil
	case ir.OpEachKey, ir.OpEachValue:
		return ev.each(e, at.frame)
	case ir.OpVar:
		if at.loop == nil {
			return nil, errors.New("the variable of a late comprehension is used outside it")
		}
		return at.loop.item, nil
	case ir.OpCond:
		return ev.cond(e, at)
	case ir.OpTry:
		return ev.try(e, at)
	case ir.OpFor:
		return ev.loop(e, at)
	case ir.OpOver:
		return ev.collect(e, at, ev.eval)
	case ir.OpAt:
		return ev.instance(e, at)
	case ir.OpPick:
		return ev.pick(e, at)
	}
	args := make([]starlark.Value, len(e.Args))
	for i, arg := range e.Args {
		v, err := ev.eval(arg, at)
		if err != nil {
			return nil, err
		}
		args[i] = v
	}
	if e.Op == ir.OpProviderCall || e.Op == ir.OpHCL {
		return ev.foreign(e, args)
	}
	return ops.Apply(ev.p, x, args, ev.fns)
}

// upstream returns the outputs of another stack. Its defaults are a constant.
func (ev *Evaluator) upstream(e *ir.Expr) starlark.Value {
	var defaults map[string]cty.Value
	if len(e.Args) > 0 {
		object, _ := ev.p.Constant(e.Args[0])
		defaults = object.AsValueMap()
	}
	return ops.FromCty(ev.p.Upstream(ir.UpstreamID(e.Ref)).Value(defaults))
}

// foreign computes the operations that work on cty values.
func (ev *Evaluator) foreign(e *ir.Expr, args []starlark.Value) (starlark.Value, error) {
	toCty := writtenOut
	if e.Op == ir.OpHCL {
		toCty = ops.ToCty
	}
	values := make([]cty.Value, len(args))
	for i, arg := range args {
		v, err := toCty(arg)
		if err != nil {
			return nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
		values[i] = v
	}
	if e.Op == ir.OpHCL {
		return fromHost(ev.hcl.Eval(e, values))
	}
	return fromHost(ev.host.Call(ir.ProviderID(e.Ref), e.Text, values))
}

func fromHost(v cty.Value, err error) (starlark.Value, error) {
	if err != nil {
		return nil, err
	}
	return ops.FromCty(v), nil
}
