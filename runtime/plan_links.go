package runtime

import (
	"slices"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/order"
	"github.com/engine/engine/state"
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
	return state.Compact(deps, func(name stateref.Address) int { return l.size[name] })
}

// spreadCreateFirst makes all that a create-first object uses create-first too,
// whether the program or only state says that it uses it. Otherwise the old object
// would outlive what it stands on.
func (p *planner) spreadCreateFirst(instances []*vertex) {
	type source struct {
		v    *vertex
		slot order.Slot
		name string
	}
	var queue []source
	mark := func(v *vertex, name string) {
		if v.createFirst == "" {
			v.createFirst = name
			queue = append(queue, source{v: v, name: name})
		}
	}
	for _, v := range instances {
		if v.site.node.Lifecycle.CreateBeforeDestroy {
			mark(v, v.step.Address.String())
		}
	}
	for _, slot := range p.graph.Slots {
		object := p.snap.Object(slot.Address, slot.Deposed)
		if o := p.orphans[slot]; o != nil && o.object != nil {
			object = o.object
		}
		if slot.Deposed != "" || object.CreateBeforeDestroy && p.planned[slot.Address] == nil {
			queue = append(queue, source{slot: slot, name: slotName(slot)})
		}
	}
	uses := p.graph.Uses()
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		if from.v != nil {
			for _, need := range from.v.needs {
				mark(need, from.name)
			}
			if !ordered(from.v) {
				continue
			}
			from.slot = from.v.site.Slot
		}
		uses.From(from.slot, func(slot order.Slot) bool {
			if o := p.orphans[slot]; o != nil && o.object != nil {
				o.object.CreateBeforeDestroy = true
			} else if v := p.planned[slot.Address]; o == nil && v != nil && slot.Deposed == "" {
				mark(v, from.name)
			}
			return true
		})
	}
}
