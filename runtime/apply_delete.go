package runtime

import (
	"cmp"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/runtime/internal/order"
	"github.com/engine/engine/state"
)

func (a *applier) applyDelete(i int) error {
	step := a.plan.Steps[i]
	slot := step.slot()
	old := a.snap.Object(slot.Address, slot.Deposed)
	put := state.Put{Address: slot.Address, Deposed: slot.Deposed}
	if step.Decision == Replace && step.CreateFirst {
		put.Deposed = a.deposedKey()
	}
	if step.Decision == Forget || step.Retain {
		return a.conclude(step, state.Record{Puts: []state.Put{put}})
	}
	s, c, err := a.deleter(slot, step, old)
	if err != nil {
		return err
	}
	ctx, cancel := a.deadline(s)
	defer cancel()
	if err := a.provisionDestroy(ctx, s, old); err != nil {
		return overdue(ctx, s, err)
	}
	s.Deposed = put.Deposed
	intent, err := a.announce(s, state.Delete)()
	if err != nil {
		return err
	}
	prior := s.existing(step.Before, old)
	planned := libraries.Object{Value: s.null(), Private: step.work.Private, Identity: prior.Identity}
	reply, heard, err := a.call(ctx, s, c, libraries.ApplyRequest{Type: s.typ, Prior: prior.Value, Planned: planned, Config: s.null()})
	record := state.Record{Close: []string{intent}}
	switch left := reply.New; {
	case !heard:
		return overdue(ctx, s, err)
	case !left.Value.IsNull():
		err = cmp.Or(err, error(s.misbehaved("did not delete the object", &objchange.Violation{Text: "still exists after a successful delete"})))
		base := *old
		base.Applied = ""
		if put.Object, _ = s.encode(base, a.markStored(s, cty.UnknownAsNull(left.Value), old), left); put.Object != nil {
			record.Puts = []state.Put{put}
		}
	case err == nil:
		record.Puts = []state.Put{put}
		return errors.Join(overdue(ctx, s, nil), a.conclude(step, record))
	}
	return errors.Join(overdue(ctx, s, err), a.record(record))
}

// deleter returns the site and provider for deleting old.
func (a *applier) deleter(slot order.Slot, step *Step, old *state.Object) (*site, *conn, error) {
	s, err := a.storedSite(slot, old.Binding)
	if err != nil {
		return nil, nil, err
	}
	if step.Node != 0 {
		s.node = a.program.Node(step.Node)
	}
	w := a.prior
	if step.work.PlannedConfig {
		w = a.reviewed
	}
	c, err := w.conn(s.provider)
	if c == nil {
		return nil, nil, cmp.Or(err, unconfigurable(s.provider))
	}
	return s, c, nil
}
