package decide

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/runtime/internal/marks"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/trigger"
	"github.com/engine/engine/typecheck"
)

// action runs an action again unless its trigger is known to be what it last ran with.
func (d *decision) action() error {
	now, err := trigger.OfAction(d.view, d.in, d.config)
	if err != nil {
		return err
	}
	step := d.step
	step.Before = d.in.Null()
	hasRun := false
	if d.old != nil {
		if stored, ok := d.in.Decode(d.old); ok {
			step.Before = stored
			hasRun = true
		}
	}
	d.outcome.Object = d.old
	switch {
	case d.invoked():
		d.because(plan.CauseInvoked, diag.Invoke.String()+" names it")
	case !hasRun:
		d.because("", "it has not run yet")
	case d.old.Tainted:
		d.because(plan.CauseTainted, "its last run did not finish")
	case d.requested():
		d.because(plan.CauseRequested, diag.Replace.String()+" names it")
	case now == trigger.Always:
		d.because("", `its trigger is "always"`)
	case now == trigger.Unknown:
		d.because(plan.CauseUnknownConfig, "its trigger is not known until apply")
	case now != d.old.Triggers[trigger.ActionKey]:
		d.because(plan.CauseTriggered, "its trigger changed")
	default:
		step.Decision = plan.Skip
		step.After = step.Before
		return nil
	}
	d.describeRun()
	d.outcome.Touched = true
	if err := d.remote().Validate(d.config); err != nil {
		return err
	}
	return d.remote().PlanAction(d.config)
}

// describeRun makes the step that of an action which runs.
func (d *decision) describeRun() {
	b := d.in.Schema.Block
	d.step.Decision = plan.Rerun
	d.step.Shadowed = d.shadowed()
	d.step.Ephemeral = ephemeralArguments(d.config)
	d.step.After = marks.WithoutEphemeral(marks.ActionOutputs(b, b.ClearWriteOnly(d.pendingValue()), d.config))
}

// ephemeralArguments returns the sorted names of the arguments that have an ephemeral part.
func ephemeralArguments(config cty.Value) []string {
	if !quick.HasMark(config, typecheck.Ephemeral) {
		return nil
	}
	config, _ = config.Unmark()
	var names []string
	for name, argument := range config.Elements() {
		if quick.HasMark(argument, typecheck.Ephemeral) {
			names = append(names, name.AsString())
		}
	}
	return names
}
