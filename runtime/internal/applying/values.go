package applying

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/stateref"
)

// values evaluates the program against the steps of a plan.
type values struct {
	run   *run.Run
	steps []*plan.Step
	// byAddress finds the step of each declared instance that is not deferred.
	byAddress map[stateref.Address]int
	// final has the nodes as the steps so far have left them, and reviewed as the plan showed them.
	final, reviewed *view.View
}

func newValues(r *run.Run, steps []*plan.Step, progress *progress) *values {
	v := &values{run: r, steps: steps, byAddress: make(map[stateref.Address]int, len(steps))}
	for i, step := range steps {
		if step.Node != 0 && step.Decision != plan.Deferred && step.Invocation == nil {
			v.byAddress[step.Address] = i
		}
		for _, value := range []cty.Value{step.Before, step.After} {
			if value.Type() != cty.NilType {
				// The numbers follow when the step runs, since only its schema tells which are secrets.
				r.Log.Secrets().Note(redact.WithoutMeasures(nil, value))
			}
		}
	}
	v.final = r.Views.New(v.source(progress.value))
	v.reviewed = r.Views.New(v.source(v.reviewedValue))
	return v
}

func (v *values) reviewedValue(i int) cty.Value { return v.steps[i].After }

// stepAt returns nil if the plan has no step for a declared instance at addr.
func (v *values) stepAt(addr stateref.Address) *plan.Step {
	if i, ok := v.byAddress[addr]; ok {
		return v.steps[i]
	}
	return nil
}

// source returns a source for one view, in which a node has the value that of gives for
// its step. An ephemeral has none there, and is opened when it is first read.
func (v *values) source(of func(step int) cty.Value) view.Source {
	open := view.Once(func(in *view.View, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
		ephemeral, err := v.run.Instances.Declared(id, frame)
		if err != nil {
			return cty.NilVal, err
		}
		return in.Fetch(ephemeral)
	})
	return func(in *view.View, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
		n := v.run.Program.Node(id)
		if n.Kind == ir.Check {
			return cty.NullVal(cty.DynamicPseudoType), nil
		}
		i, planned := v.byAddress[v.run.Program.Address(n, frame)]
		switch {
		case planned && of(i).Type() != cty.NilType:
			return of(i), nil
		case planned && n.Kind == stateref.Ephemeral:
			return open(in, id, frame)
		}
		absent, err := v.run.Instances.Declared(id, frame)
		if err != nil {
			return cty.NilVal, err
		}
		return in.Absent(absent)
	}
}

// instance returns the instance that step works on, in the final view.
func (v *values) instance(step *plan.Step) (*object.Instance, error) {
	return instanceIn(v.run, v.final, step)
}

func instanceIn(r *run.Run, in *view.View, step *plan.Step) (*object.Instance, error) {
	n := r.Program.Node(step.Node)
	frame, ok := in.Frame(r.Program.RepeatOf(n), plan.WorkOf(step).Keys)
	if !ok {
		return nil, &diag.Diagnostic{
			Code: "plan-mismatch", Address: step.Address.String(), Pos: n.Pos,
			Summary: "its for_each no longer has the key that was planned", Hint: "Make a new plan.",
		}
	}
	declared, err := r.Instances.Declared(step.Node, frame)
	if err != nil {
		return nil, err
	}
	return declared, in.ChooseProvider(declared)
}

// A finalStep is a step whose arguments and provider are final, and whose preconditions hold.
type finalStep struct {
	step   *plan.Step
	in     *object.Instance
	remote object.Remote
	config cty.Value
}

func (v *values) finalize(step *plan.Step) (*finalStep, error) {
	in, err := v.instance(step)
	if err != nil {
		return nil, err
	}
	in.NoteSecrets(step.Before)
	if err := v.final.Check(in, in.Node.Pre); err != nil {
		return nil, err
	}
	config, err := v.final.Config(in)
	if err != nil {
		return nil, err
	}
	client, err := v.final.Client(in.Provider)
	if err != nil {
		return nil, err
	}
	if client == nil || !quick.Known(config) {
		return nil, in.Errorf("plan-mismatch", "its arguments, or its provider's, are still not known")
	}
	return &finalStep{step: step, in: in, remote: in.Via(client), config: config}, nil
}
