package runtime

import "github.com/zclconf/go-cty/cty"

func (p *planner) planAction(v *vertex, config cty.Value) error {
	s, step, old := v.site, v.step, p.snap.Object(v.site.Address, "")
	trigger, err := p.world.actionTrigger(s, config)
	if err != nil {
		return err
	}
	stored, usable := s.null(), false
	if old != nil {
		if value, ok := p.storedValue(s, old); ok {
			stored, usable = value, true
		}
	}
	step.Decision, step.Before, v.object = Rerun, stored, old
	switch {
	case !usable:
		step.Reason = "it has not run yet"
	case old.Tainted:
		step.Cause, step.Reason = CauseTainted, "its last run did not finish"
	case selects(p.plan.Options.Replace, s.Address):
		step.Cause, step.Reason = CauseRequested, "-replace names it"
	case trigger == alwaysTrigger:
		step.Reason = `its trigger is "always"`
	case trigger == "":
		step.Cause, step.Reason = CauseUnknownConfig, "its trigger is not known until apply"
	case trigger != old.Triggers[actionTrigger]:
		step.Cause, step.Reason = CauseTriggered, "its trigger changed"
	default:
		step.Decision, step.After = Skip, stored
		return nil
	}
	step.Shadowed = shadowed(s, config)
	step.After, v.touched = withoutEphemeral(markOutputs(s, pending(s, config), config)), true
	return p.validate(s, v.conn, config)
}
