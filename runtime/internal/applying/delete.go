package applying

import (
	"cmp"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/provision"
	"github.com/engine/engine/state"
)

// leaving returns where the object that a step removes lies by then. A create-first
// replacement has deposed it.
func (op *operator) leaving(step *plan.Step) state.Put {
	removal := state.Put{Address: step.Address, Deposed: step.Deposed}
	if step.Decision == plan.Replace && step.CreateFirst {
		removal.Deposed = op.deposedKey()
	}
	return removal
}

// forget drops an object from state, and asks no provider.
func (op *operator) forget(i int) error {
	return op.journal.conclude(op.steps[i], state.Record{Puts: []state.Put{op.leaving(op.steps[i])}})
}

// delete runs an object's destroy provisioners, and has its provider delete it.
func (op *operator) delete(i int) error {
	step := op.steps[i]
	old := op.snap.Object(step.Address, step.Deposed)
	in, client, err := op.deleter(step, old)
	if err != nil {
		return err
	}
	in.NoteSecrets(step.Before)
	meta, err := op.prior.Meta(in)
	if err != nil {
		return err
	}
	op.ripples.Before(i, in, in.Via(client), step.Before)
	ctx, cancel := in.Deadline(op.run.Context)
	defer cancel()
	commands, err := provision.BeforeDelete(op.run, op.prior, in, old, step.Before)
	if err == nil {
		err = op.runCommands(ctx, i, commands)
	}
	if err != nil {
		return in.Overdue(ctx, err)
	}

	removal := op.leaving(step)
	in.Slot.Deposed = removal.Deposed
	intent, err := op.journal.announce(in, state.Delete)()
	if err != nil {
		return err
	}
	prior := in.Existing(step.Before, old)
	planned := libraries.Object{Value: in.Null(), Private: plan.WorkOf(step).Private, Identity: prior.Identity}
	answer, err := in.Via(client).Apply(ctx, libraries.ApplyRequest{Prior: prior.Value, Planned: planned, Config: in.Null(), Meta: meta})
	record := state.Record{Close: []string{intent}}
	switch left := answer.New; {
	case !answer.Certain:
		return in.Overdue(ctx, err) // and the intent stays open
	case !left.Value.IsNull():
		err = cmp.Or(err, error(in.Misbehaved("did not delete the object", &objchange.Violation{Text: "still exists after a successful delete"})))
		base := *old
		base.Applied = ""
		// If what is left cannot be stored, state keeps the object as it was.
		removal.Object, _ = in.Encode(base, in.MarkStored(cty.UnknownAsNull(left.Value), old), left)
		if removal.Object != nil {
			record.Puts = []state.Put{removal}
		}
	case err == nil:
		record.Puts = []state.Put{removal}
		return errors.Join(in.Overdue(ctx, nil), op.journal.conclude(step, record))
	}
	return errors.Join(in.Overdue(ctx, err), op.journal.record(record))
}

// deleter returns the instance and client for deleting old.
func (op *operator) deleter(step *plan.Step, old *state.Object) (*object.Instance, *provider.Client, error) {
	in, err := op.run.Instances.Stored(plan.SlotOf(step), old.Binding)
	if err != nil {
		return nil, nil, err
	}
	if step.Node != 0 {
		in.Node = op.run.Program.Node(step.Node)
	}
	configuredBy := op.prior
	if plan.WorkOf(step).PlannedConfig {
		configuredBy = op.values.reviewed
	}
	client, err := configuredBy.RequireClient(in.Provider)
	return in, client, err
}
