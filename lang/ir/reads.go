package ir

// Reads tells which nodes an expression reads, in time that does not grow with
// how often it is shared.
//
// An expression's frontier is the OpRefs and joins nearest to it. A join is an
// OpOver, OpAt or OpPick, or an expression that reads several things and is used
// more than once. Whoever waits on a join once serves all its users.
type Reads struct {
	p *Program
	// through is the expression by which all reads of this one pass, or zero if it has none.
	through []ExprID
	users   []uint8 // counted up to 2
}

// Reads analyses the expressions that p has now.
func (p *Program) Reads() *Reads {
	r := &Reads{p: p, through: make([]ExprID, len(p.Exprs)+1), users: make([]uint8, len(p.Exprs)+1)}
	use := func(x ExprID) { r.users[r.through[x]] = min(r.users[r.through[x]]+1, 2) }
	for i := range p.Exprs {
		id, e := ExprID(i+1), &p.Exprs[i]
		for _, arg := range e.Args {
			if below := r.through[arg]; r.through[id] == 0 {
				r.through[id] = below
			} else if below != 0 && below != r.through[id] {
				r.through[id] = id
			}
		}
		if e.Op == OpRef || e.Op == OpOver || e.Op == OpAt || e.Op == OpPick && r.through[id] != 0 {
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
func (r *Reads) Frontier(x ExprID, visit func(ExprID)) {
	if x = r.through[x]; x == 0 {
		return
	}
	if r.users[x] > 1 || r.p.Expr(x).Op.planned() {
		visit(x)
		return
	}
	r.Below(x, visit)
}

// Below visits the frontiers of the operands of x.
func (r *Reads) Below(x ExprID, visit func(ExprID)) {
	for _, arg := range r.p.Expr(x).Args {
		r.Frontier(arg, visit)
	}
}

// Others is Frontier for an expression that may read the node self, which it leaves out.
func (r *Reads) Others(x ExprID, self NodeID, visit func(ExprID)) {
	seen := map[ExprID]bool{0: true}
	var walk func(ExprID)
	walk = func(x ExprID) {
		if x = r.through[x]; seen[x] {
			return
		}
		seen[x] = true
		switch e := r.p.Expr(x); {
		case e.Op == OpRef && NodeID(e.Ref) == self:
		case e.Op.planned() && !r.atCurrent(e):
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
func (r *Reads) atCurrent(e *Expr) bool {
	if e.Op != OpAt {
		return false
	}
	key := r.p.Expr(e.Args[1])
	return key.Op == OpEachKey && key.Ref == e.Ref
}

func (op Op) planned() bool { return op == OpRef || op == OpOver || op == OpAt || op == OpPick }

// Inputs visits the expressions that must be final before n's step. Some are zero.
func (n *Node) Inputs(visit func(ExprID)) {
	for _, a := range n.Args {
		visit(a.Value)
	}
	for _, d := range n.DependsOn {
		visit(d.Expr)
	}
	for _, t := range n.Lifecycle.ReplaceTriggeredBy {
		visit(t.Expr)
	}
	for _, c := range n.Pre {
		visit(c.Test)
		visit(c.Message)
	}
	visit(n.Meta)
	visit(n.Lifecycle.Enabled)
	visit(n.Lifecycle.ImportID)
	visit(n.Lifecycle.Trigger)
}

// Afterwards visits the expressions that are evaluated after n's step, and may read n.
func (n *Node) Afterwards(visit func(ExprID)) {
	for _, c := range n.Post {
		visit(c.Test)
		visit(c.Message)
	}
	for _, p := range n.Provisioners {
		for _, a := range p.Args {
			visit(a.Value)
		}
	}
}
