package runtime

import (
	"slices"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// members are the nodes and scopes directly inside one scope.
type members struct {
	nodes  []ir.NodeID
	scopes []ir.ScopeID
}

// indexScopes lists each scope's members, and the scope in which each repeat is written.
func (p *planner) indexScopes() {
	p.members = make([]members, len(p.program.Scopes)+1)
	p.owners = make([]ir.ScopeID, len(p.program.Repeats)+1)
	for i, n := range p.program.Nodes {
		p.members[n.Scope].nodes = append(p.members[n.Scope].nodes, ir.NodeID(i+1))
		p.owners[n.Repeat] = n.Scope
	}
	for i, s := range p.program.Scopes {
		p.members[s.Parent].scopes = append(p.members[s.Parent].scopes, ir.ScopeID(i+1))
		p.owners[s.Repeat] = s.Parent
	}
}

// wanted reports whether the enumerating vertex v takes in a selector.
func (p *planner) wanted(v *vertex, selector func() stateref.Address) bool {
	if !v.targeted {
		return true
	}
	a := selector()
	return slices.ContainsFunc(p.plan.Options.Targets, func(t stateref.Address) bool { return overlaps(t, a) })
}

func (p *planner) wantsNode(v *vertex, id ir.NodeID, frame *ir.Frame) bool {
	n := p.program.Node(id)
	return n.Kind == ir.Check && v.targeted && n.Scope == 0 && n.Repeat == 0 && p.standsAlone(n) ||
		p.wanted(v, func() stateref.Address { return p.program.Address(n, frame) })
}

// standsAlone reports whether a check reads no node, so that it guards every plan.
func (p *planner) standsAlone(n *ir.Node) bool {
	alone := len(n.DependsOn) == 0
	n.Inputs(func(x ir.ExprID) { p.reads.Frontier(x, func(ir.ExprID) { alone = false }) })
	return alone
}

func (r *run) scopeAddress(id ir.ScopeID, frame *ir.Frame) stateref.Address {
	s := r.program.Scope(id)
	a := stateref.Address{Module: r.program.Module(s.Parent, frame), Kind: stateref.Composite, Name: s.Name, Key: s.Key}
	if bound := frame.Up(s.Repeat); bound != nil {
		a.Key = bound.Key
	}
	return a
}

func (p *planner) wantsScope(v *vertex, id ir.ScopeID, frame *ir.Frame) bool {
	return p.wanted(v, func() stateref.Address { return p.scopeAddress(id, frame) })
}

func (p *planner) beginScope(v *vertex) error {
	id := ir.ScopeID(v.id)
	return v.await(p.gate(nil, id, v.frame), func() error {
		if v.disabled {
			return nil
		}
		var needs []*vertex
		for _, node := range p.members[id].nodes {
			switch {
			case !p.wantsNode(v, node, v.frame):
			case p.program.Node(node).Repeat != 0:
				needs = append(needs, p.vertex(vertexKey{nodesVertex, v.targeted, int32(node), v.frame}))
			default:
				needs = append(needs, p.at(instanceVertex, int32(node), v.frame))
			}
		}
		for _, child := range p.members[id].scopes {
			if p.wantsScope(v, child, v.frame) {
				needs = append(needs, p.vertex(vertexKey{callVertex, v.targeted, int32(child), v.frame}))
			}
		}
		return v.await(needs, nil)
	})
}

func (p *planner) beginCall(v *vertex) error {
	id := ir.ScopeID(v.id)
	return p.forFrames(v, p.program.Scope(id).Repeat, func(h *hold) { p.holdScope(v, id, h) }, func(frame *ir.Frame) *vertex {
		if !p.wantsScope(v, id, frame) {
			return nil
		}
		return p.vertex(vertexKey{scopeVertex, v.targeted, v.id, frame})
	})
}

func (p *planner) beginNodes(v *vertex) error {
	id := ir.NodeID(v.id)
	return p.forFrames(v, p.program.Node(id).Repeat, func(h *hold) { p.holdNode(v, id, h) }, func(frame *ir.Frame) *vertex {
		if !p.wantsNode(v, id, frame) {
			return nil
		}
		return p.at(instanceVertex, v.id, frame)
	})
}

// forFrames makes v wait for what each gives under every binding of repeat, which
// may be zero. It calls held instead if the bindings are not known.
func (p *planner) forFrames(v *vertex, repeat ir.RepeatID, held func(*hold), each func(*ir.Frame) *vertex) error {
	over := func(frames []*ir.Frame) error {
		var needs []*vertex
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
	expansion := p.expansion(repeat, v.frame)
	return v.await([]*vertex{expansion}, func() error {
		if h := expansion.hold; h != nil {
			held(&hold{excluded: h.excluded, reason: h.reasonFor(expansion)})
		}
		return over(expansion.frames)
	})
}

func (p *planner) holdScope(v *vertex, id ir.ScopeID, h *hold) {
	p.leave(p.scopeAddress(id, v.frame), 0, h, "")
	for _, node := range p.members[id].nodes {
		p.holdNode(v, node, h)
	}
	for _, child := range p.members[id].scopes {
		p.holdScope(v, child, h)
	}
}

func (p *planner) holdNode(v *vertex, id ir.NodeID, h *hold) {
	if n := p.program.Node(id); n.Kind != ir.Check && p.wantsNode(v, id, v.frame) {
		p.leave(p.program.Address(n, v.frame), id, h, h.reason)
	}
}

// leave keeps the plan away from all that selector contains. A deferred node gets
// a step that says why.
func (p *planner) leave(selector stateref.Address, id ir.NodeID, h *hold, reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, seen := p.held[selector]; seen || p.closed {
		return
	}
	excluded := h.excluded || selects(p.plan.Options.Excludes, selector)
	if p.held[selector] = excluded; !excluded && id != 0 {
		n := p.program.Node(id)
		step := &Step{Address: selector, Decision: Deferred, Reason: reason, Node: id, Binding: p.pool.declared[n.Provider-1].binding(n.Type)}
		p.others = append(p.others, step)
	}
}
