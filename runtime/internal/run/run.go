// Package run holds the services that the stages of one Executor call share. It holds
// nothing that a stage finds out: those are the stages' results.
package run

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/declared"
	"github.com/engine/engine/runtime/internal/event"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/runtime/internal/remotestate"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

// Settings say how to run a program.
type Settings struct {
	Program     *ir.Program
	Libraries   libraries.Resolver
	Parallelism int
	// Paced gives each provider a bound of its own, which follows its latency.
	Paced bool
	// Bound may be nil.
	Bound *sched.Bound
	Funcs funcs.Options
	// Events receives the progress of Phase. Without either, there is none.
	Events chan<- event.Event
	Phase  event.Phase
	// Inputs gives the ephemeral inputs again.
	Inputs map[string]cty.Value
	// ReadUpstream may be nil.
	ReadUpstream func(context.Context, *ir.Upstream) (*state.Snapshot, error)
	// MissingInputsAreUnknown lets a required input go without a value.
	MissingInputsAreUnknown bool
	// FinishCalls lets running provider calls outlast the context, until Stop is closed.
	FinishCalls bool
	Stop        <-chan struct{}
}

// A Run is complete from the start, and its fields never change. Each is safe for
// concurrent use.
type Run struct {
	// Context ends when provider calls should.
	Context   context.Context
	Program   *ir.Program
	Index     *declared.Index
	Levels    *analysis.Levels
	Files     *funcs.Files
	Providers *provider.Pool
	Instances *object.Finder
	Leases    *object.Leases
	Inputs    *view.Inputs
	Views     *view.Maker
	Scheduler *sched.Scheduler
	Events    *event.Queue
	Log       *report.Log

	// caller is the context of the Executor's call, and stop is nil unless calls outlast it.
	caller       context.Context
	stop         <-chan struct{}
	stopWatching func()
}

// Start begins a run, which the caller must end. The end of ctx drains it.
func Start(ctx context.Context, s Settings) *Run {
	if s.Funcs.Files == nil {
		s.Funcs.Files = funcs.NewFiles(nil)
	}
	if s.Funcs.PlanTime.IsZero() {
		s.Funcs.PlanTime = time.Now()
	}
	calls, cutShort := ctx, context.CancelFunc(func() {})
	if s.FinishCalls {
		calls, cutShort = context.WithCancel(context.WithoutCancel(ctx))
	}
	r := &Run{
		Context: calls, Program: s.Program, Index: declared.New(s.Program), Levels: analysis.NewLevels(s.Program),
		Files: s.Funcs.Files, Leases: &object.Leases{}, Scheduler: sched.NewWithin(s.Parallelism, s.Bound),
		Events: event.NewQueue(s.Events, s.Phase), Log: &report.Log{}, caller: ctx,
	}
	if s.FinishCalls {
		r.stop = s.Stop
	}
	var paced *sched.Scheduler
	if s.Paced {
		paced = r.Scheduler
	}
	r.Providers = provider.NewPool(calls, s.Libraries, r.Index, r.Log, r.Events, paced)
	r.Instances = object.NewFinder(r.Index, r.Providers, remotestate.NewReader(s.ReadUpstream), r.Log)
	r.Inputs = &view.Inputs{Again: s.Inputs, MissingAreUnknown: s.MissingInputsAreUnknown, Secrets: r.Log.Secrets()}
	r.Views = &view.Maker{
		Index: r.Index, Levels: r.Levels, Funcs: funcs.New(s.Funcs), Inputs: r.Inputs,
		Providers: r.Providers, Instances: r.Instances, Leases: r.Leases, Log: r.Log,
	}
	noteSecrets(s.Program, r.Log.Secrets())
	r.stopWatching = r.watch(ctx, s, cutShort)
	return r
}

func noteSecrets(p *ir.Program, secrets *redact.Secrets) {
	for _, in := range p.Inputs {
		if !in.Value.IsZero() {
			secrets.Note(in.Marked(in.Value.Value))
		}
	}
	for _, u := range p.Upstreams {
		secrets.Note(u.Value(nil))
	}
	for _, text := range p.Masked {
		secrets.Note(cty.StringVal(text).Mark(typecheck.Masked))
	}
}

// watch drains the run when ctx ends, and stops its calls when it is told to.
func (r *Run) watch(ctx context.Context, s Settings, cutShort context.CancelFunc) (stop func()) {
	forget := context.AfterFunc(ctx, func() { r.Drain("interrupted") })
	if r.Interruption() != nil {
		r.Drain("interrupted") // at once, so that no step starts
	}
	var watching sync.WaitGroup
	if s.FinishCalls {
		watching.Go(func() {
			select {
			case <-s.Stop:
				r.Drain("stopped")
				cutShort()
				r.Providers.Stop()
			case <-r.Context.Done():
			}
		})
	}
	return func() {
		cutShort()
		watching.Wait()
		forget()
	}
}

// Interruption returns nil unless the caller's context has ended or the run has been told
// to stop. It says so no later than the drain that follows from either.
func (r *Run) Interruption() error {
	if err := r.caller.Err(); err != nil {
		return report.Interrupted(err)
	}
	select {
	case <-r.stop:
		return report.Interrupted(context.Canceled)
	default:
		return nil
	}
}

// Drain starts no more steps.
func (r *Run) Drain(why string) {
	if r.Scheduler.Drain() {
		r.Events.Send(event.Event{Kind: event.Draining, Text: why})
	}
}

// Release closes the ephemerals and ends the providers. It may be called more than once.
func (r *Run) Release() {
	r.Leases.Close()
	r.Providers.Close()
}

// End releases the run, and waits until its events have been read.
func (r *Run) End() {
	r.stopWatching()
	r.Release()
	r.Events.Close()
}

// Finish releases the run, which may add warnings, and returns them all.
func (r *Run) Finish() diag.List {
	r.Release()
	return r.Log.Warnings()
}

// Fail is [Run.Finish] for a run that ends in err, which may be nil. It adds the
// warnings to the diagnostics in err, since they often explain the failure.
func (r *Run) Fail(err error) error {
	warnings := r.Finish()
	if err == nil || len(warnings) == 0 || r.Context.Err() != nil {
		return err
	}
	return append(warnings, diag.From(err)...)
}

// Outcome returns the error of a run that changes nothing. An interrupt hides the
// errors that it caused.
func (r *Run) Outcome(errs diag.List) error {
	return cmp.Or(r.Interruption(), errs.Err())
}

// Parallel calls f for 0 to n-1 on the scheduler, and returns all their errors.
func (r *Run) Parallel(n int, f func(i int) error) error {
	tasks := make([]sched.Task, n)
	for i := range tasks {
		r.Scheduler.Add(&tasks[i], func() error { return f(i) })
	}
	r.Scheduler.Run()
	var errs diag.List
	for i := range tasks {
		errs = append(errs, r.Log.Explain(tasks[i].Err())...)
	}
	return r.Outcome(errs)
}

// Track runs f between the events that announce it and report how it went.
func (r *Run) Track(e event.Event, f func() error) (time.Duration, error) {
	return r.TrackWithLeft(e, func() time.Duration { return 0 }, f)
}

// TrackWithLeft is [Run.Track] with events that say how much time is left.
func (r *Run) TrackWithLeft(e event.Event, left func() time.Duration, f func() error) (time.Duration, error) {
	e.Kind = event.Start
	e.Left = left()
	r.Events.Send(e)
	began := time.Now()
	err := sched.Recover(f)
	e.Kind = event.Done
	e.Elapsed = time.Since(began)
	e.Left = left()
	if err != nil {
		problems := r.Log.Explain(err)
		if problems[0].Code == report.CodePanic {
			problems[0].Address = e.Address.String()
		}
		e.Kind = event.Failed
		e.Text = problems[0].Summary
		err = problems
	}
	if report.IsDeferral(err) {
		e.Kind = event.Deferred
	}
	r.Events.Send(e)
	return e.Elapsed, err
}
