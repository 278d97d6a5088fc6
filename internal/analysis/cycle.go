package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// CheckCycles reports a dependency cycle, with its path and lines.
func CheckCycles(p *ir.Program) error {
	c := cycleSearch{p: p, reads: NewReads(p), members: map[ir.ScopeID][]part{}}
	for kind, n := range [partKinds]int{
		nodePart: len(p.Nodes), exprPart: len(p.Exprs), repeatPart: len(p.Repeats),
		providerPart: len(p.Providers), gatePart: len(p.Scopes), contentsPart: len(p.Scopes),
	} {
		c.progress[kind] = make([]progress, n+1)
	}
	for i, n := range p.Nodes {
		c.members[n.Scope] = append(c.members[n.Scope], part{nodePart, int32(i + 1)})
	}
	for i, s := range p.Scopes {
		c.members[s.Parent] = append(c.members[s.Parent], part{contentsPart, int32(i + 1)})
	}
	c.imports = map[stateref.Address][]ir.ExprID{}
	for _, im := range p.Imports {
		c.imports[im.Template] = append(c.imports[im.Template], im.Targets)
	}
	c.visit(part{contentsPart, 0})
	if c.cycle == nil {
		return nil
	}
	return c.report()
}

type partKind uint8

const (
	nodePart partKind = iota
	exprPart
	repeatPart
	providerPart
	gatePart     // what a scope's call waits for
	contentsPart // all that a scope declares
	partKinds
)

type part struct {
	kind partKind
	id   int32
}

type progress uint8

const (
	unseen progress = iota
	onPath
	done
)

type cycleSearch struct {
	p        *ir.Program
	reads    *Reads
	members  map[ir.ScopeID][]part
	imports  map[stateref.Address][]ir.ExprID
	progress [partKinds][]progress // by ID
	path     []part
	cycle    []part
}

func (c *cycleSearch) visit(at part) {
	if c.cycle != nil || at.id == 0 && at.kind != contentsPart {
		return
	}
	switch state := &c.progress[at.kind][at.id]; *state {
	case onPath:
		c.cycle = slices.Clone(c.path[slices.Index(c.path, at):])
	case unseen:
		*state, c.path = onPath, append(c.path, at)
		c.follow(at)
		*state, c.path = done, c.path[:len(c.path)-1]
	}
}

func (c *cycleSearch) front(x ir.ExprID) {
	if e := c.p.Expr(x); e.Op == ir.OpRef {
		c.visit(part{nodePart, e.Ref})
	} else {
		c.visit(part{exprPart, int32(x)})
	}
}

func (c *cycleSearch) expr(x ir.ExprID) { c.reads.Frontier(x, c.front) }

func (c *cycleSearch) dependencies(deps []ir.Dependency) {
	for _, d := range deps {
		if c.expr(d.Expr); d.Scope != 0 {
			c.visit(part{contentsPart, int32(d.Scope)})
		}
	}
}

func (c *cycleSearch) follow(at part) {
	switch at.kind {
	case nodePart:
		c.node(ir.NodeID(at.id))
	case exprPart:
		if e := c.p.Expr(ir.ExprID(at.id)); e.Op == ir.OpOver || e.Op == ir.OpAt {
			c.visit(part{repeatPart, e.Ref})
		}
		c.reads.Below(ir.ExprID(at.id), c.front)
	case repeatPart:
		r := c.p.Repeat(ir.RepeatID(at.id))
		c.visit(part{repeatPart, int32(r.Parent)})
		c.expr(r.Over)
	case providerPart:
		for _, a := range c.p.Provider(ir.ProviderID(at.id)).Args {
			c.expr(a.Value)
		}
	case gatePart:
		s := c.p.Scope(ir.ScopeID(at.id))
		c.visit(part{gatePart, int32(s.Parent)})
		c.visit(part{repeatPart, int32(s.Repeat)})
		c.expr(s.Enabled)
		c.dependencies(s.DependsOn)
	case contentsPart:
		c.visit(part{gatePart, at.id})
		for _, m := range c.members[ir.ScopeID(at.id)] {
			c.visit(m)
		}
	}
}

func (c *cycleSearch) node(id ir.NodeID) {
	n := c.p.Node(id)
	c.visit(part{gatePart, int32(n.Scope)})
	c.visit(part{repeatPart, int32(n.Repeat)})
	c.visit(part{providerPart, int32(n.Provider)})
	n.Inputs(c.expr)
	c.dependencies(n.DependsOn)
	n.Afterwards(func(x ir.ExprID) { c.reads.Others(x, id, c.front) })
	if len(c.imports) > 0 {
		for _, x := range c.imports[c.p.Address(n, nil).Template()] {
			c.expr(x)
		}
	}
}

func (c *cycleSearch) report() error {
	var names []string
	var places []diag.Pos
	for _, at := range c.cycle {
		if name, pos := c.describe(at); name != "" && (len(names) == 0 || names[len(names)-1] != name) {
			names, places = append(names, name), append(places, pos)
		}
	}
	if len(names) == 0 {
		return diag.Errorf(diag.Pos{}, "cycle", "dependency cycle: a for_each refers to its own instances")
	}
	const shown = 20
	path := names
	if len(path) > shown {
		path = append(slices.Clip(path[:shown]), fmt.Sprintf("(%d more)", len(names)-shown))
	}
	d := diag.Errorf(places[0], "cycle", "dependency cycle: %s -> %s", strings.Join(path, " -> "), names[0])
	for i, name := range names[:min(len(names), shown)] {
		d.Related = append(d.Related, diag.Note{Pos: places[i], Text: name + " depends on " + names[(i+1)%len(names)]})
	}
	return d.WithHint("Remove one of these references, or move it to a separate resource that links the two.")
}

func (c *cycleSearch) describe(at part) (string, diag.Pos) {
	switch at.kind {
	case nodePart:
		n := c.p.Node(ir.NodeID(at.id))
		if n.Kind == ir.Check {
			return "the check at " + n.Pos.String(), n.Pos
		}
		return c.p.Address(n, nil).String(), n.Pos
	case providerPart:
		p := c.p.Provider(ir.ProviderID(at.id))
		return p.String(), p.Pos
	case gatePart, contentsPart:
		return string(c.p.Module(ir.ScopeID(at.id), nil)), c.p.Scope(ir.ScopeID(at.id)).Pos
	default:
		return "", diag.Pos{}
	}
}
