package state_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/engine/engine/state"
	"github.com/engine/engine/state/local"
)

func created(i int) state.Record {
	return put(fmt.Sprintf("module.m[%d].t.a[%d]", i%10, i), strings.Repeat("x", 1000), "t.b")
}

func localStore(b *testing.B) *state.Store {
	s := newStore(b)
	s.Backend = local.New(b.TempDir())
	return s
}

func BenchmarkSnapshot(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		s, snap := localStore(b), state.NewSnapshot("prod")
		for i := range n {
			snap.Apply(created(i))
		}
		must(s.Push(b.Context(), snap, false))
		b.Run(fmt.Sprint("read/", n), func(b *testing.B) {
			for b.Loop() {
				must(s.Read(b.Context()))
			}
		})
		b.Run(fmt.Sprint("change one/", n), func(b *testing.B) {
			for b.Loop() {
				run(b, s, put("t.b", "1"))
			}
		})
	}
}

// BenchmarkCreates journals 1,000 creates from ten workers, as an apply does.
func BenchmarkCreates(b *testing.B) {
	writes := 0
	for b.Loop() {
		w := start(b, through(localStore(b), func(write func() error) error { writes++; return write() }))
		var g errgroup.Group
		g.SetLimit(10)
		for i := range 1000 {
			g.Go(func() error {
				r := created(i)
				return errors.Join(w.Append(intend(r.Puts[0].Address.String())), w.Append(outcome(r)))
			})
		}
		check(b, errors.Join(g.Wait(), w.Close(b.Context())))
	}
	b.ReportMetric(float64(writes)/float64(b.N), "writes/op")
}
