package outputs

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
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
// stay as they are. One that fails keeps its value, and the next plan reports the problem.
func Follow(r *run.Run, stored map[string]state.Output, reread Reread) map[string]state.Output {
	altered := readsSteps(r.Index, reread.Plan.Steps, func(i int) bool {
		_, ok := reread.Altered[i]
		return ok
	})
	var changes []plan.OutputChange
	for _, out := range r.Program.Outputs {
		old, exists := stored[out.Name]
		planned := slices.ContainsFunc(reread.Plan.Outputs, func(c plan.OutputChange) bool { return c.Name == out.Name && c.Decision != plan.Deferred })
		if !exists || !planned || !altered.Has(out.Value) {
			continue
		}
		// An output that cannot be computed a second time, as one with uuid() cannot, must keep
		// the value that the steps were given.
		again, err := reread.Before.Output(out)
		if err != nil || change(out.Name, old.Value, again).Decision != plan.NoOp {
			continue
		}
		now, err := reread.After.Output(out)
		if err == nil && quick.Known(now) {
			changes = append(changes, change(out.Name, old.Value, now))
		}
	}
	return Apply(r.Program, stored, changes)
}
