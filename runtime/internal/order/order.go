package order

import "errors"

// A Change says what a plan does to one object.
type Change struct {
	Slot Slot
	// Write is set for a create, and for an update, which also sets InPlace.
	Write, InPlace bool
	Delete         bool
	CreateFirst    bool
	// Left says that the deleted object has left the program.
	Left bool
	// Rehearse asks for a chance to check a replacement's final arguments before its delete.
	Rehearse bool
}

// An Order is an acyclic graph of operations and joins. Vertex i is the write of
// the plan's vertex i, or stands in for it if it has none.
type Order struct {
	After [][]int32
	// Deletes and Rehearsals give the vertices of those operations, by change.
	Deletes, Rehearsals map[int]int32
}

// The preferences that are given up where they would close a cycle, weakest first.
// A rename must not delete what it has just made, so the barrier outranks
// waiting for updates: giving that up can at worst make a delete fail.
const (
	rehearseFirst uint64 = iota
	freeNameFirst
	updatesFirst
	typeBarrier
)

// Build orders the changes, which are the first vertices of the plan's graph needs.
//
// The firm edges cannot form a cycle, because they run through three stages: the
// deletes that come first, the writes, and the deletes of create-first objects.
// All that a create-first object uses must be create-first too.
func Build(needs [][]int32, changes []Change, stored *Stored) (*Order, error) {
	b := builder{Order: Order{Deletes: map[int]int32{}, Rehearsals: map[int]int32{}}, changes: changes, stored: stored}
	b.g.add(len(needs))
	for v, list := range needs {
		for _, need := range list {
			b.g.link(int32(v), need, firm)
		}
	}
	if stored != nil {
		b.deletes()
		b.barriers()
		b.rehearsals(needs)
	}
	if !b.g.untangle(func(_, _ int32) {}) {
		return nil, errors.New("the steps of the plan form a cycle")
	}
	b.After = make([][]int32, len(b.g))
	for v, edges := range b.g {
		for _, e := range edges {
			b.After[v] = append(b.After[v], e.to)
		}
	}
	return &b.Order, nil
}

type builder struct {
	Order
	g       graph
	changes []Change
	stored  *Stored
	// of gives the change of each vertex of stored, or -1.
	of []int32
}

func (b *builder) deletes() {
	n := len(b.stored.uses)
	b.of = make([]int32, n)
	for v := range b.of {
		b.of[v] = -1
	}
	current := map[Slot]int32{}
	for i, c := range b.changes {
		if v, ok := b.stored.index[c.Slot]; ok {
			b.of[v] = int32(i)
		}
		if c.Write {
			current[c.Slot] = int32(i)
		}
	}
	// Each layer has a join for every stored vertex, which is passed once all its
	// users, however indirect, have done one kind of thing.
	early, late, written := b.g.add(n), b.g.add(n), b.g.add(n)
	for i, c := range b.changes {
		v, ok := b.stored.index[c.Slot]
		if !ok {
			continue
		}
		if c.Write {
			b.g.link(int32(i), early+v, firm)
		}
		if !c.Delete {
			continue
		}
		del := b.g.add(1)
		b.Deletes[i] = del
		b.g.link(del, early+v, firm)
		if c.CreateFirst {
			b.g.link(del, late+v, firm)
			b.g.link(del, written+v, firm)
			if write, ok := current[Slot{Address: c.Slot.Address}]; ok {
				b.g.link(del, write, firm)
			}
		} else if c.Write {
			b.g.link(int32(i), del, firm)
		}
	}
	for user, edges := range b.stored.uses {
		for _, e := range edges {
			for _, layer := range []int32{early, late, written} {
				b.g.link(layer+e.to, layer+int32(user), firm)
			}
			i := b.of[user]
			if i < 0 {
				continue
			}
			if c := b.changes[i]; c.Delete && c.CreateFirst {
				b.g.link(late+e.to, b.Deletes[int(i)], firm)
			} else if c.Delete {
				b.g.link(early+e.to, b.Deletes[int(i)], firm)
			}
			if b.changes[i].Write {
				b.g.link(written+e.to, i, firm)
			}
		}
	}
	b.neighbours()
}

// neighbours orders the writes and deletes of objects that use each other directly.
func (b *builder) neighbours() {
	n := len(b.stored.uses)
	// For a stored vertex: its users are updated; it is written; it is deleted early.
	updated, written, deleted := b.g.add(n), b.g.add(n), b.g.add(n)
	for v, edges := range b.stored.uses {
		v, i := int32(v), b.of[v]
		if int(v) >= len(b.stored.Slots) {
			for _, e := range edges {
				b.g.link(updated+e.to, updated+v, firm)
				b.g.link(written+v, written+e.to, firm)
				b.g.link(deleted+v, deleted+e.to, firm)
			}
		}
		if i < 0 {
			continue
		}
		c, del := b.changes[i], b.Deletes[int(i)]
		if c.Write {
			b.g.link(written+v, i, firm)
		}
		if c.Delete && c.Left && !c.CreateFirst {
			b.g.link(del, updated+v, firm)
			b.g.link(deleted+v, del, firm)
		}
		for _, e := range edges {
			if c.InPlace {
				b.g.link(updated+e.to, i, updatesFirst)
			} else if c.Write {
				b.g.link(i, deleted+e.to, freeNameFirst)
			}
			if c.Delete && c.CreateFirst {
				b.g.link(del, written+e.to, firm)
			}
		}
	}
}

// barriers puts the deletes of objects that left before the creates of their type.
func (b *builder) barriers() {
	byType := map[string]int32{}
	for i, c := range b.changes {
		if del, ok := b.Deletes[i]; ok && c.Left && !c.CreateFirst {
			barrier, ok := byType[c.Slot.Address.Type]
			if !ok {
				barrier = b.g.add(1)
				byType[c.Slot.Address.Type] = barrier
			}
			b.g.link(barrier, del, firm)
		}
	}
	for i, c := range b.changes {
		if barrier, ok := byType[c.Slot.Address.Type]; ok && c.Write && !c.InPlace {
			b.g.link(int32(i), barrier, typeBarrier)
		}
	}
}

func (b *builder) rehearsals(needs [][]int32) {
	for i, c := range b.changes {
		if del, ok := b.Deletes[i]; ok && c.Rehearse {
			v := b.g.add(1)
			b.Rehearsals[i] = v
			for _, need := range needs[i] {
				b.g.link(v, need, firm)
			}
			b.g.link(del, v, rehearseFirst)
			b.g.link(int32(i), v, firm)
		}
	}
}
