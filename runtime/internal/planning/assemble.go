package planning

import (
	"slices"
	"strings"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime/internal/flags"
	"github.com/engine/engine/runtime/internal/intents"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/orphan"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provision"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/runtime/internal/walk"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// An assembler gives each step what depends on the other steps: its dependencies, its
// flags, and what state must learn before it.
type assembler struct {
	run         *run.Run
	found       findings
	createFirst *createFirst
	links       *linker
	problems    diag.List
}

// assemble puts the steps, their graph and the moves into file.
func assemble(r *run.Run, f findings, links *linker, file *plan.File) diag.List {
	instances := slices.Clone(f.walked.Planned)
	slices.SortFunc(instances, func(a, b *walk.Planned) int { return plan.CompareSteps(a.Step, b.Step) })
	a := &assembler{run: r, found: f, createFirst: spreadCreateFirst(f, instances), links: links}

	steps := slices.Clone(f.walked.Deferrals)
	for _, planned := range instances {
		a.finishInstance(planned)
		steps = append(steps, planned.Step)
	}
	steps = withInvocations(steps, instances)
	var dropped []stateref.Address
	for slot, o := range f.orphans.Orphans {
		if slot.Address.Kind == stateref.Data {
			dropped = append(dropped, slot.Address)
			continue
		}
		a.finishOrphan(slot, o)
		steps = append(steps, o.Step)
	}
	if len(steps) > len(instances) {
		slices.SortFunc(steps, plan.CompareSteps)
	}
	slices.SortFunc(dropped, stateref.Address.Compare)

	spellOutSightings(steps)

	file.Steps = steps
	*plan.Dropped(file) = dropped
	file.Needs = numberGraph(f.walked, instances, steps)
	file.Moves = movesToMake(f)
	file.Interrupted = intents.Open(f.moved.Snapshot)
	file.Libraries = r.Providers.Libraries(f.moved.Snapshot)
	file.Files = r.Files.Sealed()
	return a.problems
}

func (a *assembler) refuse(err error) { a.problems = append(a.problems, diag.From(err)...) }

func (a *assembler) allowsDestroy(addr stateref.Address) bool {
	return selector.Any(a.found.options.AllowDestroy, addr)
}

func (a *assembler) finishInstance(planned *walk.Planned) {
	old := a.found.moved.Snapshot.Object(planned.Step.Address, "")
	updated := planned.Object
	if plan.Invokes(a.found.options) && !plan.Acts(planned.Step) && old != nil {
		// What the program now says of the object is for a whole plan to store.
		plan.WorkOf(planned.Step).Dependencies = old.Dependencies
	} else if hasEdges(planned) {
		updated = a.addEdgesAndFlags(planned, old)
	}
	if planned.Step.Decision == plan.Replace {
		a.finishReplace(planned, updated)
	}
	if !object.Same(old, updated) {
		plan.WorkOf(planned.Step).Record = updated
	}
}

// addEdgesAndFlags returns the existing object with its new flags, or nil if there is none.
func (a *assembler) addEdgesAndFlags(planned *walk.Planned, old *state.Object) *state.Object {
	in, step := planned.Instance, planned.Step
	work := plan.WorkOf(step)
	work.Dependencies = a.links.dependencies(planned.Vertex)
	work.Flags = flags.Declared(in.Node.Lifecycle, old)
	work.Flags.CreateBeforeDestroy = a.createFirst.cause(planned.Vertex) != ""
	if step.Gone {
		a.refuse(orphan.CheckGone(in, work.Flags.PreventDestroy, a.found.options))
	}
	if planned.Object == nil {
		return nil
	}
	updated := *planned.Object
	work.Flags.SetOn(&updated)
	if step.Decision == plan.NoOp || step.Decision == plan.Skip {
		updated.Dependencies = work.Dependencies
	}
	step.Flags = flags.Changed(old, &updated)
	a.checkProtection(in.Origin, step, &updated)
	return &updated
}

// finishReplace decides whether the old object is deleted first, deleted last or forgotten.
func (a *assembler) finishReplace(planned *walk.Planned, old *state.Object) {
	in, step := planned.Instance, planned.Step
	user, isUsed := a.found.orphans.Users[step.Address]
	if isUsed {
		plan.WorkOf(step).UsedBy = user.Slot.String()
	}
	step.CreateFirst = old.CreateBeforeDestroy
	step.Retain = old.Retain
	if step.Retain {
		return
	}
	if work := plan.WorkOf(step); len(work.Private) == 0 {
		work.Private = old.Private
	}
	step.Provisioners += provision.CountOnDestroy(a.run.Index, in.Slot, old)
	basis := orphan.Request{Options: a.found.options, Moved: a.found.moved, Prior: a.found.prior, Walked: a.found.walked}
	_, err := orphan.DeleteClient(basis, in.Provider, step)
	a.refuse(err)
	if step.Import != "" {
		a.checkImportReplaced(in, step)
	}
	if step.CreateFirst && !in.Node.Lifecycle.CreateBeforeDestroy {
		a.run.Log.Warn(in.Errorf("inherited-create-first", "it is replaced create-before-destroy, because %s depends on it and has that setting", a.createFirst.cause(planned.Vertex)).
			WithHint("If its name is fixed, the new object will collide with the old one, or be deleted with it. Give it a name that changes on replacement."))
	}
	if isUsed {
		a.checkReplacedUnder(user, in, step)
	}
}

func (a *assembler) checkImportReplaced(in *object.Instance, step *plan.Step) {
	d := in.Errorf("import-replaced", "the object that it imports is then deleted and replaced")
	if a.allowsDestroy(step.Address) {
		a.run.Log.Warn(d)
		return
	}
	a.refuse(d.WithHint("To keep that object, make the declaration agree with it%s. To replace it, add %s.", inArguments(step.Forces), diag.AllowDestroy.For(step.Address.String())))
}

// inArguments names the paths that force a replacement, for the middle of a sentence.
func inArguments(forces []typecheck.Path) string {
	if len(forces) == 0 {
		return ""
	}
	names := make([]string, len(forces))
	for i, path := range forces {
		names[i] = path.String()
	}
	return " in " + strings.Join(names, ", ")
}

// checkReplacedUnder reports the replacement of an object that one outside the plan uses.
func (a *assembler) checkReplacedUnder(user orphan.User, in *object.Instance, step *plan.Step) {
	switch {
	case step.CreateFirst:
		a.run.Log.Warn(in.Errorf("kept-for-dependent", "the old object stays, deposed, because %s depends on it and is not changed by this plan", user.Slot))
	case user.Why == walk.Excluded && !a.allowsDestroy(step.Address):
		a.refuse(in.Errorf("replaced-under-dependent", "replacing it would delete an object that %s depends on, and that is left out of this plan", user.Slot).
			WithHint("Take what depends on it into the plan, or give it create_before_destroy. To replace it regardless, add %s.", diag.AllowDestroy.For(step.Address.String())))
	default:
		a.run.Log.Warn(in.Errorf("replaced-under-dependent", "it is replaced, but %s depends on it and is not changed by this plan", user.Slot))
	}
}

func (a *assembler) finishOrphan(slot stateref.Slot, o *orphan.Orphan) {
	if o.Object == nil || o.Step.Decision == plan.Deferred {
		return
	}
	updated := *o.Object
	updated.CreateBeforeDestroy = updated.CreateBeforeDestroy || a.createFirst.orphans[slot]
	o.Step.CreateFirst = updated.CreateBeforeDestroy
	at := func() report.Origin {
		if id := a.run.Index.Sibling(slot.Address); id != 0 {
			return object.OriginOf(slot.String(), a.run.Program.Node(id))
		}
		return report.Origin{Name: slot.String()}
	}
	a.checkProtection(at, o.Step, &updated)
	if !object.Same(a.found.moved.Snapshot.Object(slot.Address, slot.Deposed), &updated) {
		plan.WorkOf(o.Step).Record = &updated
	}
}

// checkProtection refuses a step that ends a protected object.
func (a *assembler) checkProtection(at func() report.Origin, step *plan.Step, o *state.Object) {
	ends := step.Decision == plan.Destroy || step.Decision == plan.Replace || step.Decision == plan.Forget && !plan.WorkOf(step).Released
	if ends && o.PreventDestroy && !a.allowsDestroy(step.Address) {
		a.refuse(at().Errorf(nil, "prevent-destroy", "the plan would %s it, but it has prevent_destroy", step.Decision).
			WithHint("To let this plan do so, add %s. To lift the protection for good, declare it with prevent_destroy=False.", diag.AllowDestroy.For(step.Address.String())))
	}
}
