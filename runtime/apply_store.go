package runtime

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// widened returns the object of an update with both its old dependencies and its
// new ones. Until the update is known to have succeeded, it may use either.
func (a *applier) widened(step *Step) *state.Object {
	object := *a.snap.Object(step.Address, "")
	deps := slices.Concat(object.Dependencies, step.work.Dependencies)
	slices.SortFunc(deps, stateref.Address.Compare)
	object.Dependencies = slices.Compact(deps)
	return &object
}

// widening returns what to store with the intent of a step, if it is an update that
// gains a dependency.
func (a *applier) widening(step *Step) []state.Put {
	if step.Decision != Update {
		return nil
	}
	object := a.widened(step)
	if slices.Equal(object.Dependencies, a.snap.Object(step.Address, "").Dependencies) {
		return nil
	}
	return []state.Put{{Address: step.Address, Object: object}}
}

// withdraw closes the intent of a write that is known not to have happened.
func (a *applier) withdraw(step *Step, intent string) {
	record := state.Record{Close: []string{intent}}
	if a.widening(step) != nil {
		record.Puts = []state.Put{{Address: step.Address, Object: a.snap.Object(step.Address, "")}}
	}
	_ = a.record(record) // a failure is kept in a.lost
}

// storePartial records what a failed change left.
func (a *applier) storePartial(i int, ch *change, base state.Object, made libraries.Object, intent string) error {
	step := a.plan.Steps[i]
	value := a.markPlanned(ch.site, made.Value, ch.config, step.Before)
	if step.Decision == Update {
		base = *a.widened(step)
	} else {
		base.Tainted = true
	}
	base.Applied = ""
	object, err := ch.encode(base, value, made)
	if err != nil {
		return err
	}
	return a.record(a.outcomeRecord(step, object, intent))
}

// store records a successful change, and runs the provisioners of a create. Until
// they have finished the object is tainted, so that a crash among them is not forgotten.
func (a *applier) store(ctx context.Context, i int, ch *change, base state.Object, made libraries.Object, intent string) error {
	step := a.plan.Steps[i]
	before, commands := step.Before, []ir.Provisioner(nil)
	if step.Decision != Update {
		before, commands = ch.null(), provisioners(ch.node, false)
	}
	value := a.markPlanned(ch.site, made.Value, ch.config, before)
	a.outcomes[i].value = value
	var problem error
	base.OnDestroy, problem = a.final.storableOnDestroy(ch.site)
	base.Tainted = len(commands) > 0
	object, err := ch.encode(base, value, made)
	if err != nil {
		return err
	}
	record := a.outcomeRecord(step, object, intent)
	if problem == nil && len(commands) == 0 {
		return a.conclude(step, record)
	}
	if err := errors.Join(problem, a.record(record)); err != nil {
		return err
	}
	if err := a.provision(ctx, ch.site, commands); err != nil {
		return err
	}
	finished := *object
	finished.Tainted = false
	return a.record(state.Record{Puts: []state.Put{{Address: ch.Address, Object: &finished}}})
}

// outcomeRecord stores a step's new object. In a create-first replacement the same
// record deposes the old one, so neither is ever out of state.
func (a *applier) outcomeRecord(step *Step, object *state.Object, intent string) state.Record {
	record := state.Record{Puts: []state.Put{{Address: step.Address, Object: object}}, Close: []string{intent}}
	if step.Decision == Replace && step.CreateFirst {
		record.Puts = append(record.Puts, state.Put{Address: step.Address, Deposed: a.deposedKey(), Object: a.snap.Object(step.Address, "")})
	}
	return record
}

// deposedKey is the random end of the plan's ID. A plan deposes one object per address.
func (a *applier) deposedKey() string { return strings.ToLower(a.plan.ID[len(a.plan.ID)-8:]) }
