// Package settle computes the late parts of a script's value, so that a console can show it.
//
// Start with [Settler.Settle]. Its result is only to be printed: each secret in it has
// become a mask, and each unknown a note.
package settle

import (
	"encoding/json"
	"errors"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/eval/ops"
	"github.com/engine/engine/lang/internal/late"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/typecheck"
)

// Evaluate computes expressions at the top level of a program. The values have their marks.
type Evaluate = func(program *ir.Program, expressions []ir.ExprID) ([]cty.Value, error)

// A Settler serves one run of a script.
type Settler struct {
	Host *host.Host
	// Forwards holds the result for each placeholder that later() has left in the Program.
	Forwards map[ir.ExprID]ir.ExprID
	Evaluate Evaluate
}

// Settle returns a copy of v without late parts. Its plain parts keep their types and order.
func (s Settler) Settle(v starlark.Value) (starlark.Value, error) {
	if !late.HasLate(v) {
		return v, nil
	}
	found := &finder{host: s.Host}
	v = found.lower(v, 0)
	// A mistake that has been reported leaves an unknown behind, which must not pass for an answer.
	if err := errors.Join(found.err, s.Host.Problems.All().Err()); err != nil {
		s.Host.Problems.Clear()
		return nil, err
	}
	values, err := s.evaluate(found.expressions)
	if err != nil {
		return nil, err
	}
	return fill(v, values), nil
}

// A finder gathers the late parts of a value, so that they are computed together.
type finder struct {
	host        *host.Host
	expressions []ir.ExprID
	err         error
}

// A slot holds the place of a late part, by its index among the finder's expressions.
type slot struct {
	note
	index int
}

// lower copies v with a slot for each late part.
func (f *finder) lower(v starlark.Value, depth int) starlark.Value {
	if depth > ops.MaxNesting {
		f.err = ops.ErrTooDeep
	}
	if f.err != nil {
		return starlark.None
	}
	_, callable := v.(starlark.Callable)
	handle, isHandle := v.(late.Lowerer)
	switch {
	case isHandle && (!callable || late.IsLate(v)):
		v, f.err = handle.Lower()
		return f.lower(v, depth+1)
	case late.IsLate(v):
		got, err := f.host.Capture(v)
		if err != nil {
			f.err = err
			return starlark.None
		}
		f.expressions = append(f.expressions, got.Expr)
		return slot{index: len(f.expressions) - 1}
	}
	v, _ = ops.Rebuild(v, func(part starlark.Value) starlark.Value { return f.lower(part, depth+1) })
	return v
}

func fill(v starlark.Value, values []cty.Value) starlark.Value {
	if at, ok := v.(slot); ok {
		return fromCty(values[at.index])
	}
	v, _ = ops.Rebuild(v, func(part starlark.Value) starlark.Value { return fill(part, values) })
	return v
}

func fromCty(v cty.Value) starlark.Value {
	switch {
	case v.HasMark(typecheck.Ephemeral):
		return note("(ephemeral value)")
	case v.IsMarked():
		return note("(sensitive value)")
	case !v.IsKnown():
		return note("(known after apply)")
	}
	if plain := ops.Shallow(v, fromCty); plain != nil {
		return plain
	}
	return note("<" + v.Type().FriendlyName() + ">")
}

// evaluate puts the results of later() in their places first. That numbers the expressions
// anew, which would void the script's values, so it is done to a copy of the Program.
func (s Settler) evaluate(expressions []ir.ExprID) ([]cty.Value, error) {
	if len(s.Forwards) == 0 {
		return s.Evaluate(s.Host.Program, expressions)
	}
	data, err := json.Marshal(s.Host.Program)
	if err != nil {
		return nil, err
	}
	program := new(ir.Program)
	if err := json.Unmarshal(data, program); err != nil {
		return nil, err
	}
	// As outputs, the expressions are given their new numbers too.
	program.Outputs = nil
	for _, x := range expressions {
		program.Outputs = append(program.Outputs, &ir.Output{Value: x})
	}
	if program.Forward(s.Forwards) != 0 {
		return nil, errors.New("a value from later() is computed from itself")
	}
	renumbered := make([]ir.ExprID, len(expressions))
	for i, output := range program.Outputs {
		renumbered[i] = output.Value
	}
	return s.Evaluate(program, renumbered)
}

// A note is printed in the place of a value that cannot be shown.
type note string

func (n note) String() string      { return string(n) }
func (note) Type() string          { return "note" }
func (note) Freeze()               {}
func (note) Truth() starlark.Bool  { return true }
func (note) Hash() (uint32, error) { return 0, errors.New("unhashable type: note") }
