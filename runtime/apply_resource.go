package runtime

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A change is a create or update that was planned again with its final arguments.
type change struct {
	*site
	conn     *conn
	config   cty.Value
	prior    libraries.Object
	proposal *proposal
}

// replan plans step i again, and holds the result to what was reviewed.
func (a *applier) replan(i int) (*change, error) {
	step := a.plan.Steps[i]
	s, c, config, err := a.arguments(i)
	if err == nil {
		err = a.validate(s, c, config)
	}
	if err != nil {
		return nil, err
	}
	ch := &change{site: s, conn: c, config: config, prior: libraries.Object{Value: s.null()}}
	if step.Decision == Update {
		ch.prior = s.existing(step.Before, a.snap.Object(s.Address, ""))
	}
	if ch.proposal, err = a.final.propose(s, c, ch.prior, config); err != nil {
		return nil, err
	}
	v := objchange.Compatible(plain(step.After), ch.proposal.Value)
	if forces := ch.proposal.forces; len(forces) > 0 {
		v = &objchange.Violation{Path: cty.Path(forces[0]), Text: "now forces a replacement"}
	}
	if v != nil {
		d := s.place().errorf(v.Path, "plan-mismatch", "with its final arguments, the change differs from the reviewed plan")
		d.Detail = a.secrets.redact(v.Error())
		return nil, d.WithHint("It was not made. Make a new plan; if this happens again, report it to the provider's maintainers.")
	}
	return ch, nil
}

// rehearse lets the provider refuse a replacement while the old object still exists.
func (a *applier) rehearse(i int) error {
	_, err := a.replan(i)
	return err
}

func (a *applier) applyWrite(i int) error {
	step := a.plan.Steps[i]
	ch, err := a.replan(i)
	if err != nil {
		return err
	}
	// base is all that the new object stores beside its value.
	base := state.Object{Dependencies: step.work.Dependencies, Linked: a.serial, Change: a.plan.ID, Applied: applied(ch.site, ch.conn, ch.config)}
	step.work.Flags.setOn(&base)
	if base.Triggers, err = a.final.triggersSeen(ch.site, step); err != nil {
		return err
	}
	ctx, cancel := a.deadline(ch.site)
	defer cancel()
	if ch.proposal.same {
		err = a.store(ctx, i, ch, base, ch.prior, "")
	} else {
		err = a.change(ctx, i, ch, base)
	}
	if err = errors.Join(overdue(ctx, ch.site), err); err != nil {
		return err
	}
	_, err = a.final.check(ch.site, ch.node.Post)
	return err
}

// intend makes an intent durable, with puts, and returns its ID.
func (a *applier) intend(s *site, op state.Operation, puts ...state.Put) (string, error) {
	intent := &state.Intent{ID: ulid.Make().String(), Address: s.Address, Deposed: s.Deposed, Operation: op, Binding: s.provider.binding(s.typ), Time: time.Now().UTC()}
	if err := a.record(state.Record{Open: intent, Puts: puts}); err != nil {
		// It may have landed, or be recovered, and nothing was done.
		_ = a.writer.Append(state.Record{Close: []string{intent.ID}})
		return "", errDrained
	}
	return intent.ID, nil
}

// call makes the one provider call that changes an object. It reports whether the
// provider was heard from, whatever it said.
func (a *applier) call(ctx context.Context, s *site, c *conn, req libraries.ApplyRequest) (reply libraries.ApplyReply, heard bool, err error) {
	asked := false
	err = c.call(s, func(p libraries.Provider) (diags libraries.Diagnostics) {
		asked = true
		reply, diags = p.Apply(ctx, req)
		heard = !diags.NoReply()
		return diags
	})
	var invalid error
	reply.New.Value, invalid = s.conform(reply.New.Value)
	return reply, (heard || !asked) && invalid == nil, errors.Join(err, invalid)
}

func (a *applier) change(ctx context.Context, i int, ch *change, base state.Object) error {
	op := state.Update
	if ch.prior.Value.IsNull() {
		op = state.Create
	}
	meta, err := a.final.meta(ch.site)
	if err != nil {
		return err
	}
	intent, err := a.intend(ch.site, op)
	if err != nil {
		return err
	}
	req := libraries.ApplyRequest{Type: ch.typ, Prior: ch.prior.Value, Planned: ch.proposal.Object, Config: plain(ch.config), Meta: meta}
	reply, heard, err := a.call(ctx, ch.site, ch.conn, req)
	made := reply.New
	if made.Value.IsNull() {
		if err == nil {
			// It claims success, so something may exist; the intent stays open.
			return ch.misbehaved("returned no object", &objchange.Violation{Text: "is null after a successful " + string(op)})
		}
		if heard {
			_ = a.record(state.Record{Close: []string{intent}}) // a failure is kept in a.lost
		}
		return err
	}
	if !quick.Known(made.Value) {
		made.Value = cty.UnknownAsNull(made.Value)
		err = cmp.Or(err, error(ch.misbehaved("returned an incomplete object", &objchange.Violation{Text: "is still partly unknown"})))
	}
	if err == nil && !reply.Legacy {
		if v := objchange.Compatible(ch.proposal.Value, made.Value); v != nil {
			err = ch.misbehaved("made something other than it planned", v)
		}
	}
	if err == nil {
		return a.store(ctx, i, ch, base, made, intent)
	}
	return errors.Join(err, a.storePartial(i, ch, base, made, intent))
}

// storePartial records what a failed change left: a tainted object, or one that may
// now use both its old dependencies and its new ones.
func (a *applier) storePartial(i int, ch *change, base state.Object, made libraries.Object, intent string) error {
	step := a.plan.Steps[i]
	value := a.markPlanned(ch.site, made.Value, ch.config, step.Before)
	if step.Decision == Update {
		old := *a.snap.Object(ch.Address, "")
		deps := slices.Concat(old.Dependencies, base.Dependencies)
		slices.SortFunc(deps, stateref.Address.Compare)
		base, base.Dependencies = old, slices.Compact(deps)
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
	record := state.Record{Puts: []state.Put{{Address: step.Address, Object: object}}}
	if step.Decision == Replace && step.CreateFirst {
		record.Puts = append(record.Puts, state.Put{Address: step.Address, Deposed: a.deposedKey(), Object: a.snap.Object(step.Address, "")})
	}
	if intent != "" {
		record.Close = []string{intent}
	}
	return record
}

// deposedKey is the random end of the plan's ID. A plan deposes one object per address.
func (a *applier) deposedKey() string { return strings.ToLower(a.plan.ID[len(a.plan.ID)-8:]) }
