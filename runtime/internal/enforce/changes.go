package enforce

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// headOf returns as much of a step's change as says which rules select it. It returns nil
// for a step that no rule sees, because it is deferred or concerns no object.
func headOf(step *plan.Step) *policy.Change {
	action := actionOf(step)
	if action == "" {
		return nil
	}
	return &policy.Change{
		Address: step.Address, Deposed: step.Deposed, Action: action, Importing: step.Import != "",
		MovedFrom: step.MovedFrom, Provider: step.Binding.Library, Provisioners: step.Provisioners,
	}
}

func actionOf(step *plan.Step) policy.Action {
	switch step.Decision {
	case plan.Create, plan.Update, plan.Replace, plan.Destroy, plan.Read:
		return policy.Action(step.Decision)
	case plan.Rerun:
		return policy.Run
	case plan.Skip:
		return policy.NoOp
	case plan.Forget:
		if step.Address.Kind == stateref.Resource {
			return policy.Forget
		}
	case plan.NoOp:
		return actionWithoutCall(step)
	}
	return ""
}

// actionWithoutCall is for a step that asks its provider for nothing at apply.
func actionWithoutCall(step *plan.Step) policy.Action {
	switch {
	case step.Address.Kind == stateref.Data:
		return policy.Read // whether a read waits for apply is nothing that a rule should depend on
	case step.Gone:
		return ""
	case step.Import != "":
		return policy.Import
	case len(step.Flags) > 0 || step.Rebound != nil:
		return policy.Update
	}
	return policy.NoOp
}

func slotOf(change *policy.Change) stateref.Slot {
	return stateref.Slot{Address: change.Address, Deposed: change.Deposed}
}

// evaluatesAtApply reports whether apply computes the step's arguments again.
func evaluatesAtApply(step *plan.Step) bool {
	return slices.Contains([]plan.Decision{plan.Create, plan.Update, plan.Replace, plan.Read, plan.Rerun}, step.Decision)
}

// writesLate reports whether step writes a resource whose arguments are not final yet.
func writesLate(step *plan.Step) bool {
	return step.Address.Kind == stateref.Resource && evaluatesAtApply(step) && plan.WorkOf(step).Validated == ""
}

// A describer completes the changes of a plan's steps.
type describer struct {
	run    *run.Run
	snap   *state.Snapshot
	config func(*plan.Step) (cty.Value, error)
}

// planned returns the change of a step as the plan knows it.
func (d describer) planned(step *plan.Step) (*policy.Change, error) {
	b, err := d.block(step)
	if err != nil {
		return nil, err
	}
	after := step.After
	// Waits is set, if only to an empty map, whenever an argument is unknown.
	open := step.Waits != nil || step.Decision == plan.Read
	if b != nil && lacksArguments(step, b) {
		config, err := d.config(step)
		if err != nil {
			return nil, err
		}
		config = withoutEphemeral(config)
		after = withArguments(step, b, after, config)
		open = open || !quick.Known(config)
	}
	return d.change(step, b, after, !open || !evaluatesAtApply(step)), nil
}

// sharpened returns the planned change of step with what its arguments say of unknown maps.
func (d describer) sharpened(step *plan.Step, planned *policy.Change) (*policy.Change, error) {
	if !writesLate(step) {
		return planned, nil
	}
	// What is ignored keeps its present value, whatever the arguments say.
	if step.Decision == plan.Update && len(planned.Lifecycle.IgnoreChanges) > 0 {
		return planned, nil
	}
	config, err := d.config(step)
	if err != nil {
		return nil, err
	}
	sharp := *planned
	sharp.After = hiddenLike(withKnownKeys(planned.After, withoutEphemeral(config)), step.Before)
	return &sharp, nil
}

// block returns nil for a step about which no provider is asked.
func (d describer) block(step *plan.Step) (*typecheck.Block, error) {
	if step.Decision == plan.Forget {
		return nil, nil
	}
	in, err := d.run.Instances.Stored(plan.SlotOf(step), step.Binding)
	if err != nil {
		return nil, err
	}
	return in.Schema.Block, nil
}

// change returns the whole change of a step with the schema b, whose object will be after.
func (d describer) change(step *plan.Step, b *typecheck.Block, after cty.Value, final bool) *policy.Change {
	c := headOf(step)
	c.Final = final
	c.Lifecycle = d.lifecycle(step)
	c.Before = hiddenLike(step.Before, after)
	c.After = hiddenLike(after, step.Before)
	if b != nil {
		c.Schema = b.Type()
	}
	d.run.Log.Secrets().Note(redact.WithoutMeasures(b, c.Before))
	d.run.Log.Secrets().Note(redact.WithoutMeasures(b, c.After))
	return c
}

// hiddenLike masks in v what would give away a secret of its other version, as a plan's
// diff does: the part at the same place, and a copy.
func hiddenLike(v, other cty.Value) cty.Value {
	if !quick.Marked(other) {
		return v
	}
	_, secret := typecheck.Unmark(other)
	return redact.MaskCopies(typecheck.Mask(v, secret), redact.Texts(other))
}

func (d describer) lifecycle(step *plan.Step) policy.Lifecycle {
	work := plan.WorkOf(step)
	if step.Node == 0 {
		stored := cmp.Or(work.Record, d.snap.Object(step.Address, step.Deposed), &state.Object{})
		return policy.Lifecycle{CreateBeforeDestroy: stored.CreateBeforeDestroy, PreventDestroy: stored.PreventDestroy, Retain: stored.Retain}
	}
	l := policy.Lifecycle{CreateBeforeDestroy: work.Flags.CreateBeforeDestroy, PreventDestroy: work.Flags.PreventDestroy, Retain: work.Flags.Retain}
	declared := d.run.Program.Node(step.Node).Lifecycle
	if declared.IgnoreAll {
		l.IgnoreChanges = []string{"all"}
	}
	for _, path := range declared.IgnoreChanges {
		l.IgnoreChanges = append(l.IgnoreChanges, path.String())
	}
	return l
}

// withEarlier returns the changes of a plan together with those of the rounds before it,
// so that deferring a part of the work gets nothing past a rule on the whole.
func withEarlier(file *plan.File, changes []*policy.Change) []*policy.Change {
	if len(file.Options.Earlier) == 0 {
		return changes
	}
	now := map[stateref.Slot]*plan.Step{}
	for _, step := range file.Steps {
		if step.Invocation == nil { // Each of those is a further run.
			now[plan.SlotOf(step)] = step
		}
	}
	var all []*policy.Change
	changed := map[stateref.Slot]bool{}
	for _, earlier := range file.Options.Earlier {
		step := now[slotOf(earlier)]
		// One that is planned again was deferred while applying, or runs in every round.
		if earlier.Action == policy.NoOp || step != nil && actionOf(step) == earlier.Action {
			continue
		}
		made := *earlier
		made.Final = true
		if step != nil && step.Decision != plan.Deferred && !made.After.IsNull() && !step.Before.IsNull() {
			made.After = step.Before
		}
		all = append(all, &made)
		changed[slotOf(earlier)] = true
	}
	for _, c := range changes {
		if c.Action != policy.NoOp || !changed[slotOf(c)] {
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b *policy.Change) int { return a.Address.Compare(b.Address) })
	return all
}

// wholePlan returns what a rule on the whole plan sees of the changes.
func (c *checker) wholePlan(rule *policy.Rule, file *plan.File, changes []*policy.Change) *policy.Plan {
	whole := &policy.Plan{Destroy: file.Options.Destroy, Partial: plan.Partial(file.Options)}
	for _, change := range changes {
		if rule.Selects(change) && c.waiver(rule, change) == nil {
			whole.Changes = append(whole.Changes, change)
		}
	}
	for _, step := range file.Steps {
		if step.Decision == plan.Deferred && !step.Address.IsZero() {
			whole.Deferred = append(whole.Deferred, step.Address)
		}
	}
	return whole
}
