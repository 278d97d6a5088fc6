package runtime_test

import (
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/engine/engine/runtime"
)

// These tests run on the clock of a bubble, so nothing is timed.

// timed applies the script's plan with calls of that latency.
func (s *stack) timed(script string, opts runtime.PlanOptions, latency time.Duration) *runtime.Result {
	s.Helper()
	s.cloud.Latency = 0
	plan := s.plan(s.compile(script), opts)
	s.cloud.Latency = latency
	result, err := s.ApplyPlan(s.Context(), plan)
	if err != nil {
		s.Fatal(err)
	}
	return result
}

func TestAChainDoesNotWaitForOtherSteps(t *testing.T) {
	const script = `
fake.resource.thing("a_free", for_each=40)
def chain():
    last = []
    for i in range(5):
        last = [fake.resource.thing("z%d" % i, depends_on=last)]
chain()`
	synctest.Test(t, func(t *testing.T) {
		s := newStack(t, t.TempDir())
		s.Store.Backend = slowBackend{s.Store.Backend}
		for _, opts := range []runtime.PlanOptions{{}, {Destroy: true}} {
			result := s.timed(script, opts, time.Second)
			var chain time.Duration
			for _, link := range result.Chain {
				chain += link.Elapsed
			}
			if len(result.Chain) != 5 || result.Elapsed > chain*105/100 {
				t.Errorf("destroy %v: took %v, with the chain %v", opts.Destroy, result.Elapsed, result.Chain)
			}
		}
	})
}

type timings map[runtime.Work]time.Duration

func (t timings) Usual() map[runtime.Work]time.Duration        { return maps.Clone(t) }
func (t timings) Note(measured map[runtime.Work]time.Duration) { maps.Copy(t, measured) }

func TestTimingsOrderStepsAndTellTheTimeLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		thing := runtime.Work{Library: "builtin/fake", Type: "fake_thing", Decision: runtime.Create}
		other := runtime.Work{Library: "builtin/fake", Type: "fake_other", Decision: runtime.Create}
		for _, slow := range []runtime.Work{thing, other} {
			known := timings{thing: time.Second, other: time.Second}
			known[slow] = time.Minute
			events := make(chan runtime.Event, 100)
			s := newStack(t, t.TempDir())
			s.Parallelism = 2
			s.Timings = known
			s.Events = events
			s.timed(`fake.resource.thing("n", for_each=2)`+"\n"+`fake.resource.other("n", for_each=2)`, runtime.PlanOptions{}, time.Second)
			first := <-events
			for first.Phase != runtime.PhaseApply || first.Kind != runtime.EventStart {
				first = <-events
			}
			if first.Address.Type != slow.Type || first.Left != 61*time.Second {
				t.Errorf("%s started first, with %v left; %s is slowest", first.Address, first.Left, slow.Type)
			}
			if want := (timings{thing: 2 * time.Second, other: 2 * time.Second}); !maps.Equal(known, want) {
				t.Errorf("noted %v", known)
			}
		}
	})
}

func TestAutoParallelismRisesWithinOtherBounds(t *testing.T) {
	const free = `fake.resource.thing("n", for_each=300)`
	for name, c := range map[string]struct {
		script      string
		parallelism int
		// The apply takes as long as it would with between least and most steps at once.
		least, most time.Duration
	}{
		"alone":    {free, 0, 30, 64},
		"a number": {free, 15, 13, 15},
		"provider": {`provider("builtin/fake", alias="few", lifecycle=dict(parallelism=3)).resource.thing("n", for_each=300)`, 0, 2, 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newStack(t, t.TempDir())
				s.AutoParallelism = true
				s.Parallelism = c.parallelism
				const work = 300 * 2 * 100 * time.Millisecond // Each step plans again and applies.
				if took := s.timed(c.script, runtime.PlanOptions{}, 100*time.Millisecond).Elapsed; took < work/c.most || took > work/c.least {
					t.Errorf("took %v for %v of work", took, work)
				}
			})
		})
	}
}

// Most of each step is spent on the journal here, so few of them are ever in a call at once.
func TestAutoParallelismRisesOnASlowBackend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStack(t, t.TempDir())
		s.Store.Backend = slowBackend{s.Store.Backend}
		s.AutoParallelism = true
		auto := s.timed(`fake.resource.thing("n", for_each=400)`, runtime.PlanOptions{}, time.Millisecond).Elapsed
		s = newStack(t, t.TempDir())
		s.Store.Backend = slowBackend{s.Store.Backend}
		if fixed := s.timed(`fake.resource.thing("n", for_each=400)`, runtime.PlanOptions{}, time.Millisecond).Elapsed; auto > fixed/2 {
			t.Errorf("took %v, and %v by default", auto, fixed)
		}
	})
}

func TestAutoParallelismRisesInAPlan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const script = `fake.resource.thing("n", for_each=300)`
		s := newStack(t, t.TempDir())
		s.timed(script, runtime.PlanOptions{}, 0)
		s.cloud.Latency = 200 * time.Millisecond
		took := func() time.Duration {
			began := time.Now()
			s.plan(s.compile(script), runtime.PlanOptions{})
			return time.Since(began)
		}
		fixed := took()
		s.AutoParallelism = true
		if auto := took(); auto > fixed/3 {
			t.Errorf("took %v, and %v by default", auto, fixed)
		}
	})
}

// A first plan only validates and plans, which shows nothing of a service, so the bound stays at 10.
func TestAutoParallelismBoundsStepsThatNeedNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStack(t, t.TempDir())
		s.AutoParallelism = true
		program := s.compile(`fake.resource.thing("n", for_each=100)`)
		s.cloud.Latency = time.Second
		began := time.Now()
		s.plan(program, runtime.PlanOptions{})
		if took, want := time.Since(began), time.Duration(s.cloud.Calls())*time.Second/10; took != want {
			t.Errorf("took %v, where 10 at once take %v", took, want)
		}
	})
}
