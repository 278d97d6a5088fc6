package ir

import (
	"slices"

	"github.com/engine/engine/stateref"
)

// AddExpr appends e and returns its ID.
func (p *Program) AddExpr(e Expr) ExprID {
	if len(p.Exprs) == cap(p.Exprs) {
		// append grows a long slice by only a quarter, and so copies it many times over.
		p.Exprs = slices.Grow(p.Exprs, len(p.Exprs))
	}
	p.Exprs = append(p.Exprs, e)
	return ExprID(len(p.Exprs))
}

// AddNode appends n and returns its ID.
func (p *Program) AddNode(n *Node) NodeID {
	p.Nodes = append(p.Nodes, n)
	return NodeID(len(p.Nodes))
}

// AddScope appends s, whose parent must have been added, and returns its ID.
func (p *Program) AddScope(s *Scope) ScopeID {
	p.Scopes = append(p.Scopes, s)
	return ScopeID(len(p.Scopes))
}

// AddRepeat appends r, whose parent must have been added, and returns its ID.
func (p *Program) AddRepeat(r *Repeat) RepeatID {
	p.Repeats = append(p.Repeats, r)
	return RepeatID(len(p.Repeats))
}

// AddProvider appends pr and returns its ID.
func (p *Program) AddProvider(pr *Provider) ProviderID {
	p.Providers = append(p.Providers, pr)
	return ProviderID(len(p.Providers))
}

// Expr returns the expression id. The pointer is stale after the next AddExpr.
func (p *Program) Expr(id ExprID) *Expr { return &p.Exprs[id-1] }

// Node returns the node id.
func (p *Program) Node(id NodeID) *Node { return p.Nodes[id-1] }

// Scope returns the scope id, which must not be the root.
func (p *Program) Scope(id ScopeID) *Scope { return p.Scopes[id-1] }

// Repeat returns the repeat id.
func (p *Program) Repeat(id RepeatID) *Repeat { return p.Repeats[id-1] }

// Provider returns the provider id.
func (p *Program) Provider(id ProviderID) *Provider { return p.Providers[id-1] }

// RepeatOf returns the innermost Repeat that n lies in, its own included.
func (p *Program) RepeatOf(n *Node) RepeatID {
	if n.Repeat != 0 {
		return n.Repeat
	}
	return p.RepeatIn(n.Scope)
}

// RepeatIn returns the innermost Repeat that the contents of a scope lie in.
func (p *Program) RepeatIn(id ScopeID) RepeatID {
	for ; id != 0; id = p.Scope(id).Parent {
		if r := p.Scope(id).Repeat; r != 0 {
			return r
		}
	}
	return 0
}

// Module returns the path of a scope under the bindings of f. A Repeat that f
// does not bind gives a step without a key.
func (p *Program) Module(id ScopeID, f *Frame) stateref.Module {
	if id == 0 {
		return ""
	}
	s := p.Scope(id)
	return p.Module(s.Parent, f).Child(s.Name, f.keyOr(s.Repeat, s.Key))
}

// Address returns the address of n under the bindings of f. With a nil Frame it
// is a selector that contains every instance of n.
func (p *Program) Address(n *Node, f *Frame) stateref.Address {
	return stateref.Address{Module: p.Module(n.Scope, f), Kind: n.Kind, Type: n.Type, Name: n.Name, Key: f.keyOr(n.Repeat, n.Key)}
}
