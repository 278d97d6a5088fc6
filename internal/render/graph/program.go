package graph

import (
	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/lang/ir"
)

// OfProgram returns the graph of a program's nodes and outputs, and of each
// provider whose configuration reads a node. A late for_each is one vertex.
func OfProgram(p *ir.Program) Graph {
	b := builder{p: p, reads: analysis.NewReads(p), exprs: map[ir.ExprID]int{}}
	for _, n := range p.Nodes {
		if n.Kind == ir.Check {
			b.g.add(check(n))
		} else {
			b.g.add(object(p.Address(n, nil), ""))
		}
	}
	outputs := len(b.g)
	for _, o := range p.Outputs {
		b.g.add(Vertex{Kind: Output, Name: "output." + o.Name})
	}
	b.providers()
	b.scopes()
	for i, n := range p.Nodes {
		b.node(i, n)
	}
	for i, o := range p.Outputs {
		b.expr(outputs+i, o.Value)
	}
	return b.g.simplified()
}

// A builder makes joins for all that lies between nodes.
type builder struct {
	p        *ir.Program
	reads    *analysis.Reads
	g        Graph
	exprs    map[ir.ExprID]int
	provider map[ir.ProviderID]int
	// gate is what each scope's call waits for, and contents all that it declares.
	gate, contents []int
}

func (b *builder) join() int { return b.g.add(Vertex{Kind: Join}) }

func (b *builder) link(from, to int) { b.g[from].Needs = append(b.g[from].Needs, to) }

func (b *builder) providers() {
	b.provider = map[ir.ProviderID]int{}
	for i, pr := range b.p.Providers {
		for _, arg := range pr.Args {
			b.reads.Frontier(arg.Value, func(ir.ExprID) {
				if _, ok := b.provider[ir.ProviderID(i+1)]; !ok {
					b.provider[ir.ProviderID(i+1)] = b.g.add(Vertex{Kind: Provider, Name: pr.String()})
				}
			})
		}
	}
	for i, pr := range b.p.Providers {
		for _, arg := range pr.Args {
			b.expr(b.provider[ir.ProviderID(i+1)], arg.Value)
		}
	}
}

func (b *builder) scopes() {
	for range len(b.p.Scopes) + 1 {
		b.gate, b.contents = append(b.gate, b.join()), append(b.contents, b.join())
	}
	for i, s := range b.p.Scopes {
		gate := b.gate[i+1]
		b.link(gate, b.gate[s.Parent])
		b.link(b.contents[s.Parent], b.contents[i+1])
		b.repeat(gate, s.Repeat)
		b.expr(gate, s.Enabled)
		b.dependencies(gate, s.DependsOn)
	}
}

func (b *builder) node(id int, n *ir.Node) {
	b.link(id, b.gate[n.Scope])
	b.link(b.contents[n.Scope], id)
	if provider, ok := b.provider[n.Provider]; ok {
		b.link(id, provider)
	}
	b.repeat(id, n.Repeat)
	b.dependencies(id, n.DependsOn)
	n.Inputs(func(x ir.ExprID) { b.expr(id, x) })
	n.Afterwards(func(x ir.ExprID) { b.reads.Others(x, ir.NodeID(id+1), b.linker(id)) })
}

func (b *builder) dependencies(from int, deps []ir.Dependency) {
	for _, d := range deps {
		if b.expr(from, d.Expr); d.Scope != 0 {
			b.link(from, b.contents[d.Scope])
		}
	}
}

func (b *builder) repeat(from int, r ir.RepeatID) {
	if r != 0 {
		b.expr(from, b.p.Repeat(r).Over)
	}
}

func (b *builder) expr(from int, x ir.ExprID) { b.reads.Frontier(x, b.linker(from)) }

// linker returns a function that links from to one expression of a frontier.
func (b *builder) linker(from int) func(ir.ExprID) {
	return func(x ir.ExprID) {
		e := b.p.Expr(x)
		if e.Op == ir.OpRef {
			b.link(from, int(e.Ref)-1)
			return
		}
		if _, ok := b.exprs[x]; !ok {
			b.exprs[x] = b.join()
			b.reads.Below(x, b.linker(b.exprs[x]))
		}
		b.link(from, b.exprs[x])
	}
}
