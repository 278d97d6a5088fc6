package hclexport

import (
	"maps"
	"slices"

	"github.com/engine/engine/lang/ir"
)

// A graph says what reads what. Its vertices are expressions, then nodes (where
// a group's first stands for all), then scopes, then providers.
type graph struct {
	e       *exporter
	out, in [][]int
}

func (g *graph) node(id ir.NodeID) int { return len(g.e.p.Exprs) + int(g.e.groupOf[id].nodes[0]) }

func (g *graph) scope(id ir.ScopeID) int { return len(g.e.p.Exprs) + len(g.e.p.Nodes) + int(id) }

func (g *graph) provider(id ir.ProviderID) int {
	return g.scope(ir.ScopeID(len(g.e.p.Scopes))) + int(id)
}

func (g *graph) add(from, to int) {
	if to != 0 {
		g.out[from], g.in[to] = append(g.out[from], to), append(g.in[to], from)
	}
}

func (e *exporter) graph() *graph {
	g := &graph{e: e}
	size := g.provider(ir.ProviderID(len(e.p.Providers))) + 1
	g.out, g.in = make([][]int, size), make([][]int, size)
	for i, x := range e.p.Exprs {
		for _, arg := range x.Args {
			g.add(i+1, int(arg))
		}
		if x.Op == ir.OpRef {
			g.add(i+1, g.node(ir.NodeID(x.Ref)))
		}
	}
	for i, n := range e.p.Nodes {
		g.addNode(g.node(ir.NodeID(i+1)), n)
	}
	for i, pr := range e.p.Providers {
		for _, a := range pr.Args {
			g.add(g.provider(ir.ProviderID(i+1)), int(a.Value))
		}
	}
	return g
}

func (g *graph) addNode(from int, n *ir.Node) {
	reads := func(x ir.ExprID) { g.add(from, int(x)) }
	n.Inputs(reads)
	for _, x := range g.e.switches(n) {
		reads(x)
	}
	for _, d := range g.e.dependencies(n) {
		if reads(d.Expr); d.Scope != 0 {
			g.add(from, g.scope(d.Scope))
		}
	}
	if n.Repeat != 0 {
		reads(g.e.p.Repeat(n.Repeat).Over)
	}
	if n.Provider != 0 {
		g.add(from, g.provider(n.Provider))
	}
	for id := n.Scope; id != 0; id = g.e.p.Scope(id).Parent {
		g.add(g.scope(id), from)
	}
}

// inCycles returns the groups that lie on or between cycles. Terraform orders
// whole blocks, so instances that the engine can order may form one there.
func (e *exporter) inCycles() map[*group]bool {
	g := e.graph()
	free := make([]bool, len(g.out))
	peel(g.out, g.in, free)
	peel(g.in, g.out, free)
	tangled := map[*group]bool{}
	for _, grp := range e.groups {
		if !free[g.node(grp.nodes[0])] {
			tangled[grp] = true
		}
	}
	return tangled
}

// peel frees each vertex from which no cycle can be reached along edges.
func peel(edges, reversed [][]int, free []bool) {
	waiting := make([]int, len(edges))
	var ready []int
	for v := range edges {
		if waiting[v] = len(edges[v]); waiting[v] == 0 {
			ready = append(ready, v)
		}
	}
	for i := 0; i < len(ready); i++ {
		free[ready[i]] = true
		for _, v := range reversed[ready[i]] {
			if waiting[v]--; waiting[v] == 0 {
				ready = append(ready, v)
			}
		}
	}
}

// groupsIn returns the groups that a dependency stands for, in their order.
func (e *exporter) groupsIn(d ir.Dependency) []*group {
	if groups, ok := e.depended[d]; ok {
		return groups
	}
	found := map[*group]bool{}
	for _, id := range e.inScope(d.Scope) {
		found[e.groupOf[id]] = true
	}
	seen := map[ir.ExprID]bool{0: true}
	for todo := []ir.ExprID{d.Expr}; len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		x := e.p.Expr(todo[0])
		if todo = append(todo, x.Args...); x.Op == ir.OpRef {
			found[e.groupOf[x.Ref]] = true
		}
	}
	e.depended[d] = sortedGroups(found)
	return e.depended[d]
}

func sortedGroups(set map[*group]bool) []*group {
	return slices.SortedFunc(maps.Keys(set), func(a, b *group) int { return int(a.nodes[0] - b.nodes[0]) })
}

// inScope lists the nodes below a composite.
func (e *exporter) inScope(scope ir.ScopeID) []ir.NodeID {
	if e.scoped == nil {
		e.scoped = map[ir.ScopeID][]ir.NodeID{}
		for i, n := range e.p.Nodes {
			for id := n.Scope; id != 0; id = e.p.Scope(id).Parent {
				e.scoped[id] = append(e.scoped[id], ir.NodeID(i+1))
			}
		}
	}
	return e.scoped[scope]
}
