package lang

import (
	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
)

// checkBindings refuses a value that belongs to one instance of a late for_each
// and was carried outside it, as through a list that a composite appends to.
func (c *compiler) checkBindings() {
	if len(c.p.Repeats) == 0 {
		return
	}
	levels := analysis.NewLevels(c.p)
	check := func(within ir.RepeatID, pos diag.Pos) func(ir.ExprID) {
		return func(x ir.ExprID) {
			if x == 0 {
				return
			}
			for _, r := range levels.Free(x) {
				if !c.encloses(r, within) {
					d := diag.Errorf(pos, "escaped-instance", "a value from one instance of a late for_each is used outside it")
					d.Related = []diag.Note{{Pos: c.p.Repeat(r).Pos, Text: "the for_each is here"}}
					c.report(d.WithHint("Read it from the collection that the call returns."))
				}
			}
		}
	}
	for _, n := range c.p.Nodes {
		visit := check(c.p.RepeatOf(n), n.Pos)
		n.Inputs(visit)
		n.Afterwards(visit)
	}
	for i, s := range c.p.Scopes {
		visit := check(c.p.RepeatIn(ir.ScopeID(i+1)), s.Pos)
		visit(s.Enabled)
		for _, d := range s.DependsOn {
			visit(d.Expr)
		}
	}
	for _, r := range c.p.Repeats {
		check(r.Parent, r.Pos)(r.Over)
	}
	for _, p := range c.p.Providers {
		for _, a := range p.Args {
			check(0, a.Pos)(a.Value)
		}
	}
	for _, o := range c.p.Outputs {
		check(0, o.Pos)(o.Value)
	}
}

// encloses reports whether inner is outer or lies in it.
func (c *compiler) encloses(outer, inner ir.RepeatID) bool {
	for inner > outer {
		inner = c.p.Repeat(inner).Parent
	}
	return inner == outer
}
