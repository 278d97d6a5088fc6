package state_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/state"
	"github.com/engine/engine/state/statetest"
)

func expectHistory(t *testing.T, s *state.Store, want ...string) []state.Revision {
	t.Helper()
	history := must(s.History(t.Context(), 0))
	var got []string
	for _, rev := range history {
		check(t, rev.Err)
		got = append(got, rev.Operation)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("history is %q, want %q", got, want)
	}
	return history
}

// used returns a store with three revisions, and a dead run's journal on the last.
func used(t *testing.T) *state.Store {
	s := newStore(t)
	run(t, s, put("t.a", "1"))
	run(t, s, put("t.b", "2"))
	die(t, s, put("t.c", "3"))
	return s
}

const usedState = "t.a=1 t.b=2 t.c=3"

// atEachWrite runs the test with the first write failing, then the second, and so
// on, each both lost and landed, until the test says that nothing failed.
func atEachWrite(t *testing.T, least int, test func(around func(func() error) error) (failed bool)) {
	n := 0
	for ; test(failAfter(n, false)); n++ {
		test(failAfter(n, true))
	}
	if n < least {
		t.Fatalf("only %d writes were tried", n)
	}
}

func TestRollbackKeepsWhatItReplaces(t *testing.T) {
	s := used(t)
	first := expectHistory(t, s, "apply", "apply", "init")[1].ID
	must(s.Rollback(t.Context(), first))
	expect(t, s, "t.a=1")
	must(s.Rollback(t.Context(), expectHistory(t, s, "rollback to "+first, "interrupted run", "apply", "apply", "init")[1].ID))
	if serial := expect(t, s, usedState).Serial; serial != 6 {
		t.Errorf("serial %d after six revisions", serial)
	}
}

func TestAWrongKeyCannotReplaceOrCollectState(t *testing.T) {
	s := used(t)
	stranger := *s
	stranger.Encrypter = must(encrypt.NewKey(encrypt.GenerateKey()))
	_, push := stranger.Push(t.Context(), state.NewSnapshot(""), true)
	_, gc := stranger.GC(t.Context(), 1)
	_, _, rekey := stranger.Rekey(t.Context(), nil)
	for _, err := range []error{push, gc, rekey} {
		if !errors.Is(err, encrypt.ErrWrongKey) {
			t.Errorf("got %v", err)
		}
	}
	expectHistory(t, s, "apply", "apply", "init")
}

func TestAFailedCommitIsNotHistory(t *testing.T) {
	s := used(t)
	l := must(s.Backend.Lock(t.Context(), state.Holder{}))
	check(t, errors.Join(l.Archive(t.Context(), "7ZZZZZZZZZZZZZZZZZZZZZZZZZ", []byte("stray")), l.Release(t.Context())))
	expectHistory(t, s, "apply", "apply", "init")
	if n := must(s.GC(t.Context(), 2)); n != 2 || len(must(s.Backend.Revisions(t.Context()))) != 2 {
		t.Errorf("GC deleted %d", n)
	}
	expectHistory(t, s, "apply", "apply")
	expect(t, s, usedState)
}

func TestRekeySurvivesBeingStopped(t *testing.T) {
	atEachWrite(t, 5, func(around func(func() error) error) bool {
		s := used(t)
		old, next := *s, must(encrypt.NewKey(encrypt.GenerateKey()))
		s.Encrypter = next
		_, _, failure := through(s, around).Rekey(t.Context(), old.Encrypter)
		if _, err := s.Read(t.Context()); err != nil {
			expect(t, &old, usedState)
		}
		if _, unreadable, err := s.Rekey(t.Context(), old.Encrypter); err != nil || unreadable != nil {
			t.Fatalf("the second Rekey: %v, %v", unreadable, err)
		}
		expect(t, s, usedState)
		revisions := must(s.Backend.Revisions(t.Context()))
		for _, id := range revisions {
			must(s.ReadRevision(t.Context(), id))
		}
		if len(revisions) < 4 {
			t.Fatalf("only %d revisions are left", len(revisions))
		}
		return failure != nil
	})
}

func elsewhere(s *state.Store) *state.Store {
	there := *s
	there.Backend = hooked{Backend: statetest.NewMemory(), url: "elsewhere:"}
	return &there
}

func TestMigrateSurvivesBeingStopped(t *testing.T) {
	atEachWrite(t, 6, func(around func(func() error) error) bool {
		s := used(t)
		there := elsewhere(s)
		_, failure := through(s, around).Migrate(t.Context(), through(there, around).Backend)
		if must(there.Read(t.Context())).Revision == "" {
			expect(t, s, usedState)
		} else {
			expect(t, there, usedState) // never an old revision
		}
		must(s.Migrate(t.Context(), there.Backend))
		expect(t, there, usedState)
		expectHistory(t, there, "interrupted run", "apply", "apply", "init")
		_, err := s.Lock(t.Context(), "apply")
		wantError(t, err, `has moved from memory: to "elsewhere:"`)
		return failure != nil
	})
}

func TestMigrateGoesBackButNeverOverAnotherState(t *testing.T) {
	s := used(t)
	there, taken := elsewhere(s), elsewhere(s)
	run(t, taken, put("t.x", "9"))
	_, err := s.Migrate(t.Context(), taken.Backend)
	wantError(t, err, "already holds another state")
	expect(t, taken, "t.x=9")

	must(s.Migrate(t.Context(), there.Backend))
	run(t, there, remove("t.a"))
	must(there.Migrate(t.Context(), s.Backend))
	expect(t, s, "t.b=2 t.c=3")
}

func TestAForcedPushDoesNotReviveAMovedState(t *testing.T) {
	s := used(t)
	must(s.Migrate(t.Context(), elsewhere(s).Backend))
	_, err := s.Push(t.Context(), state.NewSnapshot(""), true)
	wantError(t, err, "has moved")
	_, err = s.Read(t.Context())
	wantError(t, err, "has moved")
}

func TestAMissingRevisionHidesNoEarlierOne(t *testing.T) {
	s := used(t)
	gone := expectHistory(t, s, "apply", "apply", "init")[1].ID
	l := must(s.Backend.Lock(t.Context(), state.Holder{}))
	check(t, errors.Join(l.Prune(t.Context(), []string{gone}), l.Release(t.Context())))
	if n := must(s.GC(t.Context(), 20)); n != 0 {
		t.Errorf("GC deleted %d of the 20 to keep", n)
	}
	expectHistory(t, s, "apply", "init")
}

func TestRekeyDeletesNoRevision(t *testing.T) {
	s := used(t)
	head, old := must(s.Backend.Load(t.Context())), s.Encrypter
	first := expectHistory(t, s, "apply", "apply", "init")[1].ID
	// A head restored from a backup leaves the later revision out of the history.
	l := must(s.Backend.Lock(t.Context(), state.Holder{}))
	check(t, errors.Join(l.Commit(t.Context(), first, must(s.Backend.Snapshot(t.Context(), first))), l.Release(t.Context())))
	s.Encrypter = must(encrypt.NewKey(encrypt.GenerateKey()))
	if n, unreadable, err := s.Rekey(t.Context(), old); n != 4 || unreadable != nil || err != nil {
		t.Fatalf("Rekey = %d, %v, %v", n, unreadable, err)
	}
	must(s.Rollback(t.Context(), head.Revision))
	expect(t, s, "t.a=1 t.b=2")
}
