package state

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/engine/engine/encrypt"
)

// A Writer holds a stack's lock and journals changes. It is safe for concurrent use.
type Writer struct {
	ctx     context.Context // never cancelled: an interrupt must not lose a result
	found   *Snapshot
	session *session // belongs to whoever has the turn, as do the next three
	begun   bool
	failure error
	unsent  []change

	turn   chan struct{} // holds a token while nobody writes
	mu     sync.Mutex
	next   *group // gathers records during a write
	closed bool
}

// A group is the records that share one write.
type group struct {
	records []Record
	lines   []byte
	done    chan struct{}
	err     error
}

var errClosed = errors.New("the state writer is closed")

// Lock takes the stack's lock and reads the state. The operation, such as
// "apply", is shown to those who wait and in the history. Nothing is written
// before the first Append.
func (s *Store) Lock(ctx context.Context, operation string) (*Writer, error) {
	x, err := s.begin(ctx, operation)
	if err != nil {
		return nil, err
	}
	w := &Writer{ctx: context.WithoutCancel(ctx), found: x.snap, session: x, turn: make(chan struct{}, 1)}
	w.turn <- struct{}{}
	return w, nil
}

// Snapshot returns a clone of the state as it was found under the lock.
func (w *Writer) Snapshot() *Snapshot { return w.found.Clone() }

// Append makes the records durable, all or none. Concurrent calls share one
// backend write. Once a write has failed every call fails, and keeps its records
// for the recovery file; the change that an intent among them announces must not
// be made. The caller must not alter the records afterwards.
func (w *Writer) Append(records ...Record) error {
	if len(records) == 0 {
		return nil
	}
	lines, err := encodeRecords(records)
	if err != nil {
		return fmt.Errorf("cannot record a change in state: %w", err)
	}
	w.mu.Lock()
	if w.closed {
		w.mu.Unlock()
		return errClosed
	}
	g, first := w.next, w.next == nil
	if first {
		g = &group{done: make(chan struct{})}
		w.next = g
	}
	g.records, g.lines = append(g.records, records...), append(g.lines, lines...)
	w.mu.Unlock()

	if first {
		<-w.turn
		runtime.Gosched() // those whom the last write woke may be about to join
		w.flush()
		w.turn <- struct{}{}
	}
	<-g.done
	return g.err
}

// flush writes the gathered group, if there is one. The caller has the turn.
func (w *Writer) flush() {
	w.mu.Lock()
	g := w.next
	w.next = nil
	w.mu.Unlock()
	if g == nil {
		return
	}
	if !w.begun {
		w.begun, w.session.snap = true, w.found.Clone()
		w.failure = w.session.checkpoint(w.ctx)
	}
	if w.failure == nil {
		w.failure = w.write(g)
	}
	g.err = w.failure
	close(g.done)
	snap := w.session.snap
	for _, r := range g.records {
		if w.failure != nil {
			w.unsent = append(w.unsent, newChange(snap, r))
		}
		snap.Apply(r)
	}
}

func (w *Writer) write(g *group) error {
	x := w.session
	data, err := encodeSegment(place{x.store.Stack, x.snap.Revision, x.snap.Journal}, g.lines)
	if err == nil {
		data, err = encrypt.Seal(w.ctx, x.store.Encrypter, encrypt.KindJournal, data)
	}
	if err == nil {
		err = x.lock.Append(w.ctx, data)
	}
	if err != nil {
		return x.writeError(err)
	}
	x.snap.Journal += len(g.records)
	return nil
}

// Close folds what was appended into a new revision and releases the lock, even
// if ctx is cancelled. After a failed Append it writes a recovery file instead,
// and returns a [*RecoveryError]. A second call does nothing.
func (w *Writer) Close(ctx context.Context) error {
	w.mu.Lock()
	again := w.closed
	w.closed = true
	w.mu.Unlock()
	if again {
		return nil
	}
	<-w.turn
	defer func() { w.turn <- struct{}{} }()
	ctx, x := context.WithoutCancel(ctx), w.session
	defer x.end(ctx)
	w.flush()
	switch {
	case w.failure != nil:
		return x.store.saveRecovery(ctx, recovery{x.store.Stack, x.snap.Position, w.unsent}, w.failure)
	case !w.begun:
		return nil
	}
	if err := x.commit(ctx, x.snap, Revision{Operation: x.holder.Operation}); err != nil {
		return fmt.Errorf("%w; nothing is lost, since every change is in the journal", err)
	}
	return nil
}
