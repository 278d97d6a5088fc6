package applying

import (
	"cmp"
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/owed"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/runtime/internal/trigger"
	"github.com/engine/engine/state"
)

// A write is one create or update. It is validated and planned again with its final
// arguments, held to what was reviewed, announced, made and stored, in that order.
type write struct {
	op    *operator
	index int
	step  *plan.Step
	final *finalStep
	// digest is that of the final arguments.
	digest string
	// prior is the object to update, whose value is null for a create.
	prior    libraries.Object
	proposal *object.Proposal
	// base is all that the new object stores beside its value.
	base   state.Object
	intent string
}

// newWrite validates the final arguments of step i.
func (op *operator) newWrite(i int) (*write, error) {
	step := op.steps[i]
	f, err := op.values.finalize(step)
	if err != nil {
		return nil, err
	}
	w := &write{op: op, index: i, step: step, final: f, digest: f.remote.Digest(f.config), prior: libraries.Object{Value: f.in.Null()}}
	if step.Decision == plan.Update {
		w.prior = f.in.Existing(step.Before, op.snap.Object(step.Address, ""))
	}
	if w.digest == plan.WorkOf(step).Validated {
		return w, f.remote.Start() // so that no intent is open while it starts
	}
	return w, f.remote.Validate(f.config)
}

// rehearse lets the provider refuse a replacement while the old object still exists.
func (op *operator) rehearse(i int) error {
	w, err := op.newWrite(i)
	if err != nil {
		return err
	}
	return w.replan()
}

func (op *operator) write(i int) error {
	w, err := op.newWrite(i)
	if err != nil {
		return err
	}
	in, work := w.final.in, plan.WorkOf(w.step)
	w.base = state.Object{Dependencies: work.Dependencies, Linked: op.serial, Change: op.planID, Applied: w.digest}
	work.Flags.SetOn(&w.base)
	w.base.Sightings = work.Sightings
	w.base.Triggers, err = trigger.Seen(op.values.final, in, work.Seen)
	if err != nil {
		return err
	}
	w.base.Triggers = owed.With(w.base.Triggers, work.Debts)
	op.ripples.Before(i, in, w.final.remote, w.step.Before, w.final.config)
	if err := w.replanAndAnnounce(); err != nil {
		return err
	}
	ctx, cancel := in.Deadline(op.run.Context)
	defer cancel()
	if w.proposal.Same {
		err = w.store(ctx, w.prior)
	} else {
		err = w.change(ctx)
	}
	if err := in.Overdue(ctx, err); err != nil {
		return err
	}
	return op.values.final.Check(in, in.Node.Post)
}

// replan asks the provider again, and holds its answer to what was reviewed and to the
// rules that waited for it.
func (w *write) replan() (err error) {
	w.proposal, err = w.final.remote.Propose(w.prior, w.final.config, w.op.values.final.Meta)
	if err != nil {
		return err
	}
	v := objchange.Compatible(quick.Unmarked(w.step.After), w.proposal.Object.Value)
	if forces := w.proposal.Forces; len(forces) > 0 {
		v = &objchange.Violation{Path: cty.Path(forces[0]), Text: "now forces a replacement"}
	}
	if v == nil {
		return checkRules(w)
	}
	d := w.final.in.Origin().Errorf(v.Path, "plan-mismatch", "with its final arguments, the change differs from the reviewed plan")
	d.Detail = w.op.run.Log.Secrets().Redact(v.Error())
	return d.WithHint("It was not made. Make a new plan; if this happens again, report it to the provider's maintainers.")
}

// replanAndAnnounce writes the intent while the provider plans, so that a slow
// backend costs no time. It closes the intent again if the plan is refused.
func (w *write) replanAndAnnounce() (err error) {
	durable := w.op.journal.announce(w.final.in, w.operation(), w.widening()...)
	refused := sched.Recover(w.replan)
	w.intent, err = durable()
	if err == nil && refused != nil {
		w.withdraw()
	}
	return cmp.Or(refused, err)
}

func (w *write) operation() state.Operation {
	if w.prior.Value.IsNull() {
		return state.Create
	}
	return state.Update
}

// change has the provider make the object, and stores whatever came of that.
func (w *write) change(ctx context.Context) error {
	in := w.final.in
	answer, err := w.final.remote.Apply(ctx, libraries.ApplyRequest{
		Prior: w.prior.Value, Planned: w.proposal.Object, Config: quick.Unmarked(w.final.config), Meta: w.proposal.Meta,
	})
	made := answer.New
	if made.Value.IsNull() {
		if err == nil {
			// It claims success, so something may exist; the intent stays open.
			return in.Misbehaved("returned no object", &objchange.Violation{Text: "is null after a successful " + string(w.operation())})
		}
		if answer.Certain {
			w.withdraw()
		}
		return err
	}
	if !quick.Known(made.Value) {
		made.Value = cty.UnknownAsNull(made.Value)
		err = cmp.Or(err, error(in.Misbehaved("returned an incomplete object", &objchange.Violation{Text: "is still partly unknown"})))
	}
	if err == nil && !answer.Legacy {
		if v := objchange.Compatible(w.proposal.Object.Value, made.Value); v != nil {
			err = in.Misbehaved("made something other than it planned", v)
		}
	}
	if err != nil {
		return errors.Join(err, w.storePartial(made))
	}
	return w.store(ctx, made)
}
