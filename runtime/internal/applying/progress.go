package applying

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/runtime/internal/plan"
)

// progress holds what has become of each step. It is safe for concurrent use, provided
// that a step's value is read only by those who waited for that step.
type progress struct {
	steps    []*plan.Step
	outcomes []outcome

	mu       sync.Mutex
	failures []Failure
	// deferred holds, by step, the reason of a provider that deferred it.
	deferred map[int]string
}

type outcome struct {
	value cty.Value // NilVal until dependents may use it
	// owed counts the step's operations that have yet to succeed. A replacement has two.
	owed   atomic.Int32
	failed atomic.Bool
}

func newProgress(steps []*plan.Step) *progress {
	p := &progress{steps: steps, outcomes: make([]outcome, len(steps)), deferred: map[int]string{}}
	for i, step := range steps {
		if step.Decision == plan.NoOp || step.Decision == plan.Skip {
			p.outcomes[i].value = step.After
		}
	}
	return p
}

// value returns what step i has made, or cty.NilVal.
func (p *progress) value(i int) cty.Value { return p.outcomes[i].value }

func (p *progress) hasValue(i int) bool { return p.value(i).Type() != cty.NilType }

func (p *progress) publish(i int, v cty.Value) { p.outcomes[i].value = v }

// owe adds an operation that step i has yet to make, and pay takes one that succeeded.
func (p *progress) owe(i int) { p.outcomes[i].owed.Add(1) }

func (p *progress) pay(i int) { p.outcomes[i].owed.Add(-1) }

func (p *progress) fail(i int, elapsed time.Duration, err error) {
	p.outcomes[i].failed.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failures = append(p.failures, Failure{Address: p.steps[i].Address, Decision: p.steps[i].Decision, Elapsed: elapsed, Err: err, Step: i})
}

func (p *progress) deferStep(i int, reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.deferred[i] = reason
}

// failed returns the failures by address.
func (p *progress) failed() []Failure {
	p.mu.Lock()
	defer p.mu.Unlock()
	slices.SortFunc(p.failures, func(x, y Failure) int { return x.Address.Compare(y.Address) })
	return p.failures
}

// lost reports whether the object that step i had is gone, with none in its place.
func (p *progress) lost(i int) bool {
	step, owed := p.steps[i], p.outcomes[i].owed.Load()
	switch {
	case step.Node == 0:
		return owed == 0
	case p.hasValue(i):
		return false
	}
	// A replacement owes two operations until its first has succeeded.
	return step.Gone || deletesFirst(step) && owed < 2
}

// total counts the steps once none is running. It also returns how many changes succeeded.
// deposedKey is the one under which this apply deposes objects.
func (p *progress) total(drained bool, deposedKey string) (result *Result, succeeded int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	result = &Result{}
	// If nothing else stopped the run, a step that is left over waits for a deferred one.
	onlyDeferred := len(p.deferred) > 0 && len(p.failures) == 0 && !drained
	for i, step := range p.steps {
		unfinished := p.outcomes[i].owed.Load() > 0
		reason, deferred := p.deferred[i]
		switch {
		case p.outcomes[i].failed.Load():
			result.Failed++
		case onlyDeferred && (deferred || unfinished && plan.Acts(step)):
			result.Done.Deferred++
			left := Deferral{step.Address, step.Deposed, cmp.Or(reason, "it waits for a step that is deferred")}
			if step.Decision == plan.Replace && p.hasValue(i) {
				// The new object is made, so only the delete of the old one is left.
				left.Deposed = deposedKey
			}
			result.Deferred = append(result.Deferred, left)
		case onlyDeferred && unfinished:
		case unfinished:
			result.Skipped++
		default:
			plan.Count(&result.Done, step)
			if plan.Acts(step) {
				succeeded++
			}
		}
	}
	return result, succeeded
}
