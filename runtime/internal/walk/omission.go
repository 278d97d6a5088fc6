package walk

import (
	"sync"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/declared"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/stateref"
)

// An omission is why a vertex, and all that depends on it, is left for another plan.
type omission struct {
	kind   Omission
	reason string
	// origin is the vertex that the reason is about, and name is what its dependents call it.
	origin *Vertex
	name   string
}

// deferAs defers v and its dependents. If name is empty, they give the same reason as v.
func (v *Vertex) deferAs(name, reason string) {
	v.omission = &omission{kind: Deferred, reason: reason, origin: v, name: name}
}

// seenFrom returns the omission with the reason to give for v.
func (o *omission) seenFrom(v *Vertex) omission {
	if o.origin == v || o.name == "" {
		return omission{kind: o.kind, reason: o.reason}
	}
	return omission{kind: o.kind, reason: "it depends on " + o.name + ", which is deferred"}
}

// omissions gathers what the plan must keep away from.
type omissions struct {
	mu        sync.Mutex
	selectors map[stateref.Address]Omission
	deferrals []*plan.Step
}

// add records the omission of a selector once, with its step if it is a deferred node.
func (o *omissions) add(sel stateref.Address, why Omission, step *plan.Step) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, seen := o.selectors[sel]; seen {
		return
	}
	o.selectors[sel] = why
	if why == Deferred && step != nil {
		o.deferrals = append(o.deferrals, step)
	}
}

// omit keeps the plan away from all that sel contains. id is zero for a composite.
func (w *walker) omit(sel stateref.Address, id ir.NodeID, why omission) {
	if w.closed {
		return
	}
	if w.excludes.Contains(sel) {
		why.kind = Excluded
	}
	var step *plan.Step
	if id != 0 {
		n := w.program.Node(id)
		step = &plan.Step{Address: sel, Decision: plan.Deferred, Reason: why.reason, Node: id, Binding: w.run.Providers.Declared(n.Provider).Binding(n.Type)}
	}
	w.omitted.add(sel, why.kind, step)
}

func (w *walker) omitScope(v *Vertex, id ir.ScopeID, why omission) {
	w.omit(declared.Call(w.program, id, v.frame), 0, why)
	for _, node := range w.scopes.nodes[id] {
		w.omitNode(v, node, why)
	}
	for _, child := range w.scopes.children[id] {
		w.omitScope(v, child, why)
	}
}

func (w *walker) omitNode(v *Vertex, id ir.NodeID, why omission) {
	if n := w.program.Node(id); n.Kind != ir.Check && w.wantsNode(v, id, v.frame) {
		w.omit(w.program.Address(n, v.frame), id, why)
	}
}
