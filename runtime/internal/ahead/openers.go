package ahead

import (
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/stateref"
)

// opens reports whether planning n may have an effect, such as opening a tunnel.
func opens(n *ir.Node) bool { return n.Kind == stateref.Data || n.Kind == stateref.Ephemeral }

// openers finds out when the walk has passed every instance of a data source or an ephemeral.
// It does so by counting. A node in a module with three keys has its instances once its own
// for_each has been expanded three times, and has as many as those expansions have keys.
type openers struct {
	program   *ir.Program
	scheduler *sched.Scheduler
	byNode    map[ir.NodeID]*opener
	// left counts those that are not over.
	left    int
	repeats []repeatCount // by ID; that of zero stands for the root, which has one frame
}

type opener struct {
	repeat ir.RepeatID
	passed int
	over   bool
	done   sched.Task
}

type repeatCount struct {
	expansions, frames int
	// within holds the openers that lie in the repeat, at any depth.
	within []*opener
}

func newOpeners(p *ir.Program, scheduler *sched.Scheduler) *openers {
	o := &openers{program: p, scheduler: scheduler, byNode: map[ir.NodeID]*opener{}, repeats: make([]repeatCount, len(p.Repeats)+1)}
	o.repeats[0].frames = 1
	for i, n := range p.Nodes {
		if !opens(n) {
			continue
		}
		one := &opener{repeat: p.RepeatOf(n)}
		o.byNode[ir.NodeID(i+1)] = one
		o.left++
		for id := one.repeat; id != 0; id = p.Repeat(id).Parent {
			o.repeats[id].within = append(o.repeats[id].within, one)
		}
	}
	return o
}

// done returns a task that ends once all instances of the node have been passed. It never
// ends if one of them fails, is left out or is not visited.
func (o *openers) done(id ir.NodeID) *sched.Task { return &o.byNode[id].done }

func (o *openers) expanded(id ir.RepeatID, keys int) {
	count := &o.repeats[id]
	count.expansions++
	count.frames += keys
	for _, one := range count.within {
		o.check(one)
	}
}

func (o *openers) passed(id ir.NodeID) {
	one := o.byNode[id]
	one.passed++
	o.check(one)
}

func (o *openers) check(one *opener) {
	if one.over || one.passed < o.repeats[one.repeat].frames {
		return
	}
	for id := one.repeat; id != 0; id = o.program.Repeat(id).Parent {
		if o.repeats[id].expansions < o.repeats[o.program.Repeat(id).Parent].frames {
			return
		}
	}
	one.over = true
	o.left--
	o.scheduler.Add(&one.done, nil)
}
