package eval

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/ops"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// An expansionKey names a Repeat under one instance of the Repeats around it.
type expansionKey struct {
	repeat ir.RepeatID
	parent *ir.Frame
}

// A binding is the each.key and each.value of one instance.
type binding struct{ key, value starlark.Value }

// An expansion holds the instances of a Repeat.
type expansion struct {
	once    sync.Once
	known   bool
	count   bool
	ordered []*ir.Frame // as in the collection
	sorted  []*ir.Frame
	byKey   map[stateref.Key]*ir.Frame
	err     error

	placeholderOnce sync.Once
	placeholder     *ir.Frame
}

// Expand returns a frame for each element of r's collection, sorted by key, and
// the same ones each time. The caller must not change the slice.
func (ev *Evaluator) Expand(r ir.RepeatID, parent *ir.Frame) (frames []*ir.Frame, known bool, err error) {
	x := ev.expand(r, parent)
	return x.sorted, x.known, x.err
}

func (ev *Evaluator) expand(r ir.RepeatID, at *ir.Frame) *expansion {
	repeat := ev.p.Repeat(r)
	parent := at.Up(repeat.Parent)
	x := ev.expansions.at(expansionKey{r, parent})
	x.once.Do(func() {
		in, err := ev.instancesOf(repeat, parent)
		x.err = located(err, repeat.Pos)
		if in == nil {
			return
		}
		x.known = true
		x.count = in.Count
		x.byKey = make(map[stateref.Key]*ir.Frame, len(in.Keys))
		for i, key := range in.Keys {
			frame := &ir.Frame{Parent: parent, Repeat: r, Key: key}
			ev.bindings.Store(frame, &binding{in.KeyValues[i], in.Values[i]})
			x.ordered = append(x.ordered, frame)
			x.byKey[key] = frame
		}
		x.sorted = slices.SortedFunc(slices.Values(x.ordered), func(a, b *ir.Frame) int { return a.Key.Compare(b.Key) })
	})
	return x
}

func (ev *Evaluator) instancesOf(repeat *ir.Repeat, parent *ir.Frame) (*ops.Instances, error) {
	v, err := ev.eval(repeat.Over, environment{frame: parent})
	if err != nil {
		return nil, err
	}
	in, err := ops.InstancesOf(v, repeat.Form)
	if ev.Blur.hidesKeys(repeat) {
		return nil, err
	}
	if in != nil && ev.instances.Add(int64(len(in.Keys))) > ir.MaxInstances {
		return nil, ops.ErrTooManyInstances
	}
	return in, err
}

// Placeholder returns a frame without a key, in which each.key and each.value are
// unknown. It stands for any instance of r.
func (ev *Evaluator) Placeholder(r ir.RepeatID, parent *ir.Frame) *ir.Frame {
	parent = parent.Up(ev.p.Repeat(r).Parent)
	x := ev.expansions.at(expansionKey{r, parent})
	x.placeholderOnce.Do(func() { x.placeholder = &ir.Frame{Parent: parent, Repeat: r} })
	return x.placeholder
}

func (ev *Evaluator) each(e *ir.Expr, frame *ir.Frame) (starlark.Value, error) {
	if frame == nil {
		return nil, diag.Errorf(e.Pos, "unbound-each", "each is used without for_each")
	}
	var b binding
	if bound, ok := ev.bindings.Load(frame); ok {
		b = *bound.(*binding)
	} else if frame.Key.IsZero() {
		repeat := ev.p.Repeat(frame.Repeat)
		collection := ops.Either(ev.tentative(environment{frame: frame.Parent}, repeat.Over)...)
		b.key, b.value = ops.Each(collection, repeat.Form)
	} else {
		return nil, errors.New("the frame belongs to another evaluator")
	}
	if e.Op == ir.OpEachKey {
		return b.key, nil
	}
	return b.value, nil
}

// collect computes an OpOver from what instance gives for each binding.
func (ev *Evaluator) collect(e *ir.Expr, at environment, instance func(ir.ExprID, environment) (starlark.Value, error)) (starlark.Value, error) {
	x := ev.expand(ir.RepeatID(e.Ref), at.frame)
	if !x.known {
		return ops.Unknown(cty.DynamicPseudoType), x.err
	}
	op := ir.OpList
	parts := make([]starlark.Value, 0, len(x.ordered))
	if !x.count {
		op = ir.OpDict
	}
	for _, frame := range ev.Blur.shown(x) {
		v, err := instance(e.Args[0], environment{frame, at.loop})
		if err != nil {
			return nil, err
		}
		if !x.count {
			bound, _ := ev.bindings.Load(frame)
			parts = append(parts, bound.(*binding).key)
		}
		parts = append(parts, v)
	}
	return ops.Literal(op, parts)
}

// At returns the one binding that the OpAt x reads. It is false if the key or the
// expansion is unknown, missing or in error.
func (ev *Evaluator) At(x ir.ExprID, at *ir.Frame) (*ir.Frame, bool) {
	e := ev.p.Expr(x)
	key, ok := ev.knownKey(e, at)
	if !ok {
		return nil, false
	}
	frame, _ := ev.find(ir.RepeatID(e.Ref), at, key)
	return frame, frame != nil
}

func (ev *Evaluator) instance(e *ir.Expr, at environment) (starlark.Value, error) {
	v, err := ev.eval(e.Args[1], at)
	if err != nil {
		return nil, err
	}
	key := ops.Whole(v)
	if x := ev.expand(ir.RepeatID(e.Ref), at.frame); !x.known || key.Plain == nil {
		return ops.Mark(ops.Unknown(cty.DynamicPseudoType), key.Marks), x.err
	}
	frame, err := ev.find(ir.RepeatID(e.Ref), at.frame, key.Plain)
	if err != nil {
		return nil, ops.Hide(err, key.Marks, "indexing")
	}
	v, err = ev.eval(e.Args[0], environment{frame, at.loop})
	if err != nil {
		return nil, err
	}
	return ops.Mark(v, key.Marks), nil
}

func (ev *Evaluator) find(r ir.RepeatID, at *ir.Frame, v starlark.Value) (*ir.Frame, error) {
	x := ev.expand(r, at)
	form := ev.p.Repeat(r).Form
	key, ok := ops.KeyOf(v)
	text, isText := key.Text()
	n, isInt := key.Int()
	switch {
	case isInt && n < 0 && x.count && form == ir.FormScript:
		key = stateref.IntKey(n + len(x.ordered))
	case isInt && form == ir.FormForEach: // HCL converts a key to the type that is needed
		key = stateref.StringKey(strconv.Itoa(n))
	case isText && form == ir.FormCount:
		if n, err := strconv.Atoi(text); err == nil {
			key = stateref.IntKey(n)
		}
	}
	if frame := x.byKey[key]; ok && frame != nil {
		return frame, nil
	}
	return nil, fmt.Errorf("key %s is not among the %d instances", v, len(x.ordered))
}
