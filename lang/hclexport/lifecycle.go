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

// dependsOn writes what a group waits for. A check that it waits for becomes
// its own precondition.
func (e *exporter) dependsOn(b, lifecycle *block, g *group) {
	groups, seen := map[*group]bool{}, map[ir.Dependency]bool{}
	for _, id := range g.nodes {
		for _, d := range e.dependencies(e.p.Node(id)) {
			if !seen[d] {
				seen[d] = true
				for _, other := range e.groupsIn(d) {
					groups[other] = true
				}
			}
		}
	}
	var names []term.Term
	for _, other := range sortedGroups(groups) {
		switch n := e.p.Node(other.nodes[0]); {
		case e.p.RepeatIn(n.Scope) != 0: // it has no block
		case n.Kind == ir.Check:
			e.preconditions(lifecycle, n)
		default:
			names = append(names, term.Name(other.to.String(), cty.DynamicPseudoType, 0))
		}
	}
	if len(names) > 0 {
		b.set("depends_on", term.List(names...).Text)
	}
}

func (e *exporter) preconditions(b *block, n *ir.Node) {
	for _, c := range n.Pre {
		test := term.Truth(e.value(c.Test, c.Pos))
		if len(e.switches(n)) > 0 {
			test = term.Cond(e.enabled(n), test, term.Value(cty.True))
		}
		condition := b.add("precondition")
		condition.set("condition", test.Text)
		condition.set("error_message", e.value(c.Message, c.Pos).Text)
	}
}

func (e *exporter) lifecycle(b *block, n *ir.Node) {
	l := n.Lifecycle
	b.flag("create_before_destroy", l.CreateBeforeDestroy)
	b.flag("prevent_destroy", isTrue(l.PreventDestroy))
	var ignored, triggers []term.Term
	for _, path := range l.IgnoreChanges {
		ignored = append(ignored, traversal(path))
	}
	if l.IgnoreAll {
		b.set("ignore_changes", "all")
	} else if ignored != nil {
		b.set("ignore_changes", term.List(ignored...).Text)
	}
	for _, t := range l.ReplaceTriggeredBy {
		triggers = append(triggers, e.triggers(n, t.Expr, t.Nodes)...)
	}
	if triggers != nil {
		b.set("replace_triggered_by", term.List(triggers...).Text)
	}
}

func traversal(path typecheck.Path) term.Term {
	text := path[:1].String()
	for _, step := range path[1:] {
		if index, ok := step.(cty.IndexStep); ok {
			text += "[" + term.Value(index.Key).Text + "]"
		} else {
			text += "." + typecheck.Path{step}.String()
		}
	}
	return term.Name(text, cty.DynamicPseudoType, 0)
}

// triggers returns x as the references to resources that replace_triggered_by takes.
func (e *exporter) triggers(n *ir.Node, x ir.ExprID, nodes bool) []term.Term {
	if expr := e.p.Expr(x); expr.Op == ir.OpList || expr.Op == ir.OpTuple || expr.Op == ir.OpDict && nodes {
		var all []term.Term
		for i, item := range expr.Args {
			if e.p.Expr(item).Op != ir.OpNone && (expr.Op != ir.OpDict || i%2 == 1) {
				all = append(all, e.triggers(n, item, nodes)...)
			}
		}
		return all
	}
	base := e.p.Expr(x)
	for slices.Contains([]ir.Op{ir.OpAttr, ir.OpIndex, ir.OpOnly, ir.OpOver, ir.OpAt}, base.Op) {
		base = e.p.Expr(base.Args[0])
	}
	t := e.value(x, n.Pos)
	if base.Op != ir.OpRef || e.p.Node(ir.NodeID(base.Ref)).Kind != stateref.Resource || !strings.HasPrefix(t.Text, e.groupOf[base.Ref].to.String()) {
		e.refuse(n.Pos, "Put the value in a terraform_data, and name that.", "replace_triggered_by anything but a resource or its attribute")
	}
	return []term.Term{t}
}

func (e *exporter) provisioner(parent *block, self ir.NodeID, pr ir.Provisioner) {
	defer e.bindSelf(self)()
	args := e.args(pr.Args)
	if pr.OnDestroy && args.Traits&term.External != 0 {
		e.refuse(pr.Pos, "Copy the value into an argument of the resource, and read that.", "a destroy provisioner that reads more than its own resource")
	}
	command, interpreter := args.Get("command"), args.Get("interpreter")
	// Terraform runs the interpreter with the command as its last argument, and no shell.
	if argv := args.Get("argv"); argv.IsList() && len(argv.Items) > 1 {
		last := len(argv.Items) - 1
		command, interpreter = argv.Items[last], term.List(argv.Items[:last]...)
	} else if !argv.IsNone() {
		e.refuse(pr.Pos, "Use command=.", "an argv that is not a list of two or more items")
	}
	b := parent.add("provisioner", "local-exec")
	values := []term.Term{command, interpreter, withoutNones(args.Get("env")), args.Get("dir"), args.Get("quiet")}
	for i, name := range []string{"command", "interpreter", "environment", "working_dir", "quiet"} {
		if !values[i].IsNone() {
			b.set(name, values[i].Text)
		}
	}
	if pr.OnDestroy {
		b.set("when", "destroy")
	}
	if pr.Continue {
		b.set("on_failure", "continue")
	}
}
