package decide

import (
	"cmp"
	"errors"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/adoption"
	"github.com/engine/engine/runtime/internal/marks"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/provision"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

// resource decides a resource. An existing object is replaced for one of four causes,
// of which the first that applies is given:
//
//  1. It is tainted: its create did not finish, or a user has marked it.
//  2. The plan's Replace option names it.
//  3. Its replace_triggered_by fires.
//  4. Its provider cannot make one of the changes in place.
//
// forceReplacement finds the first three, and choose asks the provider about the fourth.
// Whether the old object is deleted before or after the new one is made is not decided
// here, since that depends on what uses it: see createFirst in package planning.
func (d *decision) resource() error {
	if err := d.forceReplacement(); err != nil {
		return err
	}
	node, work := d.in.Node, plan.WorkOf(d.step)
	// Even without a change, apply must store what triggers and provisioners now say.
	work.Evaluates = len(node.Provisioners)+len(node.Lifecycle.ReplaceTriggeredBy) > 0 ||
		d.old != nil && len(d.old.OnDestroy)+len(d.old.Triggers)+len(d.old.Sightings) > 0
	configDigest := d.remote().Digest(d.config)
	if stored, ok := d.trusted(configDigest); ok && d.step.Cause == "" {
		d.keep(stored)
		return nil
	}
	d.outcome.Touched = true
	prior, err := d.observe()
	if err != nil || d.outcome.Deferral != "" {
		return err
	}
	if err := d.remote().Validate(d.config); err != nil {
		return err
	}
	if err := d.choose(prior); err != nil {
		return err
	}
	if d.step.Decision == plan.NoOp {
		d.agreesWith(configDigest)
		return nil
	}
	// An ephemeral value may differ at apply, and the digest would not show it.
	if quick.Known(d.config) && !quick.HasMark(d.config, typecheck.Ephemeral) {
		work.Validated = configDigest
	}
	if d.step.Decision == plan.Update {
		return nil
	}
	d.step.Provisioners = len(provision.Declared(node, provision.OnCreate))
	return d.view.CheckProvisioners(d.in)
}

// forceReplacement gives the step a cause if the object must be replaced whatever its
// provider says.
func (d *decision) forceReplacement() error {
	fired, err := d.firedTrigger()
	switch {
	case err != nil || d.old == nil:
	case d.old.Tainted:
		d.because(plan.CauseTainted, "its create did not finish, or it was marked by hand (it is tainted)")
	case d.requested():
		d.because(plan.CauseRequested, diag.Replace.String()+" names it")
	case fired != "":
		d.because(plan.CauseTriggered, fired)
	}
	return err
}

// choose asks the provider what the config makes of prior, and so decides the step.
func (d *decision) choose(prior libraries.Object) error {
	step := d.step
	if prior.Value.IsNull() {
		step.Decision = plan.Create
		d.because("", "")
		return d.proposeNew(nil)
	}
	step.Decision = plan.Replace
	if step.Cause == plan.CauseTainted {
		// A half-made object is not fit to be compared with the config.
		return d.proposeNew(nil)
	}
	update, err := d.remote().Propose(prior, d.config, d.view.Meta)
	if err != nil {
		return err
	}
	step.Forces = update.Forces
	if step.Cause == "" && len(update.Forces) > 0 {
		step.Cause = plan.CauseCannotUpdate
	}
	if step.Cause != "" {
		return d.proposeNew(update.Object.Private)
	}
	after := update.Object.Value
	step.Decision = plan.Update
	if update.Same {
		step.Decision = plan.NoOp
		after = prior.Value
	}
	step.After = d.in.MarkPlanned(after, d.config, step.Before)
	return nil
}

// proposeNew plans the object that a create or a replacement makes.
func (d *decision) proposeNew(private []byte) error {
	create, err := d.remote().Propose(libraries.Object{Value: d.in.Null(), Private: private}, d.config, d.view.Meta)
	if err != nil {
		return err
	}
	d.step.After = d.in.MarkPlanned(create.Object.Value, d.config, d.in.Null())
	if d.step.Decision == plan.Replace {
		// As in Terraform, the delete gets this plan's private data. SDKv2 keeps its timeouts
		// there, so one that the program has just raised applies to the old object too.
		plan.WorkOf(d.step).Private = create.Object.Private
	}
	return nil
}

// agreesWith records that an unchanged object is as that config wants it.
func (d *decision) agreesWith(configDigest string) {
	d.outcome.Object.Applied = configDigest
	marks.Record(d.outcome.Object, d.step.After)
	if object.Same(d.old, d.outcome.Object) {
		d.outcome.Object = d.old // one copy is enough
	}
}

// observe finds the object as it is now, from state or by import. Its value is
// null if there is none.
func (d *decision) observe() (libraries.Object, error) {
	none := libraries.Object{Value: d.in.Null()}
	d.step.Before = none.Value
	now, err := d.load()
	if err != nil || now == nil {
		return none, err
	}
	now.Describe(d.step)
	d.outcome.Object, err = now.Refreshed(d.in, cmp.Or(d.old, &state.Object{}))
	if now.Gone {
		return none, err
	}
	return now.Object, err
}

// load returns nil if there is neither a stored object nor one to import.
func (d *decision) load() (*object.Loaded, error) {
	prior := d.decider.request.Prior
	if d.old != nil {
		if d.in.Rebinds(d.old) {
			d.step.Rebound = &d.old.Binding
		}
		client := d.clientForReading()
		d.decider.request.Ahead.Using(d.in.Provider, client)
		return prior.Load(d.in, client, d.old)
	}
	req, err := d.decider.imports.For(d.view, d.in)
	if errors.Is(err, adoption.ErrUnknown) {
		d.outcome.Deferral = d.visit.NotKnown("the ID to import is")
		return nil, nil
	}
	if err != nil || req == nil {
		return nil, err
	}
	d.step.Import = cmp.Or(d.decider.run.Log.Secrets().Redact(req.ID), "(by identity)")
	return d.remote().Import(*req, prior.Meta)
}

// clientForReading returns the client through which an existing object is read: the
// planned one, unless that rests on changes that have not been made yet.
func (d *decision) clientForReading() *provider.Client {
	if !d.visit.ProviderPending() {
		return d.client
	}
	// The program may not fit the old state; then there is no prior config.
	before, _ := d.decider.request.Prior.View().Client(d.in.Provider)
	return cmp.Or(before, d.client)
}
