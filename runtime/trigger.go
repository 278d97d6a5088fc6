package runtime

import (
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

// An object's Triggers hold, under a node's address, that node's last change and,
// under a position, the digest of a value.
const (
	valueTrigger  = "#"
	actionTrigger = "trigger"
	alwaysTrigger = "always" // in place of a digest
)

// planTriggers records what the node triggers of v will see, and says what fires, if any does.
func (p *planner) planTriggers(v *vertex, old *state.Object) (fired string, err error) {
	s := v.site
	var stored map[string]string
	if old != nil {
		stored = old.Triggers
	}
	for _, t := range s.node.Lifecycle.ReplaceTriggeredBy {
		if !t.Nodes {
			continue
		}
		for _, other := range instancesAmong(p.reading(nil, t.Expr, s.frame), map[*vertex]bool{}) {
			name, change := other.step.Address.String(), p.changeOf(other)
			if v.step.work.Seen == nil {
				v.step.work.Seen = map[string]string{}
			}
			v.step.work.Seen[name] = change
			seen, ok := stored[name]
			if !ok {
				seen, ok = stored[other.step.MovedFrom.String()]
			}
			// An imported object has no change yet. Terraform keeps no record, and
			// fires on any planned change.
			if fired == "" && (ok && change != "" && seen != change || s.node.HCL && change == p.plan.ID) {
				fired = name + " changed"
			}
		}
	}
	values, err := p.world.triggerValues(s)
	if fired == "" && valuesFire(stored, values) {
		fired = "a value in replace_triggered_by changed"
	}
	return fired, err
}

// instancesAmong returns the planned instances that needs stand for.
func instancesAmong(needs []*vertex, seen map[*vertex]bool) []*vertex {
	var found []*vertex
	for _, need := range needs {
		switch {
		case seen[need]:
		case need.kind == exprVertex:
			found = append(found, instancesAmong(need.needs, seen)...)
		case need.step != nil && !need.step.Address.IsZero():
			found = append(found, need)
		}
		seen[need] = true
	}
	return found
}

// changeOf identifies the latest change of an instance, once the plan is applied.
func (p *planner) changeOf(v *vertex) string {
	switch v.step.Decision {
	case Create, Update, Replace, Rerun:
		return p.plan.ID
	case NoOp, Skip:
		return v.object.Change
	default:
		return ""
	}
}

// triggerValues returns a digest for each value trigger of s, empty where it is unknown.
func (w *world) triggerValues(s *site) ([]string, error) {
	var digests []string
	for _, t := range s.node.Lifecycle.ReplaceTriggeredBy {
		if t.Nodes {
			continue
		}
		v, err := w.eval(s, t.Expr)
		if err != nil {
			return nil, err
		}
		d, err := triggerDigest(s, v)
		if err != nil {
			return nil, err
		}
		digests = append(digests, d)
	}
	return digests, nil
}

func triggerDigest(s *site, v cty.Value) (string, error) {
	if quick.HasMark(v, typecheck.Ephemeral) {
		return "", s.errorf("ephemeral", "a trigger cannot hold an ephemeral value, since its digest is stored").
			WithHint("Trigger on a version number that you raise when the value changes.")
	}
	if v = plain(v); !quick.Known(v) {
		return "", nil
	}
	return digest(v), nil
}

// valuesFire compares value triggers by position. If the list itself was edited,
// only an exchange counts, so that adding or removing a trigger does not fire.
func valuesFire(stored map[string]string, now []string) bool {
	var was []string
	for d, ok := stored[valueTrigger+"0"]; ok; d, ok = stored[valueTrigger+strconv.Itoa(len(was))] {
		was = append(was, d)
	}
	if len(was) == len(now) {
		return !slices.Equal(was, now)
	}
	lacks := func(a, b []string) bool {
		return slices.ContainsFunc(b, func(d string) bool { return !slices.Contains(a, d) })
	}
	return lacks(was, now) && lacks(now, was)
}

// triggersSeen returns what to store for the triggers of a step that is carried out.
func (w *world) triggersSeen(s *site, step *Step) (map[string]string, error) {
	values, err := w.triggerValues(s)
	if len(values) == 0 {
		return step.work.Seen, err
	}
	seen := map[string]string{}
	maps.Copy(seen, step.work.Seen)
	for i, d := range values {
		seen[valueTrigger+strconv.Itoa(i)] = d
	}
	return seen, nil
}

// actionTrigger returns the digest of an action's trigger, empty if it is unknown.
func (w *world) actionTrigger(s *site, config cty.Value) (d string, err error) {
	switch l := s.node.Lifecycle; {
	case l.Always:
		return alwaysTrigger, nil
	case l.Trigger != 0:
		if config, err = w.eval(s, l.Trigger); err != nil {
			return "", err
		}
		if config.RawEquals(cty.StringVal(alwaysTrigger)) {
			return alwaysTrigger, nil // a late value means what a literal does
		}
	default:
		// Unset arguments are left out, so that a type can gain one without a rerun.
		config, marks := config.Unmark()
		set := config.AsValueMap()
		maps.DeleteFunc(set, func(_ string, v cty.Value) bool { return v.IsNull() })
		return triggerDigest(s, cty.ObjectVal(set).WithMarks(marks))
	}
	return triggerDigest(s, config)
}
