package planning

import (
	"maps"
	"slices"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime/internal/adoption"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/runtime/internal/walk"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// checkAdoptions refuses to import an object that the stack deletes or already manages.
func checkAdoptions(r *run.Run, f findings, steps []*plan.Step) (problems diag.List) {
	inventories := map[string]*adoption.Inventory{}
	for _, step := range steps {
		if step.Import == "" {
			continue
		}
		planned := f.walked.ByAddress[step.Address]
		inv := inventories[step.Binding.Library]
		if inv == nil {
			var err error
			inv, err = adoption.NewInventory(r.Providers, f.prior.View(), planned.Instance.Provider, holdings(r, f))
			if err != nil {
				return diag.From(err)
			}
			inventories[step.Binding.Library] = inv
		}
		d := inv.Check(planned.Instance, planned.Object, func(from stateref.Address) diag.Advice {
			if f.walked.ByAddress[from] != nil && from.Type == step.Address.Type {
				return diag.Advise("To keep it under this address, run %s.", diag.Move.For(from.String(), step.Address.String()))
			}
			if from.Type != step.Address.Type {
				return diag.Advise("To hand it to this type, keep the import and add %s.", report.Removal(r.Program, from))
			}
			return diag.Advise("To rename it, write %s in place of the import.", report.Move(r.Program, from, step.Address))
		})
		if d != nil && d.Warning {
			r.Log.Warn(d)
		} else if d != nil {
			problems = append(problems, d)
		}
		inv.Add(adoption.Holding{Slot: plan.SlotOf(step), Object: planned.Object})
	}
	return problems
}

// checkReplacedBeforeImport refuses to replace an object that a deferred import may name.
// Unlike the delete of an orphan, that cannot be put off: the ID may be waiting for it.
func checkReplacedBeforeImport(r *run.Run, f findings, steps []*plan.Step) (problems diag.List) {
	pending := adoption.FindPending(r.Index, f.moved.Snapshot, f.walked.Deferrals)
	for _, step := range steps {
		if len(pending) == 0 || step.Decision != plan.Replace || step.Retain || selector.Any(f.options.AllowDestroy, step.Address) {
			continue
		}
		// A collection that is in state has made its imports, whatever keys it turns out to have.
		if importer, ok := pending.OfType(step.Binding); ok && !holdsAny(f.moved.Snapshot, importer) {
			problems = append(problems, f.walked.ByAddress[step.Address].Instance.
				Errorf("import-deleted", "it is replaced, and %s, which is deferred, may be meant to import the old object", importer).
				WithHint("Apply what the import waits for first. If it is another object, add %s.", diag.AllowDestroy.For(step.Address.String())))
		}
	}
	return problems
}

func holdsAny(snap *state.Snapshot, sel stateref.Address) bool {
	for addr := range snap.Entries {
		if sel.Contains(addr) {
			return true
		}
	}
	return false
}

// holdings lists the resources in state, without those that are gone or that the plan forgets.
func holdings(r *run.Run, f findings) []adoption.Holding {
	var all []adoption.Holding
	for _, h := range adoption.Holdings(r.Index, f.moved.Snapshot) {
		forgotten := false
		if o := f.orphans.Orphans[h.Slot]; o != nil {
			h.Object = o.Object
			h.Doomed = true
			forgotten = o.Step.Decision == plan.Forget
		} else if planned := f.walked.ByAddress[h.Slot.Address]; planned != nil && h.Slot.Deposed == "" {
			h.Object = planned.Object
			h.Doomed = planned.Step.Decision == plan.Replace
			forgotten = planned.Step.Retain
		}
		if h.Object != nil && !forgotten {
			all = append(all, h)
		}
	}
	return all
}

// checkImportTargets refuses an import block whose target is not declared, or is that
// of another block too.
func checkImportTargets(r *run.Run, f findings) (problems diag.List) {
	if f.options.Destroy || len(r.Program.Imports) == 0 {
		return nil
	}
	leftOut := selector.NewSet(slices.Concat(f.options.Excludes, slices.Collect(maps.Keys(f.walked.Omitted))))
	targeted := selector.NewSet(f.options.Targets)
	seen := map[stateref.Address]bool{}
	for _, im := range r.Program.Imports {
		targets, err := adoption.Targets(f.walked.View, im)
		// An import that has been made may rest on a file that is gone since.
		if err != nil && !holdsAny(f.moved.Snapshot, im.Template) {
			problems = append(problems, diag.From(err)...)
		}
		for _, target := range targets {
			to := target.Address
			untargeted := len(f.options.Targets) > 0 && !targeted.Contains(to)
			switch {
			case seen[to], hasImportID(r, to):
				problems = append(problems, adoption.Twice(im, target))
			case f.walked.ByAddress[to] != nil || f.walked.Omitted[to] != walk.Included:
			case r.Index.Instance(to) == 0 || !untargeted && !leftOut.Contains(to):
				problems = append(problems, adoption.Undeclared(im, target))
			}
			seen[to] = true
		}
	}
	return problems
}

func hasImportID(r *run.Run, addr stateref.Address) bool {
	id := r.Index.Instance(addr)
	return id != 0 && r.Program.Node(id).Lifecycle.ImportID != 0
}
