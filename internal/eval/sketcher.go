package eval

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/eval/ops"
	"github.com/engine/engine/internal/eval/sketch"
	"github.com/engine/engine/lang/ir"
)

// Sketch is [Evaluator.Value] with the known parts of unknown strings; see package [sketch]. It
// returns false if it can add nothing to the value. Marks follow as ever.
func (ev *Evaluator) Sketch(x ir.ExprID, at *ir.Frame) (cty.Value, bool) {
	s := &ev.sketcher
	if s.traits(x)&sketch.Writes == 0 {
		return cty.NilVal, false
	}
	drawn := s.of(x, environment{frame: at})
	if drawn == nil {
		return cty.NilVal, false
	}
	v, err := writtenOut(drawn)
	return v, err == nil
}

// A sketcher computes each sketch once, as its evaluator does each value. Its methods return
// nil where they know no more than the value tells.
type sketcher struct {
	ev      *Evaluator
	cells   memo[cellKey, cell]
	reals   memo[cellKey, cell]
	prepare sync.Once
	// reached holds the traits of each expression by its ID, plus one once they are known.
	reached []atomic.Uint32
}

// A sketchedTurn is what an iteration holds while its loop is sketched.
type sketchedTurn struct {
	item  starlark.Value // nil if the item has no sketch
	cells map[cellKey]starlark.Value
}

// traits gathers those of x and of all that it may copy, without evaluating anything.
func (s *sketcher) traits(x ir.ExprID) sketch.Traits {
	e := s.ev.p.Expr(x)
	if len(e.Args) == 0 && e.Op != ir.OpEachValue && e.Op != ir.OpHCL || e.Op == ir.OpRef {
		return 0
	}
	s.prepare.Do(func() { s.reached = make([]atomic.Uint32, len(s.ev.p.Exprs)+1) })
	if known := s.reached[x].Load(); known != 0 {
		return sketch.Traits(known - 1)
	}
	var traits sketch.Traits
	switch {
	case e.Op == ir.OpHCL:
		traits = s.ev.hcl.Traits(e)
	case e.Op == ir.OpEachValue:
		traits = s.traits(s.ev.p.Repeat(ir.RepeatID(e.Ref)).Over)
	case ops.Writes(e):
		traits = sketch.Writes
	}
	for i, arg := range e.Args {
		if ops.Copies(s.ev.p, e, i) {
			traits |= s.traits(arg)
		}
	}
	s.reached[x].Store(uint32(traits) + 1)
	return traits
}

func (s *sketcher) of(x ir.ExprID, at environment) starlark.Value {
	at = s.ev.narrow(x, at)
	if at.loop == nil && s.traits(x) == 0 {
		return nil
	}
	key := cellKey{x, at.frame}
	if at.loop == nil {
		c := s.cells.at(key)
		c.once.Do(func() { c.v = s.guarded(x, at) })
		return c.v
	}
	drawn, done := at.loop.sketched.cells[key]
	if !done {
		drawn = s.guarded(x, at)
		at.loop.sketched.cells[key] = drawn
	}
	return drawn
}

// orValue returns the sketch of x if it has one, and else its value, or nil if that fails.
func (s *sketcher) orValue(x ir.ExprID, at environment) starlark.Value {
	if drawn := s.of(x, at); drawn != nil {
		return drawn
	}
	return s.value(x, at)
}

func (s *sketcher) value(x ir.ExprID, at environment) starlark.Value {
	return orNil(s.ev.eval(x, at))
}

func orNil(v starlark.Value, err error) starlark.Value {
	if err != nil {
		return nil
	}
	return v
}

// guarded draws only what is partly unknown, and not secret as a whole. So a branch or an
// element that a secret has chosen is never drawn.
func (s *sketcher) guarded(x ir.ExprID, at environment) (drawn starlark.Value) {
	defer func() {
		// cty reports some bad operands by panicking, and no plan may fail for want of a sketch.
		if recover() != nil {
			drawn = nil
		}
	}()
	v := s.value(x, at)
	if v == nil || !ops.Sketchable(v) {
		return nil
	}
	return s.draw(x, at)
}

func (s *sketcher) draw(x ir.ExprID, at environment) starlark.Value {
	switch e := s.ev.p.Expr(x); e.Op {
	case ir.OpVar:
		return at.loop.sketched.item
	case ir.OpEachValue:
		return s.eachValue(e, at.frame)
	case ir.OpCond:
		return s.branch(e, at)
	case ir.OpFor:
		return s.loop(e, at)
	case ir.OpOver:
		return s.over(e, at)
	case ir.OpAt, ir.OpPick:
		return s.chosen(e, at)
	}
	return s.operation(x, at)
}

func (s *sketcher) operation(x ir.ExprID, at environment) starlark.Value {
	e := s.ev.p.Expr(x)
	args := make([]starlark.Value, len(e.Args))
	differs := ops.Writes(e) || e.Op == ir.OpHCL && s.ev.hcl.Traits(e) != 0
	for i, arg := range e.Args {
		if ops.Copies(s.ev.p, e, i) {
			args[i] = s.of(arg, at)
			differs = differs || args[i] != nil
		}
	}
	if !differs {
		return nil
	}
	if e.Op == ir.OpHCL {
		return s.hcl(e, args, at)
	}
	for i, arg := range e.Args {
		if args[i] == nil {
			args[i] = s.value(arg, at)
		}
	}
	if slices.Contains(args, nil) {
		return nil
	}
	return ops.Sketch(s.ev.p, x, args, s.ev.fns)
}

func (s *sketcher) hcl(e *ir.Expr, drawn []starlark.Value, at environment) starlark.Value {
	values := make([]cty.Value, len(e.Args))
	sketches := make([]cty.Value, len(e.Args))
	for i, arg := range e.Args {
		var err error
		values[i], err = ops.ToCty(s.real(arg, drawn[i], at))
		sketches[i] = values[i]
		if err == nil && drawn[i] != nil {
			sketches[i], err = ops.ToCty(drawn[i])
		}
		if err != nil {
			return nil
		}
	}
	v, ok := s.ev.hcl.Sketch(e, values, sketches)
	if !ok {
		return nil
	}
	return ops.FromCty(v)
}

// real returns the value of x, without what its sketch has found to rest on the order of a set.
func (s *sketcher) real(x ir.ExprID, drawn starlark.Value, at environment) starlark.Value {
	at = s.ev.narrow(x, at)
	if drawn == nil || at.loop != nil || s.traits(x)&sketch.Iterates == 0 {
		return s.value(x, at)
	}
	c := s.reals.at(cellKey{x, at.frame})
	c.once.Do(func() {
		c.v = ops.Unknown(cty.DynamicPseudoType)
		if v, err := ops.ToCty(drawn); err == nil {
			c.v = ops.FromCty(sketch.Real(v))
		}
	})
	return c.v
}

func (s *sketcher) branch(e *ir.Expr, at environment) starlark.Value {
	test, _ := ops.Top(s.value(e.Args[0], at))
	switch {
	case test == nil:
		return nil
	case bool(test.Truth()):
		return s.of(e.Args[1], at)
	}
	return s.of(e.Args[2], at)
}

// elements returns those of a known list, tuple or dict.
func elements(v starlark.Value) ([]starlark.Value, bool) {
	top, _ := ops.Top(v)
	seq, ok := top.(starlark.Iterable)
	if !ok {
		return nil, false
	}
	return slices.Collect(starlark.Elements(seq)), true
}

func (s *sketcher) loop(e *ir.Expr, at environment) starlark.Value {
	items, known := elements(s.value(e.Args[0], at))
	sketches, _ := elements(s.orValue(e.Args[0], at))
	if !known || len(sketches) != len(items) {
		return nil
	}
	lists := make([]starlark.Value, len(items))
	for i, item := range items {
		turn := &iteration{
			outer: at.loop, variable: e.Args[1], item: item, cells: map[cellKey]*cell{},
			sketched: &sketchedTurn{item: sketches[i], cells: map[cellKey]starlark.Value{}},
		}
		lists[i] = s.orValue(e.Args[2], environment{at.frame, turn})
		if lists[i] == nil {
			return nil
		}
	}
	return orNil(ops.Concat(lists))
}

func (s *sketcher) over(e *ir.Expr, at environment) starlark.Value {
	return orNil(s.ev.collect(e, at, func(x ir.ExprID, at environment) (starlark.Value, error) {
		if drawn := s.of(x, at); drawn != nil {
			return drawn, nil
		}
		return s.ev.eval(x, at)
	}))
}

// chosen draws the one instance or element that a known key selects.
func (s *sketcher) chosen(e *ir.Expr, at environment) starlark.Value {
	key := ops.Whole(s.value(e.Args[1], at)).Plain
	if key == nil {
		return nil
	}
	if e.Op == ir.OpPick {
		element, err := s.ev.element(e.Args[0], key)
		if err != nil {
			return nil
		}
		return s.of(element, at)
	}
	frame, err := s.ev.find(ir.RepeatID(e.Ref), at.frame, key)
	if err != nil {
		return nil
	}
	return s.of(e.Args[0], environment{frame, at.loop})
}

// eachValue looks up the instance's key in the sketch of a dict.
func (s *sketcher) eachValue(e *ir.Expr, frame *ir.Frame) starlark.Value {
	collection, _ := ops.Top(s.of(s.ev.p.Repeat(ir.RepeatID(e.Ref)).Over, environment{frame: frame.Parent}))
	dict, isDict := collection.(*starlark.Dict)
	bound, isBound := s.ev.bindings.Load(frame)
	if !isDict || !isBound {
		return nil
	}
	drawn, _, _ := dict.Get(bound.(*binding).key)
	return drawn
}
