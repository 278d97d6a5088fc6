package runtime

import (
	"slices"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// A linker turns the plan's graph into the dependencies that state stores. It
// passes through everything that is not stored with edges of its own.
type linker struct {
	// size counts the instances of each name, and of each template below a late composite.
	size map[stateref.Address]int
	p    *planner
}

func (p *planner) newLinker() *linker {
	l := &linker{p: p, size: map[stateref.Address]int{}}
	count := func(a stateref.Address) {
		name := a.WithKey(stateref.Key{})
		if l.size[name]++; a.Template() != name {
			l.size[a.Template()]++
		}
	}
	for a := range p.planned {
		count(a)
	}
	if opts := p.plan.Options; len(opts.Targets)+len(p.held) > 0 {
		for a := range p.declared.exact {
			if p.planned[a] == nil && !a.Key.IsZero() {
				count(a)
			}
		}
	}
	return l
}

func ordered(v *vertex) bool {
	return v.step != nil && (v.step.Address.Kind == stateref.Resource || v.step.Address.Kind == stateref.Action)
}

// dependencies returns what v uses directly. The result may be shared.
func (l *linker) dependencies(v *vertex) []stateref.Address {
	if v.linked {
		return v.uses
	}
	v.linked = true
	if v.kind == callVertex {
		v.uses = []stateref.Address{l.p.scopeAddress(ir.ScopeID(v.id), v.frame)}
		return v.uses
	}
	var parts [][]stateref.Address
	for _, need := range v.needs {
		if ordered(need) {
			parts = append(parts, []stateref.Address{need.step.Address})
		} else if deps := l.dependencies(need); len(deps) > 0 {
			parts = append(parts, deps)
		}
	}
	if len(parts) == 1 {
		v.uses = parts[0]
	} else if len(parts) > 1 {
		v.uses = l.compact(slices.Concat(parts...))
	}
	return v.uses
}

func (l *linker) compact(deps []stateref.Address) []stateref.Address {
	slices.SortFunc(deps, stateref.Address.Compare)
	deps = slices.Compact(deps)
	across := map[stateref.Address]int{}
	for _, a := range deps {
		if t := a.Template(); t.Module != a.Module && l.p.planned[a] != nil {
			across[t]++
		}
	}
	for i, a := range deps {
		if t := a.Template(); across[t] > 1 && across[t] == l.size[t] {
			deps[i] = t
		}
	}
	return addrindex.Compact(deps, func(name stateref.Address) int { return l.size[name] })
}

// buildGraph numbers the joins that steps wait for, and leaves out those that wait for nothing.
func (p *planner) buildGraph(instances []*vertex) {
	position := make(map[*Step]int32, len(p.plan.Steps))
	for i, step := range p.plan.Steps {
		position[step] = int32(i)
	}
	graph := make(DAG, len(p.plan.Steps))
	const empty = -1
	var needsOf func(*vertex) []int32
	needsOf = func(v *vertex) []int32 {
		var list []int32
		for _, need := range v.needs {
			if need.index == 0 && need.step != nil {
				need.index = position[need.step] + 1
			} else if need.index == 0 {
				switch inner := needsOf(need); len(inner) {
				case 0:
					need.index = empty
				case 1:
					need.index = inner[0] + 1
				default:
					graph = append(graph, inner)
					need.index = int32(len(graph))
				}
			}
			if need.index != empty {
				list = append(list, need.index-1)
			}
		}
		slices.Sort(list)
		return slices.Compact(list)
	}
	for _, v := range instances {
		list := needsOf(v)
		graph[position[v.step]] = list
	}
	p.plan.Needs = graph
}
