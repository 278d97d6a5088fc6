package state

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/diag"
)

// A session is a held lock and the state under it.
type session struct {
	store  *Store
	lock   Lock
	holder Holder
	snap   *Snapshot
	rev    Revision // zero before the first commit
	// replacing says that the next commit does not follow from the state that was found.
	replacing bool
	// transferred is set if the next commit is a write of a [Transfer], and says what that does.
	transferred *Summary

	outlet       Outlet // nil unless the session publishes
	outletFailed bool
	// newPublication, if set, takes the place of the state's record at the next commit.
	newPublication *Publication
}

// end releases the locks. A failure needs no report, since locks free themselves.
func (x *session) end(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	if x.outlet != nil {
		x.outlet.Release(ctx) // First, so that the next holder of the state's lock finds this one free.
	}
	_ = x.lock.Release(ctx)
}

// read reads the state, and refuses one that has moved to another backend.
func (x *session) read(ctx context.Context) (err error) {
	x.snap, x.rev, err = x.store.load(ctx, x.store.open)
	if err != nil {
		return err
	}
	return x.store.refuseMoved(x.rev)
}

// checkpoint makes sure that the state as found is a stored revision with an
// empty journal, to append to or roll back to.
func (x *session) checkpoint(ctx context.Context) error {
	switch {
	case x.snap.Revision == "":
		return x.commit(ctx, x.snap, Revision{Operation: "init"})
	case x.snap.Journal > 0:
		return x.commit(ctx, x.snap, Revision{Operation: "interrupted run"})
	case len(x.snap.respelt) > 0:
		// Records have keys in normal form, and would read as twins of the stored ones.
		return x.commit(ctx, x.snap, Revision{Operation: "normalize keys"})
	}
	return nil
}

// commit stores snap as the next revision, and moves its Position there. It fills
// in rev, but for the Operation and MovedTo.
func (x *session) commit(ctx context.Context, snap *Snapshot, rev Revision) error {
	rev.ID = newID()
	rev.Parent = x.rev.ID
	rev.Stack = x.store.Stack
	rev.Lineage = cmp.Or(snap.Lineage, x.rev.Lineage, newID())
	rev.Serial = max(snap.Serial, x.rev.Serial) + 1
	rev.Time = time.Now().UTC()
	rev.Who = x.holder.Who
	rev.Transfer = snap.Transfer
	rev.Publication = *cmp.Or(x.newPublication, &x.rev.Publication)
	if snap.Project.IsZero() && x.snap != nil {
		snap.Project = x.snap.Project // A pushed or restored state may name no project; the owner stays.
	}
	snap.Settle()
	logged := *snap
	logged.Runs = x.logRevision(&rev)
	var data []byte
	parts, version, err := encodeSnapshot(&rev, &logged)
	if err == nil {
		data, err = encrypt.SealVersion(ctx, x.store.Encrypter, encrypt.KindSnapshot, version, parts...)
	}
	if err == nil {
		err = x.lock.Commit(ctx, rev.ID, data)
	}
	if err != nil {
		return x.writeError(err)
	}
	snap.Stack = rev.Stack
	snap.Serial = rev.Serial
	snap.Position = Position{Lineage: rev.Lineage, Revision: rev.ID}
	snap.Runs = logged.Runs
	snap.respelt = nil
	x.snap = snap
	x.rev = rev
	return nil
}

func (x *session) writeError(err error) error {
	return diag.Failf("backend", "cannot write the state at %s: %w", x.store.Backend, err)
}

// ulid's default entropy is seeded by the clock, which racing processes may share.
var entropy = &ulid.LockedMonotonicReader{MonotonicReader: ulid.Monotonic(rand.Reader, 0)}

func newID() string { return ulid.MustNew(ulid.Now(), entropy).String() }
