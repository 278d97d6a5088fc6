package applying

import (
	"context"
	"errors"
	"slices"

	"github.com/engine/engine/internal/owed"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provision"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// store records a successful change, and runs the provisioners of a create. Until
// they have finished the object is tainted, so that a crash among them is not forgotten.
func (w *write) store(ctx context.Context, made libraries.Object) error {
	in, op := w.final.in, w.op
	before := w.step.Before
	var provisioners []ir.Provisioner
	if w.step.Decision != plan.Update {
		before = in.Null()
		provisioners = provision.Declared(in.Node, provision.OnCreate)
	}
	value := in.MarkPlanned(made.Value, w.final.config, before)
	op.progress.publish(w.index, value)
	base := w.base
	base.Tainted = len(provisioners) > 0
	// The object exists, so it is stored even if its destroy provisioners are at fault.
	var problem error
	base.OnDestroy, problem = provision.Storable(op.run, op.values.final, in)
	stored, err := in.Encode(base, value, made)
	if err != nil {
		return err
	}
	if problem == nil && len(provisioners) == 0 {
		return op.journal.conclude(w.step, w.outcome(stored))
	}
	if err := errors.Join(problem, op.journal.record(w.outcome(stored))); err != nil {
		return err
	}
	commands, err := op.values.final.Commands(in, provisioners)
	if err != nil {
		return err
	}
	if err := op.runCommands(ctx, w.index, commands); err != nil {
		return err
	}
	finished := *stored
	finished.Tainted = false
	return op.journal.record(put(w.step.Address, &finished))
}

// storePartial records what a failed change left.
func (w *write) storePartial(made libraries.Object) error {
	base := w.base
	base.Tainted = true
	if w.step.Decision == plan.Update {
		base = *w.widened()
		if made.Value.RawEquals(w.prior.Value) {
			base.Triggers = w.old().Triggers // Nothing has happened that an action should follow.
		}
	}
	base.Applied = ""
	stored, err := w.final.in.Encode(base, w.final.in.MarkPlanned(made.Value, w.final.config, w.step.Before), made)
	if err != nil {
		return err
	}
	return w.op.journal.record(w.outcome(stored))
}

// outcome returns the record of the new object. In a create-first replacement the same
// record deposes the old one, so neither is ever out of state.
func (w *write) outcome(stored *state.Object) state.Record {
	record := put(w.step.Address, stored)
	record.Close = []string{w.intent}
	if w.step.Decision == plan.Replace && w.step.CreateFirst {
		record.Puts = append(record.Puts, state.Put{Address: w.step.Address, Deposed: w.op.deposedKey(), Object: w.old()})
	}
	return record
}

// withdraw closes the intent of a write that is known not to have happened.
func (w *write) withdraw() {
	var record state.Record
	if w.widening() != nil {
		record = put(w.step.Address, w.old())
	}
	record.Close = []string{w.intent}
	_ = w.op.journal.record(record) // the journal keeps a failure
}

func (w *write) old() *state.Object { return w.op.snap.Object(w.step.Address, "") }

// widened returns the object of an update with both its old dependencies and its
// new ones. Until the update is known to have succeeded, it may use either. It has the
// update's debts too, since after a crash no plan could tell that the update was made.
func (w *write) widened() *state.Object {
	wide := *w.old()
	deps := slices.Concat(wide.Dependencies, plan.WorkOf(w.step).Dependencies)
	slices.SortFunc(deps, stateref.Address.Compare)
	wide.Dependencies = slices.Compact(deps)
	wide.Triggers = owed.With(wide.Triggers, plan.WorkOf(w.step).Debts)
	return &wide
}

// widening returns what to store with the intent, if this is an update that gains a
// dependency or a debt.
func (w *write) widening() []state.Put {
	if w.step.Decision != plan.Update {
		return nil
	}
	wide := w.widened()
	if wide.Equal(w.old()) {
		return nil
	}
	return put(w.step.Address, wide).Puts
}
