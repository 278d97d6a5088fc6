package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

// Name returns the top-level attribute, or "" for the whole object.
func (a Attribute) Name() string { return firstName(a.Path) }

// Sources returns the attributes from which a plan's changed objects and outputs are made.
func Sources(p *runtime.PlanFile) []Attribute { return ofPlan(p, nil) }

// OfPlan is [Sources] as Terraform has it, to which the outputs of every module count as changed.
func OfPlan(p *runtime.PlanFile) []Attribute {
	var modules []stateref.Module
	for _, s := range p.Steps {
		if s.Decision != runtime.Destroy && s.Decision != runtime.Forget {
			modules = append(modules, s.Address.Module)
		}
	}
	return ofPlan(p, slices.Compact(modules))
}

func ofPlan(p *runtime.PlanFile, modules []stateref.Module) []Attribute {
	if p.Options.Destroy || p.Program == nil {
		return nil
	}
	changed := slices.DeleteFunc(slices.Clone(p.Steps), func(s *runtime.Step) bool {
		return !slices.Contains([]runtime.Decision{runtime.Create, runtime.Update, runtime.Replace, runtime.Read, runtime.Rerun}, s.Decision)
	})
	changes := Changes{Modules: modules}
	for _, o := range p.Outputs {
		if o.Decision != runtime.NoOp {
			changes.Outputs = append(changes.Outputs, o.Name)
		}
	}
	if p.Program.Outline == nil {
		return inGraph(p, changed, changes.Outputs)
	}
	for _, s := range changed {
		changes.Instances = append(changes.Instances, s.Address)
	}
	return Relevant(NewTree(*p.Program.Outline), Reader{}, changes)
}

// inGraph serves scripts. Its paths have one step at most.
func inGraph(plan *runtime.PlanFile, changed []*runtime.Step, outputs []string) []Attribute {
	p := plan.Program
	var waiting []ir.ExprID
	enter := func(n *ir.Node, member string) {
		for _, arg := range n.Args {
			if member == "" || member == arg.Name {
				waiting = append(waiting, arg.Value)
			}
		}
	}
	for _, s := range changed {
		if s.Node != 0 {
			enter(p.Node(s.Node), "")
		}
	}
	for _, o := range p.Outputs {
		if slices.Contains(outputs, o.Name) {
			waiting = append(waiting, o.Value)
		}
	}
	var found []Attribute
	seen := make([]bool, len(p.Exprs)+1)
	for i := 0; i < len(waiting); i++ {
		x := waiting[i]
		if x == 0 || seen[x] {
			continue
		}
		seen[x] = true
		e, member := p.Expr(x), ""
		if e.Op == ir.OpAttr && p.Expr(e.Args[0]).Op == ir.OpRef {
			member = e.Text
			e = p.Expr(e.Args[0])
		}
		switch e.Op {
		case ir.OpRef:
			n := p.Node(ir.NodeID(e.Ref))
			enter(n, member)
			if a := p.Address(n, nil); a.Kind == stateref.Resource || a.Kind == stateref.Data {
				found = append(found, attributeOf(a, member))
			}
		case ir.OpEachKey, ir.OpEachValue:
			waiting = append(waiting, p.Repeat(ir.RepeatID(e.Ref)).Over)
		default:
			waiting = append(waiting, e.Args...)
		}
	}
	return found
}

func attributeOf(a stateref.Address, member string) Attribute {
	attribute := Attribute{Resource: a.String()}
	if member != "" {
		attribute.Path = hcl.Traversal{hcl.TraverseAttr{Name: member}}
	}
	return attribute
}
