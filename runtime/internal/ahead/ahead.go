// Package ahead reads stored objects before the walk reaches them.
//
// The walk decides an instance after all that it needs, so a chain of twelve resources would
// wait for twelve reads in turn. But a read takes only the stored object and its provider.
// A [Reader] therefore starts each read as soon as three things hold:
//
//  1. The plan is going to read the object, as far as that can be known: see foresee.go.
//  2. Its provider has the client that the plan will read it through.
//  3. Nothing that it depends on may yet prepare the way for it: see barrier.go.
//
// A read that is made ahead has no effect until the plan takes it. [Reader.Take] gives it only
// to the very same question, and only if being early cannot have spoilt it. Otherwise the plan
// reads the object in its turn, as if nothing had been read ahead.
package ahead

import (
	"sync"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A Reader reads ahead for one plan. It is a walk.Follower, and safe for concurrent use.
type Reader struct {
	run  *run.Run
	snap *state.Snapshot
	// off says that nothing is ever read ahead.
	off bool

	mu       sync.Mutex
	reads    map[stateref.Slot]*read
	barriers *barriers
	queue    *queue
}

// New returns the Reader for a plan from snap, in which the program's moves have been made.
// It reads nothing until it is told of a client.
func New(r *run.Run, snap *state.Snapshot, opts plan.Options) *Reader {
	// One worker is always left to the walk.
	room := r.Scheduler.Workers() - 1
	// A destroy walks nothing, and so reads all at once anyway. With RefreshChanged, only
	// the walk can tell which objects are read at all.
	readsAll := !opts.Destroy && opts.Refresh != plan.RefreshChanged && opts.Refresh != plan.RefreshNone
	rd := &Reader{run: r, snap: snap, off: !readsAll || room < 1 || len(snap.Entries) == 0}
	if rd.off {
		return rd
	}
	rd.reads = make(map[stateref.Slot]*read, len(snap.Entries))
	rd.barriers = newBarriers(r.Program, r.Scheduler, &rd.mu, opts.Excludes)
	rd.queue = newQueue(r, &rd.mu, room, rd.barriers.openers)
	rd.locked(func() {
		for _, one := range foresee(r, snap, opts) {
			rd.expect(one)
		}
	})
	return rd
}

// locked calls f under the lock, unless the Reader is off.
func (rd *Reader) locked(f func()) {
	if rd.off {
		return
	}
	rd.mu.Lock()
	defer rd.mu.Unlock()
	f()
}

// expect queues a read once its barrier is lifted.
func (rd *Reader) expect(one *read) {
	rd.reads[one.slot] = one
	rd.barriers.after(rd.barriers.forReading(one.node, one.provider), func() { rd.queue.add(one) })
}

// Reached notes that the walk will decide in, unless something that it needs is left out or fails.
func (rd *Reader) Reached(in *object.Instance) {
	if rd.off || in.Node.Kind != stateref.Resource {
		return
	}
	old := rd.snap.Object(in.Address(), "")
	if old == nil {
		return
	}
	rd.locked(func() {
		if rd.reads[in.Slot] == nil {
			rd.expect(&read{slot: in.Slot, node: in.ID, provider: in.Provider, old: old})
		}
		if l := rd.queue.line(in.Provider); !l.needed {
			rd.configureEarly(l, in.ID)
		}
	})
}

// configureEarly lets a provider be configured before the walk has decided its node. One that
// fails to log in stays failed, so this waits for all that may open its way, declared or not.
func (rd *Reader) configureEarly(l *line, id ir.NodeID) {
	rd.barriers.after(rd.barriers.strict(id), func() {
		rd.barriers.after(rd.barriers.forReading(0, l.provider), func() { rd.queue.need(l) })
	})
}

// Steady notes that the objects of p will be read through client, if any is.
func (rd *Reader) Steady(p *provider.Provider, client *provider.Client) {
	rd.locked(func() { rd.queue.offer(rd.queue.line(p), client) })
}

// Using notes that the plan is about to call p through the client that its objects are read with.
func (rd *Reader) Using(p *provider.Provider, client *provider.Client) {
	rd.locked(func() {
		l := rd.queue.line(p)
		rd.queue.offer(l, client)
		rd.queue.need(l)
	})
}

// Expanded notes that one expansion of a repeat has that many keys.
func (rd *Reader) Expanded(repeat ir.RepeatID, keys int) {
	rd.locked(func() { rd.barriers.openers.expanded(repeat, keys) })
}

// Passed notes that in has been decided, or is disabled.
func (rd *Reader) Passed(in *object.Instance) {
	if opens(in.Node) {
		rd.locked(func() { rd.barriers.openers.passed(in.ID) })
	}
}

// Omitted notes that in is left for another plan, so that its object is not to be read.
func (rd *Reader) Omitted(in *object.Instance) {
	rd.locked(func() { rd.claim(in.Slot) })
}

// Stop starts no more reads.
func (rd *Reader) Stop() {
	rd.locked(func() { rd.queue.stopped = true })
}

// Take returns what reading the object of in through client now would, or two nils if the caller
// must read it. It waits for a read that is under way. It is a view.Early.
func (rd *Reader) Take(in *object.Instance, client *provider.Client, meta object.Meta) (*object.Loaded, error) {
	var one *read
	rd.locked(func() { one = rd.claim(in.Slot) })
	if one == nil {
		return nil, nil
	}
	return one.take(question{in, client, meta})
}

// claim sees to it that no read of slot begins from now on. It returns the one that has
// begun, to its first caller only.
func (rd *Reader) claim(slot stateref.Slot) *read {
	one := rd.reads[slot]
	rd.reads[slot] = nothingToTake
	if one == nil || one == nothingToTake {
		return nil
	}
	one.claimed = true
	if !one.begun {
		return nil
	}
	return one
}

// nothingToTake stands for a read that has been claimed, so that its answer can be freed.
var nothingToTake = &read{}
