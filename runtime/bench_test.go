package runtime_test

import (
	"context"
	"testing"
	"time"

	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
)

// BenchmarkSlowBackend applies 1,000 independent resources with 50 ms provider
// calls and 20 ms backend writes. x-calls is the time taken over what the calls alone allow.
func BenchmarkSlowBackend(b *testing.B) {
	var ratio float64
	for b.Loop() {
		s := newStack(b, b.TempDir())
		plan := s.plan(s.compile(`fake.resource.thing("n", for_each=1000)`), runtime.PlanOptions{})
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
