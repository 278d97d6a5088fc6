// Package analysis works out what follows from a program's graph: what each
// expression reads, which bindings it needs, and whether the graph is sound.
package analysis

import "github.com/engine/engine/lang/ir"

// Reads tells which nodes an expression reads, in time that does not grow with
// how often it is shared.
//
// An expression's frontier is the OpRefs and joins nearest to it. A join is an
// OpOver, OpAt or OpPick, or an expression that reads several things and is used
// more than once. Whoever waits on a join once serves all its users.
type Reads struct {
	p *ir.Program
	// through is the expression by which all reads of this one pass, or zero if it has none.
	through []ir.ExprID
	users   []uint8 // counted up to 2
}

// NewReads analyses the expressions that p has now.
func NewReads(p *ir.Program) *Reads {
	r := &Reads{p: p, through: make([]ir.ExprID, len(p.Exprs)+1), users: make([]uint8, len(p.Exprs)+1)}
	use := func(x ir.ExprID) { r.users[r.through[x]] = min(r.users[r.through[x]]+1, 2) }
	for i := range p.Exprs {
		id, e := ir.ExprID(i+1), &p.Exprs[i]
		for _, arg := range e.Args {
			if below := r.through[arg]; r.through[id] == 0 {
				r.through[id] = below
			} else if below != 0 && below != r.through[id] {
				r.through[id] = id
			}
		}
		if e.Op == ir.OpRef || e.Op == ir.OpOver || e.Op == ir.OpAt || e.Op == ir.OpPick && r.through[id] != 0 {
			r.through[id] = id
		}
		if r.through[id] == id {
			for _, arg := range e.Args {
				use(arg)
			}
		}
	}
	for _, n := range p.Nodes {
		n.Inputs(use)
	}
	return r
}

// Frontier visits the frontier of x, which may be zero. It may repeat itself.
func (r *Reads) Frontier(x ir.ExprID, visit func(ir.ExprID)) {
	if x = r.through[x]; x == 0 {
		return
	}
	if r.users[x] > 1 || planned(r.p.Expr(x).Op) {
		visit(x)
		return
	}
	r.Below(x, visit)
}

// Below visits the frontiers of the operands of x.
func (r *Reads) Below(x ir.ExprID, visit func(ir.ExprID)) {
	for _, arg := range r.p.Expr(x).Args {
		r.Frontier(arg, visit)
	}
}

// Others is Frontier for an expression that may read the node self, which it leaves out.
func (r *Reads) Others(x ir.ExprID, self ir.NodeID, visit func(ir.ExprID)) {
	seen := map[ir.ExprID]bool{0: true}
	var walk func(ir.ExprID)
	walk = func(x ir.ExprID) {
		if x = r.through[x]; seen[x] {
			return
		}
		seen[x] = true
		switch e := r.p.Expr(x); {
		case e.Op == ir.OpRef && ir.NodeID(e.Ref) == self:
		case planned(e.Op) && !r.atCurrent(e):
			visit(x)
		default:
			for _, arg := range e.Args {
				walk(arg)
			}
		}
	}
	walk(x)
}

// atCurrent reports whether e is collection[each.key] within that same collection.
func (r *Reads) atCurrent(e *ir.Expr) bool {
	if e.Op != ir.OpAt {
		return false
	}
	key := r.p.Expr(e.Args[1])
	return key.Op == ir.OpEachKey && key.Ref == e.Ref
}

func planned(op ir.Op) bool {
	return op == ir.OpRef || op == ir.OpOver || op == ir.OpAt || op == ir.OpPick
}
