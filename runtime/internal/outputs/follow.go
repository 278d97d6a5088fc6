package outputs

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
)

// Reread says what an apply found when it read objects again after its last step.
type Reread struct {
	Plan *plan.File
	// Altered holds, by step, the objects that had become different.
	Altered map[int]cty.Value
	// Before and After are new views of the program, without those differences and with them.
	Before, After *view.View
}

// Follow returns stored with the plan's outputs brought up to date with reread, or nil if they
// stay as they are.
//
// Only what the plan left unknown may change, since the rest was reviewed, and the plans of
// other stacks may rest on it. Any other output keeps its value until the next apply, with a
// warning, and so does one that a condition now holds back.
func Follow(r *run.Run, stored map[string]state.Output, reread Reread) map[string]state.Output {
	altered := readsSteps(r.Index, reread.Plan.Steps, func(i int) bool {
		_, ok := reread.Altered[i]
		return ok
	})
	reviewed := map[string]cty.Value{}
	for _, c := range reread.Plan.Outputs {
		if c.Decision != plan.Deferred && c.Decision != plan.Destroy {
			reviewed[c.Name] = c.After.Value
		}
	}
	screened := newScreen(r, reread.After)
	var changes []plan.OutputChange
	for _, out := range r.Program.Outputs {
		shown, planned := reviewed[out.Name]
		if !planned || !altered.Has(out.Value) {
			continue
		}
		// An output that cannot be computed a second time, as one with uuid() cannot, must keep
		// the value that the steps were given.
		old := stored[out.Name].Value
		again, err := reread.Before.Output(out)
		if err != nil || change(out.Name, old, again).Decision != plan.NoOp {
			continue
		}
		now, err := screened.output(out)
		if err != nil || !quick.Known(now) {
			warnNotUpdated(r, about(out, err))
			continue
		}
		c := change(out.Name, old, now)
		if c.Decision != plan.NoOp && objchange.Compatible(quick.Unmarked(shown), quick.Unmarked(now)) != nil {
			outdated := diag.Errorf(out.Pos, "output-outdated", "the apply has altered an object that it reads, and it keeps the value that the plan showed")
			warnNotUpdated(r, about(out, outdated.WithHint("The next apply stores the new value.")))
			continue
		}
		changes = append(changes, c)
	}
	return Apply(r.Program, stored, changes)
}
