package s3

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/state"
	"github.com/engine/engine/state/statetest"
)

const revision = "01ARZ3NDEKTSV4RRFFQ69G5FAV"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConforms(t *testing.T) {
	statetest.Run(t, func(t *testing.T) statetest.Opener {
		s := newServer(t)
		return func(stack string) (state.Backend, error) { return s.open(t, stack, "20s"), nil }
	})
}

// committed returns a lock on a stack with one revision. It is renewed only by hand.
func committed(t *testing.T, s *server, term string) *lock {
	held, err := s.open(t, "prod", term).Lock(t.Context(), state.Holder{ID: "first"})
	must(t, err)
	l := held.(*lock)
	l.stopRenewing()
	must(t, l.Commit(t.Context(), revision, []byte("snapshot")))
	return l
}

func expectJournal(t *testing.T, s *server, want string) {
	t.Helper()
	h, err := s.open(t, "prod", "1s").Load(t.Context())
	if got := string(bytes.Join(h.Journal, []byte(" "))); err != nil || got != want {
		t.Fatalf("the journal is %q, %v; want %q", got, err, want)
	}
}

func TestASmallAppendIsOneRequest(t *testing.T) {
	s := newServer(t)
	l := committed(t, s, "1s")
	s.with(func() { s.puts = 0 })
	must(t, l.Append(t.Context(), []byte("a")))
	s.with(func() {
		if s.puts != 1 {
			t.Errorf("%d PUTs", s.puts)
		}
	})
}

func TestAnAmbiguousReplyAppendsExactlyOnce(t *testing.T) {
	for _, c := range []struct {
		name     string
		failures int
		lands    bool
		status   int
		code     string
	}{
		{"the reply is lost", 1, true, http.StatusInternalServerError, "InternalError"},
		{"every reply is lost", 99, true, http.StatusInternalServerError, "InternalError"},
		{"more requests are lost than the SDK retries", 7, false, http.StatusServiceUnavailable, "SlowDown"},
		{"a concurrent request conflicts", 2, false, http.StatusConflict, "ConditionalRequestConflict"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newServer(t)
			l := committed(t, s, "5s")
			s.with(func() {
				s.fault = func(w http.ResponseWriter, serve func(http.ResponseWriter)) {
					if c.failures--; c.failures < 0 {
						serve(w)
						return
					}
					if c.lands {
						serve(httptest.NewRecorder())
					}
					refuse(w, c.status, c.code)
				}
			})
			must(t, errors.Join(l.Append(t.Context(), []byte("a")), l.Append(t.Context(), []byte("b"))))
			expectJournal(t, s, "a b")
		})
	}
}

func TestARenewalThatLandsLateDoesNotFenceItsHolder(t *testing.T) {
	s := newServer(t)
	l := committed(t, s, "1s")
	var late func(http.ResponseWriter)
	s.with(func() {
		s.fault = func(w http.ResponseWriter, serve func(http.ResponseWriter)) {
			late = serve
			refuse(w, http.StatusForbidden, "AccessDenied")
		}
	})
	if err := l.renew(t.Context()); err == nil || errors.Is(err, state.ErrLockLost) {
		t.Fatalf("a refused renewal gave %v", err)
	}
	s.with(func() { s.fault = nil; late(httptest.NewRecorder()) })
	must(t, l.Append(t.Context(), []byte("a")))
	expectJournal(t, s, "a")
}

func TestEveryWriteOutlastsTheRetriesOfTheSDK(t *testing.T) {
	s := newServer(t)
	l := committed(t, s, "1s")
	l.bucket.Term = 10 * time.Second // the SDK keeps the short pauses of the first term
	big := strings.Repeat("a", 2*tailLimit)
	s.with(func() { s.outage = 6 })
	must(t, l.Append(t.Context(), []byte(big)))
	expectJournal(t, s, big)
	s.with(func() { s.outage = 6 })
	must(t, l.Commit(t.Context(), "01ARZ3NDEKTSV4RRFFQ69G5FAW", []byte("next")))
	expectJournal(t, s, "")
}

func TestARepeatedEpochStillFencesItsFirstHolder(t *testing.T) {
	s := newServer(t)
	first := committed(t, s, "1s")
	s.with(func() { delete(s.objects, first.headKey()) })
	second, err := s.open(t, "prod", "1s").Lock(t.Context(), state.Holder{ID: "second"})
	must(t, err)
	defer func() { _ = second.Release(t.Context()) }()
	must(t, second.Commit(t.Context(), revision, []byte("snapshot")))
	if err := first.Append(t.Context(), []byte("a")); !errors.Is(err, state.ErrLockLost) {
		t.Fatalf("the first holder's Append = %v", err)
	}
	expectJournal(t, s, "")
}

func TestALeaseIsTakenOnlyAfterASilentTerm(t *testing.T) {
	s := newServer(t)
	holder := committed(t, s, "1h")
	taker := s.open(t, "prod", "100ms").(*backend)
	expectLocked := func(passed time.Duration, unconfirmed bool) {
		t.Helper()
		taker.watchedSince = taker.watchedSince.Add(-passed)
		_, err := taker.Lock(t.Context(), state.Holder{})
		if locked, ok := errors.AsType[*state.LockedError](err); !ok || locked.Unconfirmed != unconfirmed {
			t.Fatalf("Lock = %#v, want Unconfirmed %v", err, unconfirmed)
		}
	}
	expectLocked(0, true)
	expectLocked(50*time.Minute, true) // the holder's term counts, not the taker's
	must(t, holder.renew(t.Context()))
	expectLocked(50*time.Minute, false)
	expectLocked(50*time.Minute, true)

	taker.watchedSince = taker.watchedSince.Add(-10 * time.Minute)
	l, err := taker.Lock(t.Context(), state.Holder{ID: "second"})
	must(t, err)
	defer func() { must(t, l.Release(t.Context())) }()
	big := strings.Repeat("b", 2*tailLimit)
	must(t, l.Append(t.Context(), []byte(big)))
	if err := holder.Append(t.Context(), bytes.Repeat([]byte("a"), 2*tailLimit)); !errors.Is(err, state.ErrLockLost) {
		t.Fatalf("the old holder's Append = %v", err)
	}
	must(t, l.Prune(t.Context(), nil))
	expectJournal(t, s, big)
	s.with(func() {
		if len(s.objects) != 3 {
			t.Errorf("%d objects, want the head, a snapshot and a chunk", len(s.objects))
		}
	})
}

func TestAServerThatIgnoresConditionsIsRefused(t *testing.T) {
	s := newServer(t)
	s.with(func() { s.careless = true })
	for range 2 {
		if _, err := s.open(t, "prod", "1s").Lock(t.Context(), state.Holder{}); err == nil || !strings.Contains(err.Error(), "conditional writes") {
			t.Fatalf("Lock = %v", err)
		}
	}
}

func TestALostOrCutObjectIsDamage(t *testing.T) {
	for _, name := range []string{"head", "snapshots/" + revision, "journal/" + revision + "/1-0", "cut head", "cut journal/" + revision + "/1-0"} {
		s := newServer(t)
		l := committed(t, s, "1s")
		must(t, errors.Join(l.Append(t.Context(), make([]byte, 2*tailLimit)), l.Release(t.Context())))
		short, cut := strings.CutPrefix(name, "cut ")
		s.with(func() {
			if key := l.prefix + short; cut {
				s.objects[key] = s.objects[key][:50]
			} else {
				delete(s.objects, key)
			}
		})
		// Locking must not turn the damage into an empty state.
		if held, err := l.Lock(t.Context(), state.Holder{}); err == nil {
			must(t, held.Release(t.Context()))
		}
		if _, err := l.Load(t.Context()); !errors.Is(err, state.ErrDamaged) {
			t.Errorf("%s: Load = %v", name, err)
		}
	}
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"s3://b": "s3://b",
		"s3://b/p/?profile=me&lease=5s&region=eu-west-1": "s3://b/p?region=eu-west-1",
		"s3://id:hunter2@b/p":                            "bad state URL",
		"s3://b?endpoint=http://id:hunter2@localhost":    "bad state URL",
		"s3://b?secret_key=hunter2":                      `bad state URL: unknown parameter "secret_key"`,
		"s3://b?lease=0":                                 "bad state URL: lease",
		"s3:///p":                                        "bad state URL",
	} {
		b, err := state.OpenBackend(t.Context(), url, "prod", "")
		if err == nil && b.String() != want || err != nil && (!strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s gave %v, %v", url, b, err)
		}
	}
}

func FuzzDecodeHead(f *testing.F) {
	f.Add([]byte(`{"holder":{"id":"x"},"term":5,"epoch":2,"revision":"r","runs":[{"epoch":1,"chunks":3}],"tail":["YQ=="]}`))
	f.Add([]byte(`{"runs":[{"chunks":9223372036854775807},{"chunks":-1}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		sealed, err := encrypt.Seal(context.Background(), nil, kindHead, data)
		must(t, err)
		h, err := decodeHead(t.Context(), sealed)
		if err != nil && !errors.Is(err, state.ErrDamaged) {
			t.Fatal(err)
		}
		for _, r := range h.Runs {
			if r.Chunks < 0 || r.Chunks > maxChunks {
				t.Fatalf("accepted %d chunks", r.Chunks)
			}
		}
	})
}
