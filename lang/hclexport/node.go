package hclexport

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/hclexport/internal/term"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// schema returns the schema of a node's type, or nil if it has none.
func (e *exporter) schema(n *ir.Node) *typecheck.Block {
	if n.Provider == 0 {
		return nil
	}
	s, err := e.catalogs[e.p.Provider(n.Provider).Library.Source].Schema(n.Kind, n.Type)
	if err != nil || s == nil {
		return nil
	}
	return s.Block
}

// sayable refuses a node that no block can stand for.
func (e *exporter) sayable(n *ir.Node) bool {
	for _, s := range e.scopes(n) {
		switch {
		case n.HCL:
			e.refuse(s.Pos, "Call the module from a module block of your own.", "the inside of a Terraform module again")
			return false
		case s.Repeat != 0:
			if !e.vacant(s.Repeat) {
				e.refuse(s.Pos, "Make its keys known to the script.", "a composite with a late for_each")
			}
			return false
		}
	}
	switch {
	case n.HCL:
		e.refuse(n.Pos, "", "again what is HCL already")
	case n.Kind == ir.Check:
		return true
	case n.Kind == stateref.Action:
		e.refuse(n.Pos, `Use terraform_data with provisioner("local-exec").`, "an action")
	case isBuiltin(e.p.Provider(n.Provider).Library.Source) && n.Type != "terraform_data":
		e.refuse(n.Pos, "Use a provider's type in its place.", "%s, which only this engine has", n.Type)
	case e.schema(n) == nil:
		e.refuse(n.Pos, "", "%s, whose schema cannot be read", n.Type)
	default:
		return true
	}
	return false
}

func (e *exporter) group(file *block, g *group) {
	first := e.p.Node(g.nodes[0])
	if e.at = first.Pos; !e.sayable(first) {
		return
	}
	if first.Kind == ir.Check {
		// An output is the one block that can fail a run without being an object.
		b := file.add("output", e.checkOutput(g.to.Name))
		b.set("value", "null")
		e.preconditions(b, first)
		return
	}
	e.checkName(first.Pos, g.to.Name)
	b := file.add(string(first.Kind), first.Type, g.to.Name)
	defer e.repetition(b, first)()
	e.providerOf(b, first)
	e.instances(b, g)
	lifecycle := &block{header: "lifecycle"}
	e.dependsOn(b, lifecycle, g)
	if e.lifecycle(lifecycle, first); !lifecycle.empty() {
		b.blocks = append(b.blocks, lifecycle)
	}
	for _, pr := range first.Provisioners {
		e.provisioner(b, g.nodes[0], pr)
	}
	e.history(file, g)
}

func (e *exporter) checkOutput(name string) string {
	for _, o := range e.p.Outputs {
		if e.names[[2]string{"output", o.Name}] != 0 {
			break
		}
		e.names.claim("output", o.Name)
	}
	return e.names.claim("output", name)
}

// history writes where the objects of a group come from.
func (e *exporter) history(file *block, g *group) {
	for i, id := range g.nodes {
		n, to := e.p.Node(id), g.to
		if len(e.switches(n)) > 0 {
			to.Key = stateref.IntKey(0)
		}
		if i == 0 && g.from != g.to {
			e.moved(file, n.Pos, g.from, to)
		}
		if n.Lifecycle.ImportID == 0 {
			continue
		}
		if g.keyed {
			to.Key = n.Key
		}
		if n.Repeat != 0 || len(e.switches(n)) > 0 {
			e.refuse(n.Pos, "Apply it first, and then remove import_id.", "import_id with a late for_each or enabled")
		}
		if id := e.value(n.Lifecycle.ImportID, n.Pos); !id.IsNone() {
			b := file.add("import")
			b.set("to", e.address(n.Pos, to))
			b.set("id", id.Text)
		}
	}
}

// repetition writes the count or for_each of a late collection or condition, and
// binds each until the returned function is called.
func (e *exporter) repetition(b *block, n *ir.Node) (unbind func()) {
	switch switched := len(e.switches(n)) > 0; {
	case switched && n.Repeat != 0:
		e.refuse(n.Pos, "Filter the collection instead.", "a late for_each together with enabled")
	case switched:
		b.set("count", term.Cond(e.enabled(n), term.Int(1), term.Int(0)).Text)
	}
	if n.Repeat == 0 {
		return func() {}
	}
	over, err := e.collection(n.Repeat)
	if err != nil {
		e.report(e.p.Repeat(n.Repeat).Pos, err)
		over = term.Dict(nil, nil)
	}
	if over.Type == cty.Number {
		b.set("count", over.Text)
		index := term.Name("count.index", cty.Number, term.Bound)
		return e.bindEach(n.Repeat, index, index)
	}
	b.set("for_each", over.Text)
	return e.bindEach(n.Repeat, term.Name("each.key", cty.String, term.Bound), local(over.Element("each.value")))
}

// local returns t as a name that a block defines for itself.
func local(t term.Term) term.Term {
	t.Traits |= term.Bound
	return t
}

// enabled returns the condition under which n exists.
func (e *exporter) enabled(n *ir.Node) term.Term {
	all := term.None
	for _, x := range e.switches(n) {
		if test := term.Truth(e.value(x, n.Pos)); all.IsNone() {
			all = test
		} else {
			all = term.Cond(all, test, term.Value(cty.False))
		}
	}
	return all
}

func (e *exporter) providerOf(b *block, n *ir.Node) {
	pr := e.p.Provider(n.Provider)
	name := e.providers[pr.Library.Source]
	switch implied, _, _ := strings.Cut(n.Type, "_"); {
	case isBuiltin(pr.Library.Source):
	case pr.Alias != ir.DefaultAlias:
		b.set("provider", name+"."+pr.Alias)
	case name != implied:
		b.set("provider", name)
	}
}

// instances writes the arguments, and for known keys the count or for_each that
// holds what differs between them.
func (e *exporter) instances(b *block, g *group) {
	args, t := make([]term.Term, len(g.nodes)), &table{e: e, g: g}
	for i, id := range g.nodes {
		n := e.p.Node(id)
		args[i] = e.args(n.Args)
		e.refuseSettings(n)
		if key, ok := n.Key.Text(); ok {
			t.keys = append(t.keys, key)
		}
	}
	e.at = e.p.Node(g.nodes[0]).Pos
	e.arguments(b, e.schema(e.p.Node(g.nodes[0])), args, t)
	if g.keyed {
		b.attributes = slices.Insert(b.attributes, 0, t.repetition()+strings.Repeat("\n", min(1, len(b.attributes))))
	}
}

func (e *exporter) refuseSettings(n *ir.Node) {
	for name, set := range map[string]bool{"retain": isTrue(n.Lifecycle.Retain), "lock": n.Lifecycle.Lock != "", "timeout": n.Lifecycle.Timeout != 0} {
		if set {
			e.refuse(n.Pos, "Remove it from the lifecycle.", "lifecycle's %s", name)
		}
	}
}
