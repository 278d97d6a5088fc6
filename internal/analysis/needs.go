package analysis

import (
	"maps"
	"slices"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// A Part is something in a program that can wait for something else.
type Part struct {
	Kind PartKind
	ID   int32
}

// A PartKind says what the ID of a [Part] names.
type PartKind uint8

// The kinds of [Part].
const (
	NodePart     PartKind = iota
	ExprPart              // a join: see [Reads]
	RepeatPart            // the expansion of a count or for_each
	ProviderPart          // a provider's config
	GatePart              // what a scope's call waits for
	ContentsPart          // all that a scope declares; the ID zero is the root
	partKinds
)

// Needs is the one account of what waits for what. The planner, the search for cycles
// and `engine graph` all read it, so they cannot disagree.
type Needs struct {
	p       *ir.Program
	Reads   *Reads
	members map[ir.ScopeID][]Part
	// imports holds the frontier of all the import blocks of each resource.
	imports map[stateref.Address][]ir.ExprID
}

// NewNeeds analyses p as it is now.
func NewNeeds(p *ir.Program) *Needs {
	n := &Needs{p: p, Reads: NewReads(p), members: map[ir.ScopeID][]Part{}, imports: map[stateref.Address][]ir.ExprID{}}
	for i, node := range p.Nodes {
		n.members[node.Scope] = append(n.members[node.Scope], Part{NodePart, int32(i + 1)})
	}
	for i, s := range p.Scopes {
		n.members[s.Parent] = append(n.members[s.Parent], Part{ContentsPart, int32(i + 1)})
	}
	for _, im := range p.Imports {
		n.Reads.Frontier(im.Targets, func(x ir.ExprID) { n.imports[im.Template] = append(n.imports[im.Template], x) })
	}
	for template, frontier := range n.imports {
		slices.Sort(frontier)
		n.imports[template] = slices.Compact(frontier)
	}
	return n
}

// Of visits the parts that part waits for directly. It may visit one more than once.
func (n *Needs) Of(part Part, visit func(Part)) {
	optional := func(kind PartKind, id int32) {
		if id != 0 {
			visit(Part{kind, id})
		}
	}
	front := func(x ir.ExprID) { visit(n.PartOf(x)) }
	contents := func(id ir.ScopeID) { visit(Part{ContentsPart, int32(id)}) }
	switch part.Kind {
	case NodePart:
		node := n.p.Node(ir.NodeID(part.ID))
		optional(GatePart, int32(node.Scope))
		optional(RepeatPart, int32(node.Repeat))
		optional(ProviderPart, int32(node.Provider))
		n.OfNode(ir.NodeID(part.ID), front, contents)
	case ExprPart:
		if e := n.p.Expr(ir.ExprID(part.ID)); e.Op == ir.OpOver || e.Op == ir.OpAt {
			optional(RepeatPart, e.Ref)
		}
		n.Reads.Below(ir.ExprID(part.ID), front)
	case RepeatPart:
		repeat := n.p.Repeat(ir.RepeatID(part.ID))
		optional(RepeatPart, int32(repeat.Parent))
		n.Reads.Frontier(repeat.Over, front)
	case ProviderPart:
		n.OfProvider(ir.ProviderID(part.ID), front)
	case GatePart:
		scope := n.p.Scope(ir.ScopeID(part.ID))
		optional(GatePart, int32(scope.Parent))
		optional(RepeatPart, int32(scope.Repeat))
		n.Reads.Frontier(scope.Enabled, front)
		n.OfDependencies(scope.DependsOn, front, contents)
	case ContentsPart:
		optional(GatePart, part.ID)
		for _, member := range n.members[ir.ScopeID(part.ID)] {
			visit(member)
		}
	}
}

// PartOf returns the part for one element of a frontier.
func (n *Needs) PartOf(x ir.ExprID) Part {
	if e := n.p.Expr(x); e.Op == ir.OpRef {
		return Part{NodePart, e.Ref}
	}
	return Part{ExprPart, int32(x)}
}

// OfNode visits the frontier of all that is evaluated for a node, and the scopes whose
// contents it depends on. The node also waits for its gate, repeat and provider.
func (n *Needs) OfNode(id ir.NodeID, front func(ir.ExprID), contents func(ir.ScopeID)) {
	node := n.p.Node(id)
	node.Inputs(func(x ir.ExprID) { n.Reads.Frontier(x, front) })
	for _, d := range node.DependsOn {
		if d.Scope != 0 {
			contents(d.Scope)
		}
	}
	node.Afterwards(func(x ir.ExprID) { n.Reads.Others(x, id, front) })
	if len(n.imports) > 0 {
		for _, x := range n.imports[n.p.Address(node, nil).Template()] {
			front(x)
		}
	}
}

// OfProvider visits the frontier of a provider's config, or of those of its members.
func (n *Needs) OfProvider(id ir.ProviderID, front func(ir.ExprID)) {
	for _, member := range slices.Sorted(maps.Values(n.p.Provider(id).Members)) {
		n.OfProvider(member, front)
	}
	for _, arg := range n.p.Provider(id).Args {
		n.Reads.Frontier(arg.Value, front)
	}
}

// OfDependencies is like [Needs.OfNode] for a depends_on list alone.
func (n *Needs) OfDependencies(deps []ir.Dependency, front func(ir.ExprID), contents func(ir.ScopeID)) {
	for _, d := range deps {
		n.Reads.Frontier(d.Expr, front)
		if d.Scope != 0 {
			contents(d.Scope)
		}
	}
}
