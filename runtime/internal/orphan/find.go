package orphan

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/runtime/internal/flags"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/runtime/internal/walk"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// unclaimed sorts the objects in state that have no step yet: it returns those that the
// plan removes, and puts the others in f.leftAlone.
func (f *finder) unclaimed() []stateref.Slot {
	opts := f.request.Options
	f.leftAlone = f.omittedSlots()
	if plan.Invokes(opts) {
		return nil
	}
	targets, excludes := selector.NewSet(opts.Targets), selector.NewSet(opts.Excludes)
	var found []stateref.Slot
	for _, slot := range f.result.Graph.Slots {
		switch {
		case f.request.Walked.ByAddress[slot.Address] != nil:
			delete(f.leftAlone, slot)
			if slot.Deposed != "" {
				found = append(found, slot)
			}
		case f.leftAlone[slot] != walk.Included:
		case excludes.Contains(slot.Address), len(opts.Targets) > 0 && !targets.Contains(slot.Address):
			f.leftAlone[slot] = walk.Excluded
		default:
			found = append(found, slot)
		}
	}
	if len(opts.Targets) > 0 {
		found = append(found, f.leavingUsers(found, excludes)...)
	}
	return found
}

// omittedSlots returns the objects that lie under what the walk left out.
func (f *finder) omittedSlots() map[stateref.Slot]walk.Omission {
	omitted := map[stateref.Slot]walk.Omission{}
	if len(f.request.Walked.Omitted) == 0 {
		return omitted
	}
	slots := f.result.Graph.Slots
	addresses := make([]stateref.Address, len(slots))
	for i, slot := range slots {
		addresses[i] = slot.Address
	}
	index := addrindex.New(addresses)
	for sel, why := range f.request.Walked.Omitted {
		for _, i := range index.Select(sel) {
			omitted[slots[i]] = max(omitted[slots[i]], why)
		}
	}
	return omitted
}

// leavingUsers takes out of f.leftAlone what depends on the targeted orphans and is on its
// way out too, since a target cannot be deleted before its dependents.
func (f *finder) leavingUsers(targeted []stateref.Slot, excludes *selector.Set) []stateref.Slot {
	opts := f.request.Options
	var found []stateref.Slot
	users := f.result.Graph.Users()
	for _, slot := range targeted {
		users.From(slot, func(user stateref.Slot) bool {
			unwanted := opts.Destroy || user.Deposed != "" || f.run.Index.Instance(user.Address) == 0
			leaving := unwanted && !excludes.Contains(user.Address)
			if leaving && f.leftAlone[user] == walk.Excluded {
				delete(f.leftAlone, user)
				found = append(found, user)
			}
			return leaving
		})
	}
	return found
}

// newOrphan decides whether the object in slot is forgotten, deleted or deferred.
func (f *finder) newOrphan(slot stateref.Slot) (*Orphan, error) {
	snap := f.request.Moved.Snapshot
	old := snap.Object(slot.Address, slot.Deposed)
	step := &plan.Step{
		Address: slot.Address, Deposed: slot.Deposed, Decision: plan.Forget, Binding: old.Binding,
		SchemaVersion: old.SchemaVersion, MovedFrom: f.request.Moved.From[slot.Address],
		Before: object.Guess(old), After: cty.NullVal(cty.DynamicPseudoType),
	}
	step.Cause, step.Reason = f.whyOrphaned(slot)
	updated := *old
	o := &Orphan{Step: step, Object: &updated}
	if slot.Address.Kind != stateref.Resource {
		return o, nil
	}
	if f.run.Index.Removed(slot.Address) {
		step.Reason = "it is named by " + report.RemovalKeyword(f.run.Program)
		plan.WorkOf(step).Released = true
		return o, nil
	}
	flags.Governing(f.run.Index, snap, slot, old).SetOn(o.Object)
	if o.Object.Retain {
		step.Reason = strings.TrimPrefix(step.Reason+", and it is retained", ", and ")
		return o, nil
	}
	step.Decision = plan.Destroy
	return o, f.connect(o, old)
}

// connect finds the provider that deletes o, or defers o if that must wait.
func (f *finder) connect(o *Orphan, old *state.Object) (err error) {
	slot := plan.SlotOf(o.Step)
	o.instance, err = f.run.Instances.Stored(slot, old.Binding)
	if err != nil {
		return err
	}
	o.client, err = DeleteClient(f.request, o.instance.Provider, o.Step)
	switch {
	case report.IsDeferral(err):
		f.postpone(o, report.DeferralReason(slot, err))
	case err != nil:
		return err
	case o.client == nil:
		f.postpone(o, "the config of "+o.instance.Provider.String()+" is not known until apply")
	}
	return nil
}

func (f *finder) postpone(o *Orphan, reason string) {
	o.postpone(reason)
	f.leftAlone[plan.SlotOf(o.Step)] = walk.Deferred
}

func (f *finder) whyOrphaned(slot stateref.Slot) (plan.Cause, string) {
	p := f.run.Program
	id := f.run.Index.Instance(slot.Address)
	switch {
	case slot.Deposed != "":
		return "", "an earlier replacement left it behind"
	case f.request.Options.Destroy:
		return "", ""
	case id != 0 && p.Node(id).Lifecycle.OnDemand:
		return plan.CauseUndeclared, "it now runs only on demand"
	case id != 0 && (p.Node(id).Lifecycle.Enabled != 0 || p.RepeatOf(p.Node(id)) == 0):
		return plan.CauseDisabled, "it is not enabled"
	case f.run.Index.Sibling(slot.Address) != 0:
		return plan.CauseDroppedKey, "its key is no longer declared"
	}
	return plan.CauseUndeclared, "it is no longer declared"
}
