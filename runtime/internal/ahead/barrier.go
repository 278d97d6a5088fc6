package ahead

import (
	"slices"
	"sync"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/stateref"
)

// barriers says what a read must still wait for. The Reader's lock guards it.
//
// Planning a resource changes nothing, so no read waits for one. A data source or an ephemeral
// may do anything, such as open a tunnel or write a file. A read waits for those that its node
// depends on, however indirectly. The exception is a data source of the object's own library
// that no depends_on names, since that is nearly always a mere query, and modules have one
// between any two layers. In
//
//	tunnel = external.data.external("tunnel", ...)
//	role   = aws.resource.iam_role("role", depends_on=[tunnel])
//	doc    = aws.data.iam_policy_document("doc", ... role.arn ...)
//	policy = aws.resource.iam_policy("policy", policy=doc.json)
//
// both resources are read as soon as tunnel has been.
//
// A barrier is a task that only waits, and nil stands for none. One that holds a node which
// the plan excludes is never lifted, since what needs that node is excluded too.
type barriers struct {
	program   *ir.Program
	scheduler *sched.Scheduler
	mu        *sync.Mutex
	openers   *openers
	needs     func() *analysis.Needs
	// excluded says, by node from zero, whether an exclude may name one of its instances.
	excluded []bool
	// none says that no read has a barrier, unless it is for its provider_meta.
	none bool
	// named holds the parts that a depends_on names.
	named map[analysis.Part]bool
	found map[barrierKey]*sched.Task
	waits map[*sched.Task]*wait
	never sched.Task
}

// A barrierKey names the barrier of a part, which passes over the queries of a library.
type barrierKey struct {
	part    analysis.Part
	library string
}

// A wait holds what is to be done when one barrier is lifted.
type wait struct {
	task   sched.Task
	lifted bool
	then   []func()
}

func newBarriers(p *ir.Program, scheduler *sched.Scheduler, mu *sync.Mutex, excludes []stateref.Address) *barriers {
	b := &barriers{
		program: p, scheduler: scheduler, mu: mu, openers: newOpeners(p, scheduler),
		needs: sync.OnceValue(func() *analysis.Needs { return analysis.NewNeeds(p) }), excluded: excludedNodes(p, excludes),
		none:  len(excludes) == 0 && !slices.ContainsFunc(p.Nodes, opens),
		named: map[analysis.Part]bool{}, found: map[barrierKey]*sched.Task{}, waits: map[*sched.Task]*wait{},
	}
	if b.none {
		return b
	}
	for _, n := range p.Nodes {
		b.name(n.DependsOn)
	}
	for _, s := range p.Scopes {
		b.name(s.DependsOn)
	}
	return b
}

// excludedNodes disregards keys, which errs on the side of not reading.
func excludedNodes(p *ir.Program, excludes []stateref.Address) []bool {
	if len(excludes) == 0 {
		return make([]bool, len(p.Nodes))
	}
	templates := make([]stateref.Address, len(p.Nodes))
	for i, n := range p.Nodes {
		if n.Kind != ir.Check {
			templates[i] = p.Address(n, nil).Template()
		}
	}
	selectors := make([]stateref.Address, len(excludes))
	for i, sel := range excludes {
		selectors[i] = sel.Template()
	}
	return covered(templates, selectors)
}

// name adds to b.named what a depends_on list names, other than whole composites.
func (b *barriers) name(deps []ir.Dependency) {
	needs := b.needs()
	var front func(ir.ExprID)
	front = func(x ir.ExprID) {
		part := needs.PartOf(x)
		if b.named[part] {
			return
		}
		b.named[part] = true
		if part.Kind == analysis.ExprPart {
			needs.Reads.Below(x, front)
		}
	}
	needs.OfDependencies(deps, front, func(ir.ScopeID) {})
}

// forReading returns the barrier for reading an object of a node through p. The node zero
// stands for an orphan, which comes after the whole program.
func (b *barriers) forReading(id ir.NodeID, p *provider.Provider) *sched.Task {
	if id != 0 && b.metaReadsNodes(b.program.Node(id)) {
		return &b.never
	}
	return b.before(id, p.Decl.Library.Source)
}

// strict is [barriers.forReading] without any exception.
func (b *barriers) strict(id ir.NodeID) *sched.Task { return b.before(id, "") }

// metaReadsNodes reports whether the provider_meta that goes with a read takes other reads to find.
func (b *barriers) metaReadsNodes(n *ir.Node) (found bool) {
	if n.Meta != 0 {
		b.needs().Reads.Frontier(n.Meta, func(ir.ExprID) { found = true })
	}
	return found
}

func (b *barriers) before(id ir.NodeID, library string) *sched.Task {
	switch {
	case b.none:
		return nil
	case id == 0:
		return b.of(barrierKey{analysis.Part{Kind: analysis.ContentsPart}, library})
	}
	return b.of(barrierKey{analysis.Part{Kind: analysis.NodePart, ID: int32(id)}, library})
}

// of returns the barrier that stands for all that a part needs. Most parts need one barrier
// at most, and share it.
func (b *barriers) of(key barrierKey) *sched.Task {
	barrier, seen := b.found[key]
	if seen {
		return barrier
	}
	b.found[key] = nil // so that a cycle ends here, which the walk reports
	var all []*sched.Task
	b.needs().Of(key.part, func(need analysis.Part) {
		if one := b.through(barrierKey{need, key.library}); one != nil && (all == nil || one != all[0]) {
			all = append(all, one)
		}
	})
	if len(all) == 1 {
		barrier = all[0]
	} else if len(all) > 1 {
		barrier = new(sched.Task)
		b.scheduler.Add(barrier, nil, all...)
	}
	b.found[key] = barrier
	return barrier
}

// through returns the barrier that a part is to those that need it.
func (b *barriers) through(key barrierKey) *sched.Task {
	if key.part.Kind != analysis.NodePart {
		return b.of(key)
	}
	id := ir.NodeID(key.part.ID)
	n := b.program.Node(id)
	if b.excluded[id-1] {
		return &b.never
	}
	query := n.Kind == stateref.Data && !b.named[key.part] && b.program.Provider(n.Provider).Library.Source == key.library
	if opens(n) && !query {
		return b.openers.done(id)
	}
	return b.of(key)
}

// after calls f under the lock once barrier is lifted, which may be now.
func (b *barriers) after(barrier *sched.Task, f func()) {
	w := b.waits[barrier]
	if barrier == nil || w != nil && w.lifted {
		f()
		return
	}
	if w == nil {
		w = &wait{}
		b.waits[barrier] = w
		b.scheduler.Add(&w.task, func() error { return b.lift(w) }, barrier)
	}
	w.then = append(w.then, f)
}

func (b *barriers) lift(w *wait) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	w.lifted = true
	for _, f := range w.then {
		f()
	}
	w.then = nil
	return nil
}
