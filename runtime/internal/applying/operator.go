package applying

import (
	"slices"
	"strings"

	"github.com/engine/engine/internal/owed"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/enforce"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/order"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provision"
	"github.com/engine/engine/runtime/internal/ripple"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/trigger"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// An operator makes the operations of a plan. Its methods take the position of a step,
// and run side by side.
type operator struct {
	run      *run.Run
	planID   string
	steps    []*plan.Step
	admitted *admission
	// snap is the state after the opening record. It does not change while steps run.
	snap *state.Snapshot
	// serial is that of the revision which this apply writes.
	serial   uint64
	prior    *view.View
	values   *values
	progress *progress
	journal  *journal
	guard    *enforce.Guard
	ripples  *ripple.Watch
}

// operations returns the work of each vertex of o. A join has none.
func (op *operator) operations(o *order.Order) []operation {
	all := make([]operation, len(o.After))
	for i, step := range op.steps {
		switch step.Decision {
		case plan.Create, plan.Replace:
			all[i] = operation{i, plan.Create, op.write}
		case plan.Update:
			all[i] = operation{i, plan.Update, op.write}
		case plan.Read:
			all[i] = operation{i, plan.Read, op.read}
		case plan.Rerun:
			all[i] = operation{i, plan.Rerun, op.runAction}
			if step.Invocation != nil {
				all[i].do = op.invoke
			}
		case plan.NoOp, plan.Skip, plan.Eval:
			if plan.WorkOf(step).Evaluates {
				all[i] = operation{step: i, do: op.evaluate}
			}
		}
		if vertex, ok := o.Rehearsals[i]; ok {
			all[vertex] = operation{step: i, do: op.rehearse}
		}
		if vertex, ok := o.Deletes[i]; ok && (step.Decision == plan.Forget || step.Retain) {
			all[vertex] = operation{i, plan.Forget, op.forget}
		} else if ok {
			all[vertex] = operation{i, plan.Destroy, op.delete}
		}
	}
	for i, gate := range op.guard.Gates() {
		all[o.Gates[i]] = gateOperation(op, gate)
	}
	return all
}

// read reads a data source that the plan could not.
func (op *operator) read(i int) error {
	f, err := op.values.finalize(op.steps[i])
	if err != nil {
		return err
	}
	value, err := f.remote.ReadData(f.config, op.values.final.Meta)
	if err != nil {
		if err := f.in.Tolerate(err); err != nil {
			return err
		}
		return op.guard.Check(i, f.in.Unknown(), f.config)
	}
	if err := op.guard.Check(i, value, f.config); err != nil {
		return err
	}
	result, err := f.in.Encode(state.Object{Applied: f.remote.Digest(f.config)}, value, libraries.Object{})
	if err != nil {
		return err
	}
	if err := op.journal.conclude(f.step, put(f.step.Address, result)); err != nil {
		return err
	}
	op.progress.publish(i, value)
	return op.values.final.Check(f.in, f.in.Node.Post)
}

// evaluate finishes a step without a change: it checks the conditions that were
// unknown, and stores what its triggers and destroy provisioners now say.
func (op *operator) evaluate(i int) error {
	step, final := op.steps[i], op.values.final
	in, err := op.values.instance(step)
	if err != nil {
		return err
	}
	if err := final.Check(in, slices.Concat(in.Node.Pre, in.Node.Post)); err != nil || in.Node.Kind != stateref.Resource {
		return err
	}
	if !op.admitted.covers(step.Address) {
		return nil // another run may have stored newer triggers, or deleted the object
	}
	old := op.snap.Object(step.Address, "")
	updated := *old
	updated.Triggers, err = trigger.Seen(final, in, plan.WorkOf(step).Seen)
	if err != nil {
		return err
	}
	updated.Triggers = owed.With(updated.Triggers, plan.WorkOf(step).Debts)
	updated.Sightings = plan.WorkOf(step).Sightings
	updated.OnDestroy, err = provision.Storable(op.run, final, in)
	if err != nil || object.Same(old, &updated) {
		return err
	}
	return op.journal.conclude(step, put(step.Address, &updated))
}

// put returns the record that stores the current object at addr.
func put(addr stateref.Address, o *state.Object) state.Record {
	return state.Record{Puts: []state.Put{{Address: addr, Object: o}}}
}

// deposedKey is the random end of the plan's ID. A plan deposes one object per address.
func (op *operator) deposedKey() string { return strings.ToLower(op.planID[len(op.planID)-8:]) }
