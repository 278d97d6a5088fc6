// Package ripple finds what the changes of an apply did to other objects than their own.
//
// Attaching a policy to a role also changes the role's list of policies. Unless the role is read
// again, the next plan takes that for drift. So an object that a change names, as the attachment
// names the role, is read again when the apply ends.
//
// What is stored then is hidden from every later search for drift, so it must be the apply's own
// doing. An object stays as state has it, with all of its differences, if
//
//   - it had drifted before the first change that names it, which takes one more read;
//   - it differs in a way that those changes do not explain (see [explained]); or
//   - it cannot be read, or is not found, as a new object often is not.
//
// None of that is an error. The next plan reads the object anyway, and reports what it finds.
package ripple

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/runtime/internal/footprint"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// An Apply is what a [Watch] needs to know of one. Its functions take the position of a step.
type Apply struct {
	Plan *plan.File
	// Covers reports whether the apply may store anything at an address.
	Covers func(stateref.Address) bool
	// Stored returns the current object at an address, as state has it by now.
	Stored func(stateref.Address) *state.Object
	// Value returns what a step has made, or cty.NilVal.
	Value func(step int) cty.Value
	// Config returns the final arguments of a step.
	Config func(step int) (cty.Value, error)
}

// A Ripple is an object that the changes of others have altered.
type Ripple struct {
	Step   int
	Value  cty.Value
	Object *state.Object
}

// A Watch follows one apply.
type Watch struct {
	run   *run.Run
	apply Apply
	// lasting finds the steps that keep their objects, by the names of those.
	lasting   func() map[name][]int
	baselines *baselines

	mu sync.Mutex
	// mentions holds the changes that have used each name.
	mentions map[name][]change
}

// A change is a step that writes or deletes, and the way to its provider.
type change struct {
	step   int
	remote object.Remote
}

// NewWatch returns a watch over an apply that has yet to make its first change.
func NewWatch(r *run.Run, apply Apply) *Watch {
	w := &Watch{run: r, apply: apply, mentions: map[name][]change{}}
	w.baselines = &baselines{scheduler: r.Scheduler, byStep: map[int]*baseline{}}
	w.lasting = sync.OnceValue(func() map[name][]int {
		byName := map[name][]int{}
		for i, step := range apply.Plan.Steps {
			if !lasts(step) {
				continue
			}
			for n := range w.namesOf(i, step.Before, step.After) {
				byName[n] = append(byName[n], i)
			}
		}
		return byName
	})
	return w
}

// lasts reports whether the object of a step is older than the apply, and so may have drifted
// since the plan. An update does not settle that, since a provider need not read its result back.
func lasts(step *plan.Step) bool { return step.Decision == plan.NoOp || step.Decision == plan.Update }

// namesOf returns what others may call the versions of the object of step i, or nothing if it
// is not to be read again.
func (w *Watch) namesOf(i int, versions ...cty.Value) names {
	step := w.apply.Plan.Steps[i]
	if step.Address.Kind != stateref.Resource || step.Node == 0 || step.Deposed != "" || !w.apply.Covers(step.Address) {
		return nil
	}
	return ownNames(step.Binding, versions)
}

// Before is told that step i is about to change in through remote. versions are the old
// value of the object and its new arguments. It is called from the task of that step, and is
// safe for concurrent use.
func (w *Watch) Before(i int, in *object.Instance, remote object.Remote, versions ...cty.Value) {
	if w.apply.Plan.Options.Refresh == plan.RefreshNone {
		return
	}
	c := change{i, remote}
	var named []int
	for n := range usedNames(in.Schema.Block, in.Binding(), versions) {
		w.mu.Lock()
		w.mentions[n] = append(w.mentions[n], c)
		w.mu.Unlock()
		named = append(named, w.lasting()[n]...)
	}
	slices.Sort(named)
	named = slices.DeleteFunc(slices.Compact(named), func(step int) bool { return !w.mayAlter(c, step) })
	w.baselines.take(named, in.Provider.Limits(), func(step int) bool {
		now := w.read(step, c)
		return now != nil && !now.Drifted
	})
}

// mayAlter reports whether c, which names the object of step i, can have an effect on it.
func (w *Watch) mayAlter(c change, i int) bool {
	by, step := w.apply.Plan.Steps[c.step], w.apply.Plan.Steps[i]
	if by.Address == step.Address {
		return false
	}
	in, err := w.run.Instances.Stored(plan.SlotOf(step), step.Binding)
	if err != nil {
		return false
	}
	if by.Binding.Type == step.Binding.Type {
		return listsOthers(in.Schema.Block)
	}
	return hasOpenPart(in.Schema.Block)
}

// Collect reads all at once the objects that changes have named, and returns those that they
// altered. It is called when every step is done. An interrupt makes it return fewer.
func (w *Watch) Collect() []Ripple {
	if len(w.mentions) == 0 {
		return nil
	}
	steps := w.apply.Plan.Steps
	found := make([]Ripple, len(steps))
	for i, step := range steps {
		if lasts(step) && !w.baselines.holds(i) {
			continue
		}
		causes := w.causes(i)
		if len(causes) == 0 {
			continue
		}
		task := &sched.Task{}
		task.Limit(w.run.Providers.Bound(step.Binding).Limits()...)
		w.run.Scheduler.Add(task, func() error {
			found[i] = w.rippleOf(i, causes)
			return nil
		})
	}
	w.run.Scheduler.Run()
	return slices.DeleteFunc(found, func(r Ripple) bool { return r.Object == nil })
}

// causes returns the changes that may have altered the object of step i.
func (w *Watch) causes(i int) (causes []change) {
	for n := range w.namesOf(i, w.apply.Value(i)) {
		for _, c := range w.mentions[n] {
			if w.mayAlter(c, i) {
				causes = append(causes, c)
			}
		}
	}
	return causes
}

// rippleOf returns the zero Ripple if the object of step i is to stay as state has it.
func (w *Watch) rippleOf(i int, causes []change) Ripple {
	now := w.read(i, causes[0])
	if now == nil || !now.Drifted {
		return Ripple{}
	}
	config, err := w.apply.Config(i)
	if err != nil {
		return Ripple{}
	}
	known := texts{}
	var secrets []string
	for _, c := range causes {
		for _, version := range []cty.Value{w.apply.Plan.Steps[c.step].Before, w.apply.Value(c.step)} {
			if present(version) {
				known.add(version)
				secrets = append(secrets, redact.Texts(version)...)
			}
		}
	}
	if !explained(now.in.Schema.Block, config, now.Stored, now.Value, known) {
		return Ripple{}
	}
	value := maskNewCopies(now.Stored, now.Value, secrets)
	// No argument differs, so all that state says of how the object was made still holds.
	stored, err := now.in.Encode(*now.old, value, now.Object)
	if err != nil {
		return Ripple{}
	}
	stored.Unrippled = footprint.Unrippled(now.old)
	return Ripple{Step: i, Value: value, Object: stored}
}

// A reading is an object as it is now, beside what state has.
type reading struct {
	*object.Loaded
	in  *object.Instance
	old *state.Object
}

// read asks the provider of c about the object of step i. It returns nil if that fails or finds nothing.
func (w *Watch) read(i int, c change) *reading {
	step := w.apply.Plan.Steps[i]
	old := w.apply.Stored(step.Address)
	if old == nil {
		return nil
	}
	in, err := w.run.Instances.Stored(plan.SlotOf(step), step.Binding)
	if err != nil {
		return nil
	}
	var now *object.Loaded
	err = sched.Recover(func() (err error) {
		now, err = c.remote.QuietlyFor(in).Refresh(old, w.run.Views.StoredMeta)
		return err
	})
	if err != nil || now.Gone {
		return nil
	}
	return &reading{now, in, old}
}
