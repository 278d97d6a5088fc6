package runtime

import "github.com/engine/engine/runtime/internal/order"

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
