package applying

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/event"
	"github.com/engine/engine/runtime/internal/marks"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/trigger"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
)

// runAction runs an action, unless its trigger turns out to be what it last ran with.
func (op *operator) runAction(i int) error {
	step := op.steps[i]
	f, err := op.values.finalize(step)
	if err != nil {
		return err
	}
	seen, err := trigger.OfAction(op.values.final, f.in, f.config)
	if err != nil {
		return err
	}
	old := op.snap.Object(step.Address, "")
	base := state.Object{Dependencies: plan.WorkOf(step).Dependencies, Linked: op.serial, Change: op.planID, Triggers: map[string]string{trigger.ActionKey: seen}}
	if step.Cause == plan.CauseUnknownConfig && seen != trigger.Always && old.Triggers[trigger.ActionKey] == seen {
		return op.skipAction(i, old, base)
	}
	if err := f.remote.Validate(f.config); err != nil {
		return err
	}
	if err := op.guard.Check(i, cty.NilVal, f.config); err != nil {
		return err
	}
	// Until it finishes, the old record must not let a later plan skip it.
	var puts []state.Put
	if old != nil {
		unfinished := *old
		unfinished.Tainted = true
		puts = put(step.Address, &unfinished).Puts
	}
	intent, err := op.journal.announce(f.in, state.Run, puts...)()
	if err != nil {
		return err
	}
	record, err := op.perform(i, f, base)
	record.Close = []string{intent}
	if err := errors.Join(err, op.journal.record(record)); err != nil {
		return err
	}
	return op.values.final.Check(f.in, f.in.Node.Post)
}

func (op *operator) skipAction(i int, old *state.Object, base state.Object) error {
	step := op.steps[i]
	same := *old
	same.Dependencies = base.Dependencies
	same.Linked = base.Linked
	same.Change = base.Change
	op.progress.publish(i, step.Before)
	op.printer(i)("skipped: its trigger turned out to be unchanged")
	return op.journal.record(put(step.Address, &same))
}

// perform runs the action of step i, and returns the record of its outputs.
func (op *operator) perform(i int, f *finalStep, base state.Object) (state.Record, error) {
	ctx, cancel := f.in.Deadline(op.run.Context)
	defer cancel()
	value, err := f.remote.Run(ctx, f.config, op.printer(i))
	if err != nil {
		return state.Record{}, f.in.Overdue(ctx, err)
	}
	// Dependents see what is kept, so that they see the same when it is skipped.
	value = marks.WithoutEphemeral(value)
	stored, err := f.in.Encode(base, value, libraries.Object{})
	if err != nil {
		return state.Record{}, err
	}
	op.progress.publish(i, value)
	return put(f.step.Address, stored), nil
}

// runCommands runs the provisioners of step i in turn, until one fails that may not.
func (op *operator) runCommands(ctx context.Context, i int, commands []view.Command) error {
	for _, c := range commands {
		client, err := op.values.final.RequireClient(c.Action.Provider)
		if err != nil {
			return err
		}
		_, err = c.Action.Via(client).Run(ctx, c.Config, op.printer(i))
		if err != nil && (!c.Tolerated || ctx.Err() != nil) {
			return err
		}
		op.run.Log.Warn(diag.From(err)...)
	}
	return nil
}

// printer returns what passes on the lines that the action or a provisioner of step i prints.
func (op *operator) printer(i int) func(line string) {
	step := op.steps[i]
	return func(line string) {
		op.run.Events.Send(event.Event{
			Kind: event.Output, Address: step.Address, TriggeredBy: plan.TriggeredBy(step), Decision: plan.Rerun, Step: i, Text: line,
		})
	}
}
