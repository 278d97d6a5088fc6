package state_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

func TestALockWithoutRecordsChangesNothing(t *testing.T) {
	s := newStore(t)
	run(t, s)
	if at := expect(t, s, "").Position; at != (state.Position{}) {
		t.Fatalf("an unused stack is at %v", at)
	}
	die(t, s, put("t.a", "1"))
	before := expect(t, s, "t.a=1").Position
	w := start(t, s)
	check(t, w.Close(t.Context()))
	if got := w.Snapshot().Position; got != before || before.Journal != 1 || expect(t, s, "t.a=1").Position != before {
		t.Fatalf("the position went from %v to %v", before, got)
	}
}

func TestADeadRunIsFoldedBeforeTheNextAppends(t *testing.T) {
	s := newStore(t)
	die(t, s, intend("t.a"), intend("t.b"), outcome(put("t.a", "1")))
	first := expect(t, s, "t.a=1 t.b?")
	w := start(t, s, put("t.c", "2"))
	during := expect(t, s, "t.a=1 t.c=2 t.b?")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	check(t, w.Close(cancelled))
	last := expect(t, s, "t.a=1 t.c=2 t.b?")
	if during.Journal != 1 || last.Journal != 0 || last.Lineage != first.Lineage || last.Serial != first.Serial+2 {
		t.Errorf("positions: %v, %v, %v", first.Position, during.Position, last.Position)
	}
	expectHistory(t, s, "apply", "interrupted run", "init")
	wantError(t, w.Append(put("t.d", "3")), "closed")
}

func TestRecordsThatArriveDuringAWriteShareTheNext(t *testing.T) {
	s := newStore(t)
	synctest.Test(t, func(t *testing.T) {
		run(t, s, put("t.first", "0"))
		writes, gate := 0, make(chan struct{})
		w := start(t, through(s, func(write func() error) error { writes++; <-gate; return write() }))
		var callers sync.WaitGroup
		for i := range 100 {
			callers.Go(func() {
				a := fmt.Sprintf("t.a[%d]", i)
				if err := w.Append(put(a, "1")); err != nil || must(s.Read(t.Context())).Entries[addr(a)] == nil {
					t.Errorf("%s is not durable after Append: %v", a, err)
				}
			})
			synctest.Wait()
		}
		close(gate)
		if callers.Wait(); writes != 2 {
			t.Errorf("100 records took %d writes, want 2", writes)
		}
		check(t, w.Close(t.Context()))
	})
}

func TestARecordThatCouldNotBeReadBackIsRefused(t *testing.T) {
	s := newStore(t)
	w := start(t, s)
	broken := put("t.a", "1")
	broken.Puts[0].Object.Attributes = []byte("{")
	for _, r := range []state.Record{
		broken, put("module.m", "1"), {Puts: []state.Put{{}}}, {Outputs: map[string]state.Output{"o": {}}},
		{Outputs: map[string]state.Output{"o": {Value: typecheck.Value{Value: cty.True.Mark(typecheck.Ephemeral)}}}},
	} {
		wantError(t, w.Append(put("t.b", "2"), r), "cannot record")
	}
	check(t, errors.Join(w.Append(put("t.c", "3")), w.Close(t.Context())))
	expect(t, s, "t.c=3")
}

func TestLockNamesItsHolderAndWaits(t *testing.T) {
	s := newStore(t)
	synctest.Test(t, func(t *testing.T) {
		w := start(t, s, put("t.a", "1"))
		_, err := s.Lock(t.Context(), "refresh")
		wantError(t, err, `running "apply") since 2000-01-01T00:00:00Z: try again`)

		patient, told := *s, 0
		patient.LockTimeout, patient.Waiting = time.Minute, func(state.Holder) { told++ }
		soon, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := patient.Lock(soon, "refresh"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a cancelled wait gave %v", err)
		}
		time.AfterFunc(30*time.Second, func() { _ = w.Close(t.Context()) })
		if next := start(t, &patient); summary(next.Snapshot()) != "t.a=1" || told != 2 {
			t.Errorf("after waiting: state %q, told %d times", summary(next.Snapshot()), told)
		}
	})
}

type fixedHead struct {
	state.Backend
	head state.Head
}

func (f fixedHead) Load(context.Context) (state.Head, error) { return f.head, nil }

func TestSealedPartsCannotBeRearranged(t *testing.T) {
	heads := func(stack string) (old, now state.Head) {
		s := newStore(t)
		s.Stack = stack
		die(t, s, put("t.a", "1"), put("t.a", "2"))
		old = must(s.Backend.Load(t.Context()))
		die(t, s, put("t.a", "3"), put("t.a", "4"))
		return old, must(s.Backend.Load(t.Context()))
	}
	old, now := heads("prod")
	_, foreign := heads("test")
	journal := func(segments ...[]byte) state.Head {
		return state.Head{Revision: now.Revision, Snapshot: now.Snapshot, Journal: segments}
	}
	for name, head := range map[string]state.Head{
		"reordered":               journal(now.Journal[1], now.Journal[0]),
		"repeated":                journal(now.Journal[0], now.Journal[0]),
		"first dropped":           journal(now.Journal[1]),
		"cut":                     journal(now.Journal[0], slices.Clip(now.Journal[1][:99])),
		"from an earlier run":     journal(old.Journal...),
		"from another stack":      journal(foreign.Journal...),
		"another stack's whole":   foreign,
		"an old snapshot renamed": {Revision: now.Revision, Snapshot: old.Snapshot},
	} {
		s := newStore(t)
		s.Backend = fixedHead{s.Backend, head}
		if snap, err := s.Read(t.Context()); snap != nil || !errors.Is(err, state.ErrDamaged) {
			t.Errorf("%s: Read = %v, %v", name, snap, err)
		}
	}
}
