package walk

import (
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/declared"
	"github.com/engine/engine/stateref"
)

// A scopeIndex says what lies directly inside each scope.
type scopeIndex struct {
	nodes    [][]ir.NodeID  // by scope
	children [][]ir.ScopeID // by scope
	// ofRepeat gives the scope in which each repeat is written.
	ofRepeat []ir.ScopeID
}

func indexScopes(p *ir.Program) scopeIndex {
	x := scopeIndex{
		nodes:    make([][]ir.NodeID, len(p.Scopes)+1),
		children: make([][]ir.ScopeID, len(p.Scopes)+1),
		ofRepeat: make([]ir.ScopeID, len(p.Repeats)+1),
	}
	for i, n := range p.Nodes {
		x.nodes[n.Scope] = append(x.nodes[n.Scope], ir.NodeID(i+1))
		x.ofRepeat[n.Repeat] = n.Scope
	}
	for i, s := range p.Scopes {
		x.children[s.Parent] = append(x.children[s.Parent], ir.ScopeID(i+1))
		x.ofRepeat[s.Repeat] = s.Parent
	}
	return x
}

func (w *walker) isTarget(a stateref.Address) bool { return w.targets.Overlaps(a) }

// wantsNode reports whether the enumerating vertex v takes in a node.
func (w *walker) wantsNode(v *Vertex, id ir.NodeID, frame *ir.Frame) bool {
	n := w.program.Node(id)
	return !v.targeted || w.guardsEveryPlan(n) || w.isTarget(w.program.Address(n, frame))
}

// wantsScope reports whether the enumerating vertex v takes in a composite.
func (w *walker) wantsScope(v *Vertex, id ir.ScopeID, frame *ir.Frame) bool {
	return !v.targeted || w.isTarget(declared.Call(w.program, id, frame))
}

// guardsEveryPlan reports whether n is a check at the root that reads no node, such as
// one on an input. No target can name it, and it costs nothing to include.
func (w *walker) guardsEveryPlan(n *ir.Node) bool {
	if n.Kind != ir.Check || n.Scope != 0 || n.Repeat != 0 || len(n.DependsOn) > 0 {
		return false
	}
	readsNode := false
	n.Inputs(func(x ir.ExprID) { w.graph.needs.Reads.Frontier(x, func(ir.ExprID) { readsNode = true }) })
	return !readsNode
}

func (w *walker) beginScope(v *Vertex) error {
	id := ir.ScopeID(v.id)
	return v.await(w.graph.gate(nil, id, v.frame), func() error {
		if v.disabled {
			return nil
		}
		var needs []*Vertex
		for _, node := range w.scopes.nodes[id] {
			switch {
			case !w.wantsNode(v, node, v.frame):
			case w.program.Node(node).Repeat != 0:
				needs = append(needs, w.graph.vertex(key{nodesVertex, v.targeted, int32(node), v.frame}))
			default:
				needs = append(needs, w.graph.instance(node, v.frame))
			}
		}
		for _, child := range w.scopes.children[id] {
			if w.wantsScope(v, child, v.frame) {
				needs = append(needs, w.graph.vertex(key{callVertex, v.targeted, int32(child), v.frame}))
			}
		}
		return v.await(needs, nil)
	})
}

func (w *walker) beginCall(v *Vertex) error {
	id := ir.ScopeID(v.id)
	omit := func(why omission) { w.omitScope(v, id, why) }
	return w.forFrames(v, w.program.Scope(id).Repeat, omit, func(frame *ir.Frame) *Vertex {
		if !w.wantsScope(v, id, frame) {
			return nil
		}
		return w.graph.vertex(key{scopeVertex, v.targeted, v.id, frame})
	})
}

func (w *walker) beginNodes(v *Vertex) error {
	id := ir.NodeID(v.id)
	omit := func(why omission) { w.omitNode(v, id, why) }
	return w.forFrames(v, w.program.Node(id).Repeat, omit, func(frame *ir.Frame) *Vertex {
		if !w.wantsNode(v, id, frame) {
			return nil
		}
		return w.graph.instance(id, frame)
	})
}

// forFrames makes v wait for what each gives under every frame of repeat, which
// may be zero. It calls omit instead if the keys are not known.
func (w *walker) forFrames(v *Vertex, repeat ir.RepeatID, omit func(omission), each func(*ir.Frame) *Vertex) error {
	over := func(frames []*ir.Frame) error {
		var needs []*Vertex
		for _, frame := range frames {
			if need := each(frame); need != nil {
				needs = append(needs, need)
			}
		}
		return v.await(needs, nil)
	}
	if repeat == 0 {
		return over([]*ir.Frame{v.frame})
	}
	expansion := w.graph.expansion(repeat, v.frame)
	return v.await([]*Vertex{expansion}, func() error {
		if expansion.omission != nil {
			omit(expansion.omission.seenFrom(expansion))
		}
		return over(expansion.frames)
	})
}
