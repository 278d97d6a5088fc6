package state_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/state"
	"github.com/engine/engine/state/statetest"
	"github.com/engine/engine/stateref"
)

const testKey = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func addr(text string) stateref.Address { return must(stateref.Parse(text)) }

func object(id string, deps ...string) *state.Object {
	o := &state.Object{Binding: state.Binding{Library: "test/t", Alias: "default", Type: "t"}, Attributes: fmt.Appendf(nil, `{"id":%q}`, id)}
	for _, dep := range deps {
		o.Dependencies = append(o.Dependencies, addr(dep))
	}
	return o
}

func put(address, id string, deps ...string) state.Record {
	return state.Record{Puts: []state.Put{{Address: addr(address), Object: object(id, deps...)}}}
}

func remove(address string) state.Record {
	return state.Record{Puts: []state.Put{{Address: addr(address)}}}
}

func intend(address string) state.Record {
	return state.Record{Open: &state.Intent{ID: "for " + address, Address: addr(address), Operation: state.Create}}
}

// outcome closes the intent that intend opened.
func outcome(r state.Record) state.Record {
	r.Close = []string{"for " + r.Puts[0].Address.String()}
	return r
}

// summary spells a snapshot as "t.a=1<t.b t.b/deposed=2 t.c?", where ? is an open intent.
func summary(s *state.Snapshot) string {
	var words []string
	for _, a := range s.Addresses() {
		for key, o := range s.Entries[a].Objects() {
			word := strings.TrimSuffix(a.String()+"/"+key, "/") + "=" + strings.TrimSuffix(strings.TrimPrefix(string(o.Attributes), `{"id":"`), `"}`)
			for _, dep := range o.Dependencies {
				word += "<" + dep.String()
			}
			words = append(words, word)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.Intents)) {
		words = append(words, s.Intents[id].Address.String()+"?")
	}
	return strings.Join(words, " ")
}

func newStore(t testing.TB) *state.Store {
	return &state.Store{Backend: statetest.NewMemory(), Stack: "prod", RecoveryDir: t.TempDir(), Encrypter: must(encrypt.NewKey(testKey))}
}

// start locks and appends each record by itself.
func start(t testing.TB, s *state.Store, records ...state.Record) *state.Writer {
	t.Helper()
	w, err := s.Lock(t.Context(), "apply")
	check(t, err)
	for _, r := range records {
		check(t, w.Append(r))
	}
	return w
}

func run(t testing.TB, s *state.Store, records ...state.Record) {
	t.Helper()
	check(t, start(t, s, records...).Close(t.Context()))
}

// die is a run that ends without folding its journal.
func die(t testing.TB, s *state.Store, records ...state.Record) {
	t.Helper()
	start(t, s, records...)
	must(s.Unlock(t.Context()))
}

func expect(t testing.TB, s *state.Store, want string) *state.Snapshot {
	t.Helper()
	snap, err := s.Read(t.Context())
	check(t, err)
	if got := summary(snap); got != want {
		t.Fatalf("state is %q, want %q", got, want)
	}
	return snap
}

var errDown = errors.New("the backend is down")

// A hooked backend passes each write through a function.
type hooked struct {
	state.Backend
	url    string
	around func(write func() error) error
}

func (h hooked) String() string { return cmp.Or(h.url, h.Backend.String()) }

func (h hooked) Lock(ctx context.Context, holder state.Holder) (state.Lock, error) {
	l, err := h.Backend.Lock(ctx, holder)
	if err != nil || h.around == nil {
		return l, err
	}
	return hookedLock{l, h.around}, nil
}

type hookedLock struct {
	state.Lock
	around func(write func() error) error
}

func (l hookedLock) Commit(ctx context.Context, id string, data []byte) error {
	return l.around(func() error { return l.Lock.Commit(ctx, id, data) })
}

func (l hookedLock) Append(ctx context.Context, data []byte) error {
	return l.around(func() error { return l.Lock.Append(ctx, data) })
}

func (l hookedLock) Archive(ctx context.Context, id string, data []byte) error {
	return l.around(func() error { return l.Lock.Archive(ctx, id, data) })
}

func (l hookedLock) Prune(ctx context.Context, ids []string) error {
	return l.around(func() error { return l.Lock.Prune(ctx, ids) })
}

// failAfter lets n writes through and fails the rest, the first of them after it
// has landed if lands is set.
func failAfter(n int, lands bool) func(func() error) error {
	var mu sync.Mutex
	return func(write func() error) error {
		mu.Lock()
		defer mu.Unlock()
		switch n--; {
		case n >= 0:
			return write()
		case n == -1 && lands:
			return errors.Join(write(), errDown)
		}
		return errDown
	}
}

// through returns s with its writes hooked.
func through(s *state.Store, around func(func() error) error) *state.Store {
	c := *s
	c.Backend = hooked{Backend: s.Backend, around: around}
	return &c
}
