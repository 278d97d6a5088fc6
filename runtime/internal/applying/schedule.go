package applying

import (
	"errors"
	"time"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime/internal/declared"
	"github.com/engine/engine/runtime/internal/event"
	"github.com/engine/engine/runtime/internal/forecast"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/sched"
)

// An operation is one piece of work for a step. A replacement has a write and a delete.
type operation struct {
	step int
	// decision is what events call it. An operation without one is no change, and sends none.
	decision plan.Decision
	do       func(step int) error
}

// A dispatcher puts operations on the scheduler, and records how each ends.
type dispatcher struct {
	run       *run.Run
	steps     []*plan.Step
	progress  *progress
	journal   *journal
	forecast  *forecast.Forecast
	keepGoing bool
	locks     map[string]*sched.Limit
	// announced counts, by step, the operations that send events.
	announced []int
}

// execute runs every operation in order, and reports whether all of them succeeded. They
// have even after an interrupt, if that came once the last had started. It also returns the
// chain that it waited for, if any.
func execute(r *run.Run, request Request, ready *prepared) (chain []Link, complete bool) {
	d := &dispatcher{run: r, steps: request.Plan.Steps, progress: ready.operator.progress, keepGoing: request.KeepGoing, locks: map[string]*sched.Limit{}}
	operations := ready.operator.operations(ready.order)
	d.journal = ready.operator.journal
	d.forecast = newForecast(request, ready.order.After, operations)
	d.announced = make([]int, len(d.steps))
	total := 0
	for _, op := range operations {
		if op.decision != "" {
			d.progress.owe(op.step)
			d.announced[op.step]++
			total++
		}
	}
	r.Events.Send(event.Event{Kind: event.Begin, Total: total})

	tasks := make([]sched.Task, len(operations))
	for vertex, op := range operations {
		var work sched.Func // a join has none
		if op.do != nil {
			tasks[vertex].Limit(d.limits(d.steps[op.step])...)
			work = func() error { return d.operate(vertex, op) }
		}
		// One worker takes as long in any order, so it keeps to one that is the same every time.
		if request.Width > 1 {
			tasks[vertex].Rank(d.forecast.Rank(vertex))
		}
		var waits []*sched.Task
		for _, need := range ready.order.After[vertex] {
			waits = append(waits, &tasks[need])
		}
		r.Scheduler.Add(&tasks[vertex], work, waits...)
	}
	began := time.Now()
	r.Scheduler.Run()
	if request.Timings != nil && time.Since(began) >= worthNoting {
		request.Timings.Note(d.forecast.Measured())
	}
	chain = chainOf(d.forecast, d.steps, operations)

	// A check that never ran has not passed.
	if len(d.progress.failed()) == 0 {
		for i, step := range d.steps {
			if !plan.Acts(step) && operations[i].do != nil && tasks[i].Status() == sched.Unfinished {
				d.progress.owe(i)
			}
		}
	}
	for i := range tasks {
		if tasks[i].Status() != sched.Done {
			return chain, false
		}
	}
	return chain, true
}

func (d *dispatcher) limits(step *plan.Step) []*sched.Limit {
	limits := d.run.Providers.Bound(step.Binding).Limits()
	if name := lockOf(d.run.Index, step); name != "" {
		if d.locks[name] == nil {
			d.locks[name] = sched.NewLimit(1)
		}
		limits = append(limits, d.locks[name])
	}
	return limits
}

// lockOf returns the name of the lock that a step takes, or "".
func lockOf(index *declared.Index, step *plan.Step) string {
	if step.Node != 0 {
		return index.Program().Node(step.Node).Lifecycle.Lock
	}
	return index.Lifecycle(step.Address).Lock
}

// operate runs one operation. An error, a deferral too, holds back those that wait for it.
func (d *dispatcher) operate(vertex int, op operation) error {
	step := d.steps[op.step]
	drained := false
	attempt := func() error {
		err := d.attempt(op)
		// The drain begins before the failure is announced, so nothing starts after that.
		if err != nil && !report.IsDeferral(err) && !d.keepGoing {
			drained = d.run.Scheduler.Drain()
		}
		return err
	}
	var elapsed time.Duration
	var err error
	if op.decision == "" {
		err = d.run.Log.Explain(attempt()).Err()
	} else {
		e := event.Event{
			Address: step.Address, Deposed: step.Deposed, TriggeredBy: plan.TriggeredBy(step),
			Decision: op.decision, Replacing: step.Decision == plan.Replace, Step: op.step, Operations: d.announced[op.step],
		}
		if d.forecast.Start(vertex, time.Now()) {
			d.journal.press(step)
		}
		elapsed, err = d.run.TrackWithLeft(e, d.left, func() error {
			err := attempt()
			d.forecast.End(vertex, err == nil, time.Now())
			return err
		})
	}
	if drained {
		d.run.Events.Send(event.Event{Kind: event.Draining, Text: "a step failed"})
	}
	switch {
	case err == nil && op.decision != "":
		d.progress.pay(op.step)
	case err == nil || errors.Is(err, errDrained):
	case report.IsDeferral(err):
		reason := report.DeferralReason(plan.SlotOf(step), err)
		d.progress.deferStep(op.step, reason)
		d.run.Log.Warn(&diag.Diagnostic{Code: report.CodeDeferred, Address: plan.SlotOf(step).String(), Summary: reason})
	default:
		d.progress.fail(op.step, elapsed, err)
	}
	return err
}

// left returns the time left for an event, or zero.
func (d *dispatcher) left() time.Duration {
	if d.run.Events == nil || d.run.Scheduler.Draining() {
		return 0
	}
	return d.forecast.Left(time.Now())
}

func (d *dispatcher) attempt(op operation) error {
	err := sched.Recover(func() error { return op.do(op.step) })
	if report.IsDeferral(err) && plan.Acts(d.steps[op.step]) && d.progress.hasValue(op.step) {
		// The step has taken effect, so the next plan would not simply take it up again.
		return report.AsFailure(err)
	}
	return err
}
