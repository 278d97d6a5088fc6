// Package inspecting computes a program's expressions from what a state or a plan holds,
// without asking how any object is now.
package inspecting

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/runtime/internal/refactor"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// Values returns the value of each expression. file may be nil.
func Values(r *run.Run, snap *state.Snapshot, file *plan.File, expressions []ir.ExprID) ([]cty.Value, error) {
	if file != nil && file.State != snap.Position {
		// What the plan left alone may have changed since, so the state cannot speak for it.
		snap = &state.Snapshot{}
	}
	moved, err := refactor.Resolve(r.Index, snap)
	if err != nil {
		return nil, err
	}
	objects := &objects{run: r, stored: moved.Snapshot, secrets: givenSecrets(r.Program)}
	if file != nil {
		objects.planned = stepsByAddress(file, moved.Moves)
	}
	evaluator := r.Views.New(view.Once(objects.node)).Evaluator()
	values := make([]cty.Value, len(expressions))
	for i, x := range expressions {
		values[i], err = evaluator.Value(x, nil)
		if err != nil {
			return nil, r.Outcome(withoutSecrets(diag.From(err), r.Log.Secrets()))
		}
	}
	return values, nil
}

func givenSecrets(p *ir.Program) []string {
	secrets := slices.Clone(p.Masked)
	for _, in := range p.Inputs {
		if !in.Value.IsZero() {
			secrets = append(secrets, redact.Texts(in.Marked(in.Value.Value))...)
		}
	}
	return secrets
}

func withoutSecrets(problems diag.List, secrets *redact.Secrets) diag.List {
	for _, d := range problems {
		d.Summary = secrets.Redact(d.Summary)
		d.Detail = secrets.Redact(d.Detail)
		d.Hint = secrets.Redact(d.Hint)
	}
	return problems
}

// stepsByAddress returns the steps of current objects, by the address that the program has for each.
func stepsByAddress(file *plan.File, moves []state.Move) map[stateref.Address]*plan.Step {
	movedTo := map[stateref.Address]stateref.Address{}
	if file.Options.RefreshOnly {
		// Such a plan moves nothing, so its steps have the old addresses.
		for _, m := range moves {
			movedTo[m.From] = m.To
		}
	}
	steps := map[stateref.Address]*plan.Step{}
	for _, step := range file.Steps {
		if step.Deposed != "" || step.Invocation != nil {
			continue
		}
		address, moves := movedTo[step.Address]
		if !moves {
			address = step.Address
		}
		steps[address] = step
	}
	return steps
}

// objects is the source of a view.
type objects struct {
	run     *run.Run
	stored  *state.Snapshot
	planned map[stateref.Address]*plan.Step
	// secrets are those of the program itself.
	secrets []string
}

func (o *objects) node(v *view.View, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
	in, err := o.run.Instances.Declared(id, frame)
	if err != nil {
		return cty.NilVal, err
	}
	value, err := o.value(v, in)
	if err != nil {
		return cty.NilVal, err
	}
	// State may be older than the mark on an input, and a provider may repeat a secret
	// in another attribute. With a mask on such a copy, what is computed from it is masked too.
	value = redact.MaskCopies(value, slices.Concat(o.secrets, redact.Texts(in.WithoutMeasures(value))))
	in.NoteSecrets(value)
	return value, nil
}

func (o *objects) value(v *view.View, in *object.Instance) (cty.Value, error) {
	step := o.planned[in.Address()]
	if step == nil {
		// A deferred step lacks the keys that the plan did not know.
		if whole := o.planned[in.Address().Template()]; whole != nil && whole.Decision == plan.Deferred {
			step = whole
		}
	}
	old := o.stored.Object(in.Address(), "")
	switch {
	case step != nil && step.After.Type() != cty.NilType:
		return step.After, nil
	case step != nil, old == nil, in.Schema == nil, in.Node.Lifecycle.OnDemand:
		return v.Absent(in)
	}
	if value, ok := in.Decode(old); ok {
		return value, nil
	}
	if in.Node.Kind != stateref.Resource {
		return v.Absent(in)
	}
	return upgraded(v, in, old)
}

// upgraded returns an object that was stored for another schema, which only its provider can read.
func upgraded(v *view.View, in *object.Instance, old *state.Object) (cty.Value, error) {
	if err := v.ChooseProvider(in); err != nil {
		return cty.NilVal, err
	}
	client, err := v.RequireClient(in.Provider)
	if err != nil {
		return cty.NilVal, err
	}
	loaded, err := in.Via(client).Upgrade(old)
	if err != nil {
		return cty.NilVal, err
	}
	return loaded.Value, nil
}
