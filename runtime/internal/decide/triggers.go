package decide

import (
	"cmp"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/trigger"
	"github.com/engine/engine/state"
)

// firedTrigger records what the node triggers will see, and says what fires, if any does.
func (d *decision) firedTrigger() (fired string, err error) {
	old := cmp.Or(d.old, &state.Object{})
	firingChange := ""
	if d.in.Node.Has(ir.FiresOnFirstSight) {
		firingChange = d.decider.request.PlanID
	}
	groups, err := d.watched()
	if err != nil {
		return "", err
	}
	work := plan.WorkOf(d.step)
	work.Seen, work.Sightings = trigger.Record(groups)
	for _, group := range groups {
		if address := group.Fired(old, firingChange); address != "" {
			fired = address + " changed"
			break
		}
	}
	values, err := trigger.Values(d.view, d.in)
	if fired == "" && (trigger.ValuesFire(old.Triggers, values) || d.valuesChangeAtFirstSight(values)) {
		fired = "a value in replace_triggered_by changed"
	}
	return fired, err
}

// valuesChangeAtFirstSight compares value triggers with prior state, if state has no
// record of them, as when Terraform wrote it.
func (d *decision) valuesChangeAtFirstSight(now []string) bool {
	if len(now) == 0 || d.old == nil || !d.in.Node.Has(ir.FiresOnFirstSight) || trigger.HasValues(d.old.Triggers) {
		return false
	}
	// A trigger on something that prior state lacks has nothing to differ from.
	prior := d.decider.request.Prior.View()
	in, _ := prior.InstanceAt(d.in.Address())
	if in == nil {
		return false
	}
	before, _ := trigger.Values(prior, in)
	for i, was := range before {
		if was != trigger.Unknown && was != now[i] {
			return true
		}
	}
	return false
}

// watched returns a group for each node trigger.
func (d *decision) watched() (groups []*trigger.Group, err error) {
	for _, t := range d.in.Node.Lifecycle.ReplaceTriggeredBy {
		if t.Nodes {
			group, err := d.decider.watched.Get(d.visit.Reading(t.Expr), func() (*trigger.Group, error) {
				return trigger.NewGroup(d.triggerNodes(t.Expr)), nil
			})
			if err != nil {
				return nil, err
			}
			groups = append(groups, group)
		}
	}
	return groups, nil
}

func (d *decision) triggerNodes(x ir.ExprID) (nodes []trigger.Node) {
	for _, other := range d.visit.ReadBy(x) {
		node := trigger.Node{Address: other.Step.Address, MovedFrom: other.Step.MovedFrom}
		switch other.Step.Decision {
		case plan.Create, plan.Update, plan.Replace, plan.Rerun:
			node.Change = d.decider.request.PlanID
		case plan.NoOp, plan.Skip:
			node.Change = other.Object.Change
		}
		nodes = append(nodes, node)
	}
	return nodes
}
