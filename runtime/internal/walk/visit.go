package walk

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A Visit shows a [Decider] one instance, and what the walk knows of its needs.
type Visit struct {
	walker   *walker
	vertex   *Vertex
	instance *object.Instance
}

// An Outcome is what a [Decider] makes of an instance.
type Outcome struct {
	// Deferral, if set, is why the instance is left for another plan. The rest is then unused.
	Deferral string
	// Step is nil if apply has nothing to do or to read, as for a check that has passed.
	Step *plan.Step
	// Object is the existing object as it should be stored before the step, or nil.
	Object *state.Object
	// Value is what the instance's dependents read.
	Value cty.Value
	// Pending says that Value rests on a change which is yet to be made.
	Pending bool
	// Touched says that the instance may have changed since the last apply.
	Touched bool
	// Before holds steps that are made in turn, just ahead of Step. Sequel may be nil.
	Before []*plan.Step
	Sequel *Sequel
}

// Instance returns the instance to decide.
func (v *Visit) Instance() *object.Instance { return v.instance }

// View evaluates the program as planned so far.
func (v *Visit) View() *view.View { return v.walker.view }

// Publish makes value that of the instance in the view, for its own postconditions.
func (v *Visit) Publish(value cty.Value) { v.vertex.value = value }

// Pending reports whether a change that the instance depends on is yet to be made.
func (v *Visit) Pending() bool { return v.vertex.pending }

// Touched reports whether anything that it depends on has changed since the last apply.
func (v *Visit) Touched() bool { return v.vertex.touched }

// ProviderPending is [Visit.Pending] for the config of its provider.
func (v *Visit) ProviderPending() bool {
	return v.walker.graph.provider(v.instance.Provider.ID).pending
}

// NotKnown completes a sentence such as "its ID is" with what the instance waits for.
func (v *Visit) NotKnown(unknown string) string { return v.walker.notKnown(v.vertex, unknown) }

// Waits returns the first few changes that the instance depends on.
func (v *Visit) Waits() []stateref.Address { return v.walker.waits.of(v.vertex.needs) }

// ExplicitWaits is [Visit.Waits] for its depends_on, and that of the composites around it.
func (v *Visit) ExplicitWaits() []stateref.Address {
	g, in := v.walker.graph, v.instance
	named := slices.Clone(in.Node.DependsOn)
	for id := in.Node.Scope; id != 0; id = g.program.Scope(id).Parent {
		named = slices.Concat(g.program.Scope(id).DependsOn, named)
	}
	named = slices.DeleteFunc(named, func(d ir.Dependency) bool { return d.OrderOnly })
	return v.walker.waits.of(g.depending(nil, named, in.Frame))
}

// WaitsOf is [Visit.Waits] for one of its expressions.
func (v *Visit) WaitsOf(x ir.ExprID) []stateref.Address {
	g, frame := v.walker.graph, v.instance.Frame
	needs := g.reading(nil, x, frame)
	if len(needs) == 0 {
		// It reads no node, so it can have its unknowns only from each.value.
		needs = g.within(frame.Up(g.levels.Of(x)))
	}
	return v.walker.waits.of(needs)
}

// A Reading is an expression under the keys that it reads. [Visit.ReadBy] gives the same for
// all instances whose Reading is equal.
type Reading struct {
	x     ir.ExprID
	frame *ir.Frame
}

// Reading returns that of one of its expressions.
func (v *Visit) Reading(x ir.ExprID) Reading {
	return Reading{x, v.instance.Frame.Up(v.walker.graph.levels.Of(x))}
}

// ReadBy returns the planned instances that one of its expressions reads.
func (v *Visit) ReadBy(x ir.ExprID) []*Planned {
	return plannedAmong(v.walker.graph.reading(nil, x, v.instance.Frame), map[*Vertex]bool{})
}

func plannedAmong(needs []*Vertex, seen map[*Vertex]bool) []*Planned {
	var found []*Planned
	for _, need := range needs {
		switch {
		case seen[need]:
		case need.kind == exprVertex:
			found = append(found, plannedAmong(need.needs, seen)...)
		case need.planned != nil && !need.planned.Step.Address.IsZero():
			found = append(found, need.planned)
		}
		seen[need] = true
	}
	return found
}
