package runtime_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime"
)

// An apply that adds the users to the members reads each of those before and after its changes.
const (
	members = "members = fake.resource.thing('member', for_each=24)\n"
	user    = "fake.resource.other('user', uses=[m.id for m in members])"
	users   = "fake.resource.other('user', for_each=3, uses=[m.id for m in members])"
)

func TestAnApplyReadsWhatItsChangesNameSideBySide(t *testing.T) {
	const limited = "p = provider('builtin/fake', alias='p', lifecycle=dict(parallelism=4))\n"
	for name, test := range map[string]struct {
		before, added string
		workers       int
		shared        bool
		// width is how many reads each round trip carries.
		width int
	}{
		"all at once":            {before: members, added: user, workers: 64, width: 24},
		"one worker":             {before: members, added: user, workers: 1, width: 1},
		"the run's bound":        {before: members, added: user, workers: 4, width: 4},
		"a shared bound":         {before: members, added: user, workers: 64, shared: true, width: 4},
		"changes on all workers": {before: members, added: users, workers: 3, width: 3},
		"the provider's bound": {
			before: limited + strings.ReplaceAll(members, "fake.", "p."), added: strings.ReplaceAll(user, "fake.", "p."), workers: 64, width: 4,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := converged(t, test.before)
				file := s.plan(s.compile(test.before+test.added), runtime.PlanOptions{})
				s.Parallelism = test.workers
				if test.shared {
					s.Bound = runtime.NewBound(4)
				}
				l := newLink(s)
				var err error
				l.serve(func() { _, err = s.ApplyPlan(s.Context(), file) })
				if want := slices.Repeat([]int{test.width}, 2*24/test.width); err != nil || !slices.Equal(l.trips, want) {
					t.Errorf("the apply ends with %v after the round trips %v, want %v", err, l.trips, want)
				}
			})
		})
	}
}

func TestAnInterruptEndsTheReadsBeforeAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := converged(t, members)
		file := s.plan(s.compile(members+user), runtime.PlanOptions{})
		s.Parallelism = 2
		l := newLink(s)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		l.onRead = func(_ context.Context, _ sighting, truth cty.Value) (cty.Value, libraries.Diagnostics) {
			cancel()
			l.travel()
			return truth, nil
		}
		l.serve(func() { _, _ = s.ApplyPlan(ctx, file) })
		if len(l.trips) != 1 {
			t.Errorf("the round trips carried %v reads, want only those under way", l.trips)
		}
	})
}
