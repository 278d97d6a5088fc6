package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

// A link is a slow one: no read is answered until the plan can do nothing more without it.
// It must be used in a synctest bubble.
type link struct {
	*witness
	waitingMu sync.Mutex
	waiting   []chan struct{}
	// trips holds how many calls each round trip has carried.
	trips []int
}

func newLink(s *stack) *link {
	l := &link{witness: newWitness(s.cloud)}
	l.onRead = func(_ context.Context, _ sighting, truth cty.Value) (cty.Value, libraries.Diagnostics) {
		l.travel()
		return truth, nil
	}
	s.Libraries = libraries.NewSet(l.witness)
	return l
}

func (l *link) travel() {
	answered := make(chan struct{})
	l.waitingMu.Lock()
	l.waiting = append(l.waiting, answered)
	l.waitingMu.Unlock()
	<-answered
}

// serve answers the calls of work, one round trip at a time.
func (l *link) serve(work func()) {
	var over atomic.Bool
	go func() {
		defer over.Store(true)
		work()
	}()
	for synctest.Wait(); !over.Load(); synctest.Wait() {
		l.waitingMu.Lock()
		waiting := l.waiting
		l.waiting = nil
		l.waitingMu.Unlock()
		if len(waiting) == 0 {
			panic("the plan is stuck")
		}
		l.trips = append(l.trips, len(waiting))
		for _, answered := range waiting {
			close(answered)
		}
	}
}

func (l *link) plan(s *stack, script string, opts runtime.PlanOptions) (file *runtime.PlanFile, err error) {
	program := s.compile(script)
	l.serve(func() { file, err = s.Plan(s.Context(), program, opts) })
	return file, err
}

func addresses(t *testing.T, texts ...string) (list []stateref.Address) {
	for _, text := range texts {
		addr, err := stateref.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, addr)
	}
	return list
}

// layers declares l0 to l(depth-1), each of which uses the one before. between wraps that use.
func layers(depth, width int, between string) string {
	script := fmt.Sprintf("l0 = fake.resource.thing('l0', for_each=%d)\n", width)
	for i := 1; i < depth; i++ {
		uses := strings.NewReplacer("$ids", fmt.Sprintf("[x.id for x in l%d]", i-1), "$n", fmt.Sprint(i)).Replace(between)
		script += fmt.Sprintf("l%d = fake.resource.thing('l%[1]d', for_each=%d, uses=%s)\n", i, width, uses)
	}
	return script
}

// converged returns a stack to which script has been applied.
func converged(t *testing.T, script string) *stack {
	s := newStack(t, t.TempDir())
	s.Libraries = libraries.NewSet(newWitness(s.cloud))
	for s.apply(script).Counts().Deferred > 0 {
		continue
	}
	return s
}

func TestReadsTakeOneRoundTripAtAnyDepth(t *testing.T) {
	const late = `
a = fake.resource.thing('a', size=2)
def part():
    b = fake.resource.thing('b', for_each=a["keys"])
    return dict(c=fake.resource.thing('c', uses=[x.id for x in b.values()], lifecycle=dict(enabled=len(a["keys"]) > 0)))
composite(part)('m', for_each=a["keys"])
`
	const aliases = `
a = fake.resource.thing('a')
b = provider('builtin/fake', alias='b', login='b').resource.thing('b', uses=[a.id])
c = provider('builtin/fake', alias='c', login='c').resource.thing('c', uses=[b.id])
`
	const login = `
a = fake.resource.thing('a', size=%d)
far = provider('builtin/fake', alias='far', login=a.id)
b = far.resource.thing('b')
c = far.resource.thing('c', uses=[b.id])
far.resource.thing('d', uses=[c.id])
`
	const tunnel = `
a = fake.resource.thing('a')
tunnel = fake.data.echo('tunnel', for_each=[a.id], uses=[])
b = fake.resource.thing('b', depends_on=[tunnel])
c = fake.resource.thing('c', uses=[b.id])
fake.resource.thing('d', uses=[a.id])
`
	const token = `
a = fake.resource.thing('a')
token = fake.ephemeral.token('token', uses=[a.id])
`
	const afterToken = `
c = %s.resource.thing('c', uses=[b.id])
fake.resource.thing('d', uses=[a.id])
`
	behindToken := token + "b = fake.resource.thing('b', depends_on=[token])" + fmt.Sprintf(afterToken, "fake")
	loginByToken := token + "far = provider('builtin/fake', alias='far', login=token.result[0])\nb = far.resource.thing('b')" + fmt.Sprintf(afterToken, "far")
	chain := layers(4, 2, "$ids")
	retained := "fake.resource.thing('r', lifecycle=dict(retain=True))\n"
	for name, test := range map[string]struct {
		before, after string
		opts          runtime.PlanOptions
		trips         []int
	}{
		"48 objects in 12 layers":         {before: layers(12, 4, "$ids"), trips: []int{48}},
		"data sources between layers":     {before: layers(4, 2, "fake.data.echo('d$n', uses=$ids).result"), trips: []int{8}},
		"late keys, flags and composites": {before: late, trips: []int{7}},
		"three providers":                 {before: aliases, trips: []int{3}},
		"a provider that needs an object": {before: fmt.Sprintf(login, 1), trips: []int{1, 3}},
		"a provider from prior state":     {before: fmt.Sprintf(login, 1), after: fmt.Sprintf(login, 2), trips: []int{1, 3}},
		"a data source in depends_on":     {before: tunnel, trips: []int{2, 2}},
		"an ephemeral in depends_on":      {before: behindToken, trips: []int{2, 2}},
		"a login by an ephemeral":         {before: loginByToken, trips: []int{2, 2}},
		"orphans":                         {before: chain, after: layers(2, 1, "$ids"), trips: []int{8}},
		"forgotten objects":               {before: chain + retained, after: layers(3, 2, "$ids") + "removed('fake_thing.l3')", trips: []int{6}},
		"a move to another type":          {before: chain, after: strings.Replace(chain, "thing('l3'", "other('l3'", 1) + "moved('fake_thing.l3', 'fake_other.l3')", trips: []int{8}},
		"a changed alias":                 {before: aliases, after: strings.Replace(aliases, "alias='c'", "alias='z'", 1), trips: []int{3}},
		"a target":                        {before: chain, opts: runtime.PlanOptions{Targets: addresses(t, "fake_thing.l2[0]")}, trips: []int{5}},
		"an exclude":                      {before: chain, opts: runtime.PlanOptions{Excludes: addresses(t, "fake_thing.l2[0]")}, trips: []int{5}},
		"a destroy":                       {before: chain, opts: runtime.PlanOptions{Destroy: true}, trips: []int{8}},
		"only a refresh":                  {before: chain, opts: runtime.PlanOptions{RefreshOnly: true}, trips: []int{8}},
		"no refresh":                      {before: chain, opts: runtime.PlanOptions{Refresh: runtime.RefreshNone}},
		"a refresh of what has changed":   {before: chain, opts: runtime.PlanOptions{Refresh: runtime.RefreshChanged}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := converged(t, test.before)
				s.Parallelism = 64
				l := newLink(s)
				if test.after == "" {
					test.after = test.before
				}
				if _, err := l.plan(s, test.after, test.opts); err != nil {
					t.Fatal(err)
				}
				if !slices.Equal(l.trips, test.trips) {
					t.Errorf("the round trips carried %v reads, want %v", l.trips, test.trips)
				}
			})
		})
	}
}

func TestReadsAheadKeepTheBounds(t *testing.T) {
	chain := layers(24, 1, "$ids")
	for name, test := range map[string]struct {
		script  string
		workers int
		shared  bool
	}{
		"the run's":      {script: chain, workers: 4},
		"a shared one":   {script: chain, workers: 64, shared: true},
		"the provider's": {script: "p = provider('builtin/fake', alias='p', lifecycle=dict(parallelism=4))\n" + strings.ReplaceAll(chain, "fake.", "p."), workers: 64},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := converged(t, test.script)
				s.Parallelism = test.workers
				if test.shared {
					s.Bound = runtime.NewBound(4)
				}
				l := newLink(s)
				if _, err := l.plan(s, test.script, runtime.PlanOptions{}); err != nil {
					t.Fatal(err)
				}
				if slices.Max(l.trips) != 4 || len(l.trips) > 8 {
					t.Errorf("the round trips carried %v reads, want 4 at most and mostly", l.trips)
				}
			})
		})
	}
}

func TestReadsAheadDoNotStarveTheWalk(t *testing.T) {
	const script = `
last = []
for i in range(5):
    last = fake.data.echo('d%d' % i, uses=last).result
fake.resource.thing('n', for_each=150, uses=last)
`
	for name, test := range map[string]struct {
		workers int
		auto    bool
		// latest is the most round trips that may come before that data source.
		source string
		latest int
	}{
		"a worker is left to it":               {workers: 4, source: "d4", latest: 4},
		"it is first in line for its provider": {auto: true, source: "d1", latest: 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := converged(t, script)
				s.Parallelism, s.AutoParallelism = test.workers, test.auto
				l := newLink(s)
				reached := map[string]int{}
				l.onData = func(name string) {
					reached[name] = len(l.trips)
					l.travel()
				}
				if _, err := l.plan(s, script, runtime.PlanOptions{}); err != nil {
					t.Fatal(err)
				}
				if reached[test.source] > test.latest || l.trips[0] < 4 {
					t.Errorf("the data sources were read after %v of the round trips %v", reached, l.trips)
				}
			})
		})
	}
}

func TestAReadThatCameTooEarlyDecidesNothing(t *testing.T) {
	// No depends_on says that b needs the tunnel, so its read does not wait.
	const script = `
a = fake.resource.thing('a')
fake.resource.thing('b', name='b', uses=fake.data.echo('tunnel', uses=[a.id]).result)
`
	refused := libraries.Diagnostics{{Summary: "too early", Warning: true}, {Summary: "connection refused"}}
	for name, spoil := range map[string]func(cty.Value) (cty.Value, libraries.Diagnostics){
		"it fails":     func(v cty.Value) (cty.Value, libraries.Diagnostics) { return v, refused },
		"it is gone":   func(v cty.Value) (cty.Value, libraries.Diagnostics) { return cty.NullVal(v.Type()), refused[:1] },
		"it has drift": func(v cty.Value) (cty.Value, libraries.Diagnostics) { return resized(v), refused[:1] },
		"it panics":    func(cty.Value) (cty.Value, libraries.Diagnostics) { panic("no tunnel") },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := converged(t, script)
				l := newLink(s)
				l.onRead = func(_ context.Context, read sighting, truth cty.Value) (cty.Value, libraries.Diagnostics) {
					open := l.hasMet("tunnel")
					l.travel()
					if read.name == "b" && !open {
						return spoil(truth)
					}
					return truth, nil
				}
				file, err := l.plan(s, script, runtime.PlanOptions{})
				if err != nil {
					t.Fatal(err)
				}
				if file.HasChanges() || len(file.Warnings) > 0 || !slices.Equal(l.trips, []int{2, 1}) {
					t.Errorf("after the round trips %v, the plan is\n%s%v", l.trips, describe(file), file.Warnings)
				}
			})
		})
	}
}

func TestAProviderBehindATunnelIsNotConfiguredEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const script = `
a = fake.resource.thing('a')
tunnel = fake.data.echo('tunnel', uses=[a.id])
provider('builtin/fake', alias='far', login='far').resource.thing('b', uses=tunnel.result)
`
		s := converged(t, script)
		l := newLink(s)
		l.onLogin = func(login string) libraries.Diagnostics {
			if login == "far" && !l.hasMet("tunnel") {
				return libraries.Diagnostics{{Summary: "connection refused"}}
			}
			return nil
		}
		if _, err := l.plan(s, script, runtime.PlanOptions{}); err != nil {
			t.Error(err)
		}
	})
}

func TestAFailureOrAnInterruptEndsReadingAhead(t *testing.T) {
	for _, interrupt := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			script := layers(40, 1, "$ids")
			s := converged(t, script)
			s.Parallelism = 4
			l := newLink(s)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			l.onRead = func(_ context.Context, read sighting, truth cty.Value) (cty.Value, libraries.Diagnostics) {
				l.travel()
				if read.address != "fake_thing.l0[0]" {
					return truth, nil
				}
				if interrupt {
					cancel()
					return truth, nil
				}
				return truth, libraries.Diagnostics{{Summary: "denied"}}
			}
			program := s.compile(script)
			var err error
			l.serve(func() { _, err = s.Plan(ctx, program, runtime.PlanOptions{}) })
			if err == nil || errors.Is(err, context.Canceled) != interrupt || len(l.trips) > 2 {
				t.Errorf("after the round trips %v, the plan ends with %v", l.trips, err)
			}
		})
	}
}

func TestAFailureOutsideAStepEndsReadingAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const first = "a = fake.resource.thing('a', size=1)\n"
		const rest = "fake.resource.thing('n', for_each=40, uses=[a.id], lifecycle=dict(enabled=a['keys'][%d] != ''))"
		s := converged(t, first+fmt.Sprintf(rest, 0))
		s.Parallelism = 4
		l := newLink(s)
		_, err := l.plan(s, first+fmt.Sprintf(rest, 1), runtime.PlanOptions{})
		if err == nil || len(l.trips) > 2 {
			t.Errorf("after the round trips %v, the plan ends with %.80v", l.trips, err)
		}
	})
}
