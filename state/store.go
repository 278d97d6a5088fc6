package state

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/parallel"
)

// A Store reads and writes one stack's state on a [Backend].
type Store struct {
	Backend   Backend
	Encrypter encrypt.Encrypter // nil leaves state unencrypted
	Stack     string
	// LockTimeout is how long to wait for a live holder of the lock.
	LockTimeout time.Duration
	// Waiting, if set, is told once when taking the lock has to wait.
	Waiting func(Holder)
	// RecoveryDir receives the records that the backend did not take. The default
	// is the working directory.
	RecoveryDir string
	// Publisher, if set, is given the outputs after every write that may change them.
	Publisher Publisher
}

// Read returns the current state, which is empty if there is none. It takes no
// lock and writes nothing.
func (s *Store) Read(ctx context.Context) (*Snapshot, error) {
	snap, rev, err := s.load(ctx, s.open)
	if err == nil {
		err = s.refuseMoved(rev)
	}
	if err != nil {
		return nil, err
	}
	return snap, nil
}

// An unsealer opens envelopes.
type unsealer func(ctx context.Context, kind encrypt.Kind, sealed []byte) ([]byte, error)

func (s *Store) open(ctx context.Context, kind encrypt.Kind, sealed []byte) ([]byte, error) {
	return encrypt.Open(ctx, s.Encrypter, kind, sealed)
}

func (s *Store) load(ctx context.Context, open unsealer) (snap *Snapshot, rev Revision, err error) {
	head, err := s.Backend.Load(ctx)
	if err == nil && head.Revision == "" {
		return NewSnapshot(s.Stack), rev, nil
	}
	if err == nil {
		snap, rev, err = s.decode(ctx, open, head)
	}
	if errors.Is(err, ErrDamaged) {
		err = diag.Failf("damaged", "%w; restore it from a backup, or see %s and %s", err, diag.History, diag.Rollback)
	}
	if err != nil {
		return nil, rev, diag.Failf("backend", "cannot read the state of stack %q at %s: %w", s.Stack, s.Backend, err)
	}
	return snap, rev, nil
}

func (s *Store) decode(ctx context.Context, open unsealer, head Head) (*Snapshot, Revision, error) {
	rev, rest, err := s.describe(ctx, open, head.Revision, head.Snapshot)
	if err != nil {
		return nil, rev, err
	}
	snap, err := decodeSnapshot(rev, rest)
	if err != nil {
		return nil, rev, err
	}
	return snap, rev, replay(ctx, open, snap, head.Journal)
}

// describe opens a snapshot as far as its first line, which must name this stack
// and the revision under which it was found.
func (s *Store) describe(ctx context.Context, open unsealer, id string, sealed []byte) (Revision, []byte, error) {
	data, err := open(ctx, encrypt.KindSnapshot, sealed)
	if err != nil {
		return Revision{}, nil, err
	}
	rev, rest, err := decodeRevision(data)
	switch {
	case err != nil:
	case rev.Stack != s.Stack:
		err = damaged("snapshot", fmt.Sprintf("it belongs to stack %q", rev.Stack))
	case rev.ID != id:
		err = damaged("snapshot", fmt.Sprintf("it is revision %q, stored as %q", rev.ID, id))
	default:
		return rev, rest, nil
	}
	return Revision{}, nil, err
}

// replay applies the sealed segments of a journal to the snapshot that they follow.
func replay(ctx context.Context, open unsealer, snap *Snapshot, journal [][]byte) error {
	segments := make([]segment, len(journal))
	err := parallel.Each(len(journal), func(i int) error {
		data, err := open(ctx, encrypt.KindJournal, journal[i])
		if err == nil {
			segments[i], err = decodeSegment(data)
		}
		return err
	})
	if err != nil {
		return err
	}
	sightings := Sightings{}
	for i, s := range segments {
		if s.header.Stack != snap.Stack || s.header.Revision != snap.Revision || s.header.First != snap.Journal {
			return damaged("journal", fmt.Sprintf("segment %d is out of order, or from another stack or revision", i+1))
		}
		if s.header.Run != nil {
			snap.log(*s.header.Run)
		}
		maps.Copy(sightings, s.header.Sightings)
		for _, r := range s.records {
			if slices.ContainsFunc(r.Puts, func(p Put) bool { return !sightings.RestoreTo(p.Object) }) {
				return damaged("journal", fmt.Sprintf("segment %d names a sighting that is not there", i+1))
			}
			snap.Apply(r)
		}
		snap.Journal += len(s.records)
		maps.Copy(snap.respelt, s.respelt)
	}
	snap.Settle()
	snap.normalizeKeys()
	return nil
}

func (s *Store) refuseMoved(rev Revision) error {
	if rev.MovedTo == "" {
		return nil
	}
	return diag.Failf("state-moved", "the state of stack %q has moved from %s to %q: put that URL in place of the old one, in the stack file, in ENGINE_STATE or in the program that reads it",
		s.Stack, s.Backend, rev.MovedTo)
}
