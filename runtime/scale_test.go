package runtime_test

import (
	"context"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
)

// shapes are scripts of N resources.
var shapes = []struct{ name, script string }{
	{"wide", `
for i in range(N):
    fake.resource.thing(("n", i), name="n%d" % i)`},
	{"layered", `
width, above = N // 20, []
for layer in range(20):
    above = [
        fake.resource.thing(("l%d" % layer, i), uses=[above[i].id, above[(i + 1) % width].id] if above else [])
        for i in range(width)
    ]`},
	{"chain", `
last = None
for i in range(N):
    last = fake.resource.thing(("n", i), uses=[last.id] if last else [])`},
	{"all-to-all", `
first = fake.resource.thing("first", for_each=N // 2)
fake.resource.other("second", for_each=N // 2, depends_on=[first])`},
}

func sized(script string, n int) string { return fmt.Sprintf("N = %d%s\n", n, script) }

// BenchmarkScale compiles, plans, seals, applies and plans again. peak-MB is the
// most memory that the process held from the system, the fake's ledger included.
func BenchmarkScale(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{1_000, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				peak := watchMemory()
				for b.Loop() {
					s := newStack(b, b.TempDir())
					plan := s.reopen(s.plan(s.compile(sized(shape.script, n)), runtime.PlanOptions{}))
					if _, err := s.ApplyPlan(b.Context(), plan); err != nil {
						b.Fatal(err)
					}
					if s.plan(s.compile(sized(shape.script, n)), runtime.PlanOptions{}).HasChanges() {
						b.Fatal("the second plan is not empty")
					}
				}
				b.ReportMetric(peak(), "peak-MB")
			})
		}
	}
}

func watchMemory() (peak func() float64) {
	debug.FreeOSMemory()
	stop, most := make(chan struct{}), make(chan uint64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for high := uint64(0); ; {
			metrics.Read(samples)
			high = max(high, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-stop:
				most <- high
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() float64 { close(stop); return float64(<-most) / 1e6 }
}

// BenchmarkSlowBackend applies 1,000 independent resources with 50 ms provider
// calls and 20 ms backend writes. x-calls is the time taken over what the calls alone allow.
func BenchmarkSlowBackend(b *testing.B) {
	var ratio float64
	for b.Loop() {
		s := newStack(b, b.TempDir())
		plan := s.plan(s.compile(sized(shapes[0].script, 1000)), runtime.PlanOptions{})
		s.Store.Backend, s.cloud.Latency = slowBackend{s.Store.Backend}, 50*time.Millisecond
		before := s.cloud.Calls()
		result, err := s.ApplyPlan(b.Context(), plan)
		if err != nil {
			b.Fatal(err)
		}
		floor := time.Duration(s.cloud.Calls()-before) * s.cloud.Latency / runtime.DefaultParallelism
		ratio = float64(result.Elapsed) / float64(floor)
	}
	b.ReportMetric(ratio, "x-calls")
}

type slowBackend struct{ state.Backend }

func (b slowBackend) Lock(ctx context.Context, holder state.Holder) (state.Lock, error) {
	lock, err := b.Backend.Lock(ctx, holder)
	return slowLock{lock}, err
}

type slowLock struct{ state.Lock }

func (l slowLock) Append(ctx context.Context, segment []byte) error {
	time.Sleep(20 * time.Millisecond)
	return l.Lock.Append(ctx, segment)
}

func (l slowLock) Commit(ctx context.Context, revision string, snapshot []byte) error {
	time.Sleep(20 * time.Millisecond)
	return l.Lock.Commit(ctx, revision, snapshot)
}
