// Package outputs keeps a stack's stored outputs true, since other stacks read them.
//
// An output is current or dropped, never stale: [Plan] foresees that for a plan, however
// partial, [Finish] makes it so after an apply, however it ended, and [Refresh] follows
// what a refresh has read. A value that a condition has not passed is never stored. The one
// exception is a reviewed value that the apply itself outdates, of which [Follow] warns.
package outputs

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/digest"
	"github.com/engine/engine/runtime/internal/marks"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

func change(name string, before typecheck.Value, after cty.Value) plan.OutputChange {
	c := plan.OutputChange{Name: name, Decision: plan.Update, Before: before, After: typecheck.Value{Value: after}}
	switch {
	// Terraform stores no null output, and its state must plan as unchanged.
	case before.IsZero() && after.IsNull():
		c.Decision = plan.NoOp
	case before.IsZero():
		c.Decision = plan.Create
	case equallyMasked(before.Value, after) && digest.Of(quick.Unmarked(before.Value)) == digest.Of(quick.Unmarked(after)):
		c.Decision = plan.NoOp
	}
	return c
}

func kept(name string, stored state.Output) plan.OutputChange {
	return plan.OutputChange{Name: name, Decision: plan.NoOp, Before: stored.Value, After: stored.Value}
}

func dropped(name string, stored state.Output) plan.OutputChange {
	return plan.OutputChange{Name: name, Decision: plan.Destroy, Before: stored.Value}
}

// equallyMasked reports whether an output's sensitive parts give no cause for an update.
// An output that state holds as wholly sensitive, as Terraform stores it, hides every
// part already, so its finer marks are stored without being shown as a change.
func equallyMasked(before, after cty.Value) bool {
	if before.IsMarked() {
		return quick.Marked(after)
	}
	return sameSensitiveParts(before, after)
}

func sameSensitiveParts(a, b cty.Value) bool {
	_, inA := typecheck.Unmark(a)
	_, inB := typecheck.Unmark(b)
	return marks.SamePaths(inA, inB)
}

// sameMarks also tells a secret from a copy of one, which matters to the stacks that read it.
func sameMarks(a, b cty.Value) bool {
	return sameSensitiveParts(a, b) && marks.SamePaths(typecheck.MaskedPaths(a), typecheck.MaskedPaths(b))
}

// withRest adds what fate makes of each stored output that changes lack, and sorts all.
func withRest(changes []plan.OutputChange, stored map[string]state.Output, fate func(string, state.Output) plan.OutputChange) []plan.OutputChange {
	rest := maps.Clone(stored)
	for _, c := range changes {
		delete(rest, c.Name)
	}
	for name, out := range rest {
		changes = append(changes, fate(name, out))
	}
	slices.SortFunc(changes, func(a, b plan.OutputChange) int { return strings.Compare(a.Name, b.Name) })
	return changes
}

// Apply returns the stored outputs once changes are made, or nil if they stay as they
// are. A change whose value is not known leaves its output alone.
func Apply(p *ir.Program, stored map[string]state.Output, changes []plan.OutputChange) map[string]state.Output {
	descriptions := map[string]string{}
	for _, out := range p.Outputs {
		descriptions[out.Name] = out.Description
	}
	result := maps.Clone(stored)
	changed := false
	for _, c := range changes {
		was, exists := result[c.Name]
		description, isDeclared := descriptions[c.Name]
		switch {
		case c.Decision == plan.Destroy:
			delete(result, c.Name)
		case c.Decision == plan.Deferred || !quick.Known(c.After.Value):
			continue
		case c.After.IsNull() && p.Has(ir.DropsNullOutputs):
			if !exists {
				continue
			}
			delete(result, c.Name)
		case c.Decision == plan.NoOp && exists && (!isDeclared || was.Description == description) && sameMarks(was.Value.Value, c.After.Value):
			continue
		default:
			result[c.Name] = state.Output{Value: c.After, Description: description}
		}
		changed = true
	}
	if !changed {
		return nil
	}
	return result
}

// Refresh computes the outputs from prior state. It leaves alone an output that state
// cannot supply yet, or that a condition holds back.
func Refresh(r *run.Run, prior *view.View, stored map[string]state.Output) []plan.OutputChange {
	var changes []plan.OutputChange
	screened := newScreen(r, prior)
	for _, out := range r.Program.Outputs {
		v, err := screened.output(out)
		warnNotUpdated(r, about(out, err))
		if err == nil && quick.Known(v) {
			changes = append(changes, change(out.Name, stored[out.Name].Value, v))
		}
	}
	return withRest(changes, stored, kept)
}

// about returns the problems in err as those of out. Several outputs may share one error.
func about(out *ir.Output, err error) diag.List {
	var problems diag.List
	for _, d := range diag.From(err) {
		own := *d
		own.Address = "output." + out.Name
		problems = append(problems, &own)
	}
	return problems
}

func warnNotUpdated(r *run.Run, problems diag.List) {
	r.Log.Warn(report.Prefixed("not updated: ", problems)...)
}
