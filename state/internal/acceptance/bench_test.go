//go:build acceptance

package acceptance

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// BenchmarkBytesWritten journals 1,000 and 10,000 creates from ten workers, and
// counts what leaves the process: protocol overhead and lease renewals too.
func BenchmarkBytesWritten(b *testing.B) {
	for _, name := range []string{"local", "postgres", "s3"} {
		b.Run(name, func(b *testing.B) {
			s := startServer(b, name)
			var few, many float64
			for b.Loop() {
				few, many = bytesFor(b, s, 1_000), bytesFor(b, s, 10_000)
			}
			b.ReportMetric(few, "B/1k-creates")
			b.ReportMetric(many, "B/10k-creates")
			if b.ReportMetric(many/few, "ratio"); many > 12*few {
				b.Errorf("ten times the creates wrote %.1f times the bytes", many/few)
			}
		})
	}
}

func bytesFor(b *testing.B, s *server, creates int) float64 {
	url, written := s.place("20s"), func() int64 { return processWrites(b) }
	if s.name != "local" {
		var w *wire
		url, w = s.tap(b, url)
		written = w.sent.Load
	}
	before := written()
	w, err := (&state.Store{Backend: openBackend(b, url, b.TempDir()), Stack: "default", RecoveryDir: b.TempDir()}).Lock(b.Context(), "apply")
	check(b, err)
	binding := state.Binding{Library: "testing/test", Alias: "default", Type: "test_thing"}
	var workers errgroup.Group
	workers.SetLimit(10)
	for i := range creates {
		workers.Go(func() error {
			id, at := fmt.Sprintf("%026d", i), stateref.Address{Kind: stateref.Resource, Type: binding.Type, Name: "a", Key: stateref.IntKey(i)}
			object := &state.Object{Binding: binding, Attributes: fmt.Appendf(nil, `{"id":"%0500d"}`, i)}
			return errors.Join(
				w.Append(state.Record{Open: &state.Intent{ID: id, Address: at, Operation: state.Create, Binding: binding}}),
				w.Append(state.Record{Puts: []state.Put{{Address: at, Object: object}}, Close: []string{id}}))
		})
	}
	check(b, errors.Join(workers.Wait(), w.Close(b.Context())))
	return float64(written() - before)
}

// processWrites returns the bytes that this process has passed to write calls.
func processWrites(b *testing.B) int64 {
	counters, err := os.ReadFile("/proc/self/io")
	check(b, err)
	_, rest, _ := strings.Cut(string(counters), "wchar:")
	n, err := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
	check(b, err)
	return n
}
