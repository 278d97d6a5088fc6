// Package view evaluates a program against one account of what its nodes are.
//
// The same expression has several values in a run. Take a provider whose endpoint is the
// address of a cluster that the plan replaces:
//
//	view     a node is                  the endpoint is
//	prior    as state has it            the old address, through which objects are read and deleted
//	planned  as its step will leave it  unknown, so the provider's objects are deferred
//	final    as its step did leave it   the new address
//
// A [View] differs from another only in its [Source]. [Prior] is the one for prior state;
// the stages supply the others.
package view

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/eval"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/declared"
	"github.com/engine/engine/runtime/internal/memo"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// A Source gives the value of one instance of a node in v.
type Source func(v *View, id ir.NodeID, frame *ir.Frame) (cty.Value, error)

// Once returns a source that asks source only once for each instance. It serves one view.
func Once(source Source) Source {
	type instance struct {
		id    ir.NodeID
		frame *ir.Frame
	}
	var values memo.Map[instance, cty.Value]
	return func(v *View, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
		return values.Get(instance{id, frame}, func() (cty.Value, error) { return source(v, id, frame) })
	}
}

// A Maker makes the views of one run. Its fields must not change once it has made one.
type Maker struct {
	Index     *declared.Index
	Levels    *analysis.Levels
	Funcs     *funcs.Table
	Inputs    *Inputs
	Providers *provider.Pool
	Instances *object.Finder
	Leases    *object.Leases
	Log       *report.Log

	once    sync.Once
	forMeta *View // see StoredMeta
}

// A View is safe for concurrent use, if its source is.
type View struct {
	maker   *Maker
	program *ir.Program
	ev      *eval.Evaluator
	source  Source
	clients memo.Map[*provider.Provider, *provider.Client]
	// given holds the inputs of an [ir.Teardown].
	given map[string]cty.Value

	blindOnce sync.Once
	blind     *View // see CheckProvisioners
}

// New returns a view whose nodes come from source.
func (m *Maker) New(source Source) *View {
	v := &View{maker: m, program: m.Index.Program(), source: source}
	v.ev = eval.New(v.program, m.Levels, host{v}, m.Funcs)
	return v
}

// Stateless returns a view in which no node has an object, and blur hides more.
func (m *Maker) Stateless(blur eval.Blur) *View {
	v := m.New(Once(func(v *View, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
		in, err := m.Instances.Declared(id, frame)
		if err != nil {
			return cty.NilVal, err
		}
		return v.Absent(in)
	}))
	v.ev.Blur = blur
	return v
}

// Evaluator returns what computes the view's expressions.
func (v *View) Evaluator() *eval.Evaluator { return v.ev }

// Node returns the value of one instance of a node.
func (v *View) Node(id ir.NodeID, frame *ir.Frame) (cty.Value, error) { return v.source(v, id, frame) }

// Eval evaluates an expression that belongs to in.
func (v *View) Eval(in *object.Instance, x ir.ExprID) (cty.Value, error) {
	value, err := v.ev.Value(x, in.Frame)
	if err != nil {
		return cty.NilVal, in.Origin().Adopt(err)
	}
	return value, nil
}

// Output evaluates an output of the program.
func (v *View) Output(out *ir.Output) (cty.Value, error) {
	at := report.Origin{Name: "output." + out.Name, Pos: out.Pos}
	value, err := v.ev.Value(out.Value, nil)
	switch {
	case err != nil:
		return cty.NilVal, at.Adopt(err)
	case quick.HasMark(value, typecheck.Ephemeral):
		return cty.NilVal, at.Errorf(nil, "ephemeral", "an output cannot hold an ephemeral value, since outputs are stored")
	case out.Sensitive:
		return quick.Unmarked(value).Mark(typecheck.Sensitive), nil
	}
	return redact.MaskCopies(value, v.program.Masked), nil
}

// Fetch reads a data source or opens an ephemeral, if all that it needs is known.
func (v *View) Fetch(in *object.Instance) (cty.Value, error) {
	if on, err := v.Enabled(in); err != nil || !on.RawEquals(cty.True) {
		return v.Absent(in)
	}
	config, err := v.Config(in)
	if err != nil {
		return cty.NilVal, err
	}
	client, err := v.clientOf(in)
	if err != nil || client == nil || !quick.Known(config) {
		return in.Unknown(), err
	}
	if in.Node.Kind == stateref.Ephemeral {
		return v.maker.Leases.Open(in.Via(client), config)
	}
	return in.Via(client).ReadData(config, v.Meta)
}
