package state

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/diag"
)

// A Writer holds a stack's lock and journals changes. It is safe for concurrent use.
type Writer struct {
	ctx   context.Context // never cancelled: an interrupt must not lose a result
	found *Snapshot
	// suspend suspends the stack's publication, once.
	suspend func() error

	// These belong to run, and to Close once that has ended, so they need no lock.
	session *session
	begun   bool
	written bool // a write has succeeded
	failure error
	unsent  []change
	// journaled holds the sightings that the journal has.
	journaled Sightings

	runner  sync.WaitGroup
	mu      sync.Mutex
	next    *group // gathers records during a write
	running bool
	closed  bool
}

// A group is the records that share one write.
type group struct {
	records []Record
	lines   [][]byte
	// sightings are those that lines refer to.
	sightings Sightings
	done      chan struct{}
	err       error
}

var errClosed = diag.Failf("writer-closed", "the state writer is closed")

// Snapshot returns a clone of the state as it was found under the lock.
func (w *Writer) Snapshot() *Snapshot { return w.found.Clone() }

// StartsPublishing reports whether the stack is to publish its outputs and does not yet.
// That begins only with a Writer that appends something.
func (w *Writer) StartsPublishing() bool { return w.session.newPublication != nil }

// Append makes the records durable, all or none. Concurrent calls share one
// backend write. Once a write has failed every call fails, and keeps its records
// for the recovery file; the change that an intent among them announces must not
// be made. The caller must not alter the records afterwards.
func (w *Writer) Append(records ...Record) error { return w.Submit(records...)() }

// Submit is [Writer.Append] for a caller who has other work meanwhile. The records
// are durable once wait has returned nil.
func (w *Writer) Submit(records ...Record) (wait func() error) {
	if len(records) == 0 {
		return func() error { return nil }
	}
	sightings := Sightings{}
	lines, err := encodeRecords(records, sightings)
	if err != nil {
		return func() error { return diag.Failf("bad-state", "cannot record a change in state: %w", err) }
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return func() error { return errClosed }
	}
	if slices.ContainsFunc(records, func(r Record) bool { return r.Outputs != nil }) {
		// A failure refuses only these records, so that no object's result is held up.
		if err := w.suspend(); err != nil {
			return func() error { return err }
		}
	}
	if w.next == nil {
		w.next = &group{sightings: Sightings{}, done: make(chan struct{})}
	}
	if !w.running {
		w.running = true
		w.runner.Go(w.run)
	}
	g := w.next
	g.records = append(g.records, records...)
	g.lines = append(g.lines, lines)
	maps.Copy(g.sightings, sightings)
	return func() error {
		<-g.done
		return g.err
	}
}

// run writes groups for as long as there are any.
func (w *Writer) run() {
	for {
		// The callers that the last write woke may have more records. Yielding lets them share the next.
		runtime.Gosched()
		w.mu.Lock()
		g := w.next
		w.next = nil
		w.running = g != nil
		w.mu.Unlock()
		if g == nil {
			return
		}
		w.flush(g)
	}
}

func (w *Writer) flush(g *group) {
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

func (w *Writer) write(g *group) (err error) {
	x := w.session
	defer func() {
		// No caller is here to recover it, and the run's results must still be saved.
		if r := recover(); r != nil {
			err = x.writeError(diag.Failf("backend", "the backend or encrypter panicked: %v", r))
		}
	}()
	var run *LoggedRun
	if !w.begun {
		w.begun = true
		w.journaled = Sightings{}
		x.snap = w.found.Clone()
		if err := x.checkpoint(w.ctx); err != nil {
			return err
		}
		run = x.logJournal()
	}
	version := g.sightings.formatVersion()
	maps.DeleteFunc(g.sightings, func(id string, _ map[string]string) bool { return w.journaled[id] != nil })
	maps.Copy(w.journaled, g.sightings)
	var data []byte
	parts, err := encodeSegment(segmentHeader{x.store.Stack, x.snap.Revision, x.snap.Journal, run, g.sightings}, g.lines)
	g.lines = nil // Callers keep the group until they have waited for it.
	if err == nil {
		data, err = encrypt.SealVersion(w.ctx, x.store.Encrypter, encrypt.KindJournal, version, parts...)
	}
	if err == nil {
		err = x.lock.Append(w.ctx, data)
	}
	if err != nil {
		return x.writeError(err)
	}
	x.snap.Journal += len(g.records)
	w.written = true
	return nil
}

// Close folds what was appended into a new revision, publishes the outputs and releases the lock, even
// if ctx is cancelled. After a failed Append it writes a recovery file instead,
// and returns a [*RecoveryError]. A second call does nothing.
func (w *Writer) Close(ctx context.Context) error { return w.close(ctx, false) }

// CloseUnfinished is [Writer.Close] for a run that did not do all that it set out to,
// which the log then says.
func (w *Writer) CloseUnfinished(ctx context.Context) error { return w.close(ctx, true) }

func (w *Writer) close(ctx context.Context, unfinished bool) error {
	w.mu.Lock()
	again := w.closed
	w.closed = true
	w.mu.Unlock()
	if again {
		return nil
	}
	w.runner.Wait()
	ctx = context.WithoutCancel(ctx)
	x := w.session
	defer x.end(ctx)
	switch {
	case w.failure != nil:
		unsent := recovery{Stack: x.store.Stack, After: x.snap.Position, Changes: w.unsent, nothingDurable: !w.written}
		return unsent.save(ctx, x.store, w.failure)
	case !w.begun && w.StartsPublishing():
		return nil // The run may have been refused, even because the state is another project's.
	case !w.begun:
		return x.publish(ctx)
	}
	x.snap.openRun().Unfinished = unfinished
	if err := x.commit(ctx, x.snap, Revision{Operation: x.holder.Operation}); err != nil {
		return diag.Failf("backend", "%w; nothing is lost, since every change is in the journal", err)
	}
	return x.publish(ctx)
}
