package runtime

import (
	"errors"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/order"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// errDrained ends an operation that was about to start when the run began to drain.
var errDrained = errors.New("not started")

// execute runs every operation in order, and then stores the outputs.
func (a *applier) execute(ops *order.Order) error {
	tasks, work := make([]sched.Task, len(ops.After)), make([]sched.Func, len(ops.After))
	total := 0
	schedule := func(vertex int32, i int, e Event, f func(int) error) {
		if e.Decision != "" {
			a.outcomes[i].ops.Add(1)
			total++
		}
		tasks[vertex].Hold(a.limits(a.plan.Steps[i])...)
		work[vertex] = func() error { return a.operate(i, e, f) }
	}
	for i, step := range a.plan.Steps {
		e := Event{Address: step.Address, Deposed: step.Deposed, Decision: step.Decision, Replacing: step.Decision == Replace}
		switch step.Decision {
		case Create, Replace:
			e.Decision = Create
			schedule(int32(i), i, e, a.applyWrite)
		case Update:
			schedule(int32(i), i, e, a.applyWrite)
		case Read:
			schedule(int32(i), i, e, a.applyRead)
		case Rerun:
			schedule(int32(i), i, e, a.applyAction)
		case NoOp, Skip, Eval:
			if step.work.Unsettled {
				schedule(int32(i), i, Event{}, a.settle)
			}
		}
		if vertex, ok := ops.Rehearsals[i]; ok {
			schedule(vertex, i, Event{}, a.rehearse)
		}
		if vertex, ok := ops.Deletes[i]; ok {
			if e.Decision = Destroy; step.Decision == Forget || step.Retain {
				e.Decision = Forget
			}
			schedule(vertex, i, e, a.applyDelete)
		}
	}
	a.events.send(Event{Kind: EventBegin, Total: total})
	for v, after := range ops.After {
		waits := make([]*sched.Task, len(after))
		for i, need := range after {
			waits[i] = &tasks[need]
		}
		a.sched.Add(&tasks[v], work[v], waits...)
	}
	a.sched.Run()
	// A check that never ran has not passed.
	for i, step := range a.plan.Steps {
		if !acts(step) && work[i] != nil && tasks[i].Status() == sched.Unfinished && len(a.failures) == 0 {
			a.outcomes[i].ops.Add(1)
		}
	}
	return a.storeOutputs()
}

func (a *applier) limits(step *Step) []*sched.Limit {
	limits := a.pool.byBinding[[2]string{step.Binding.Library, step.Binding.Alias}].limits()
	if name := a.lockOf(step); name != "" {
		if a.locks[name] == nil {
			a.locks[name] = sched.NewLimit(1)
		}
		limits = append(limits, a.locks[name])
	}
	return limits
}

func (a *applier) lockOf(step *Step) string {
	id := step.Node
	if id == 0 {
		id = a.declared.sibling(step.Address)
	}
	if id == 0 {
		return ""
	}
	return a.program.Node(id).Lifecycle.Lock
}

// operate runs one operation of step i. One without a decision sends no events.
func (a *applier) operate(i int, e Event, f func(int) error) (err error) {
	step, o := a.plan.Steps[i], &a.outcomes[i]
	var elapsed time.Duration
	var drained bool
	guarded := func() error {
		// The drain begins before the failure is announced, so nothing starts after that.
		err := sched.Recover(func() error { return f(i) })
		if err != nil && !a.KeepGoing {
			drained = a.sched.Drain()
		}
		return err
	}
	if e.Decision == "" {
		if err = guarded(); err != nil {
			err = a.explain(err)
		}
	} else if elapsed, err = a.track(e, guarded); err == nil {
		o.ops.Add(-1)
	}
	if drained {
		a.events.send(Event{Kind: EventDraining, Text: "a step failed"})
	}
	if err == nil || errors.Is(err, errDrained) {
		return err
	}
	o.failed.Store(true)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failures = append(a.failures, Failure{Address: step.Address, Decision: step.Decision, Elapsed: elapsed, Err: err})
	return err
}

// site returns the instance that step i works on.
func (a *applier) site(i int) (*site, error) {
	step := a.plan.Steps[i]
	frame, ok := a.final.frame(a.program.RepeatOf(a.program.Node(step.Node)), step.work.Keys)
	if !ok {
		return nil, &diag.Diagnostic{
			Code: "plan-mismatch", Address: step.Address.String(), Pos: a.program.Node(step.Node).Pos,
			Summary: "its for_each no longer has the key that was planned", Hint: "Make a new plan.",
		}
	}
	return a.declaredSite(step.Node, frame)
}

// arguments returns the site of step i with its final arguments and provider, once
// its preconditions hold.
func (a *applier) arguments(i int) (s *site, c *conn, config cty.Value, err error) {
	if s, err = a.site(i); err != nil {
		return nil, nil, config, err
	}
	if _, err = a.final.check(s, s.node.Pre); err != nil {
		return nil, nil, config, err
	}
	if config, err = a.final.config(s); err != nil {
		return nil, nil, config, err
	}
	if c, err = a.final.conn(s.provider); err == nil && (c == nil || !quick.Known(config)) {
		err = s.errorf("plan-mismatch", "its arguments, or its provider's, are still not known")
	}
	return s, c, config, err
}

// finalValue is the world as the steps so far have left it.
func (a *applier) finalValue(w *world, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
	return a.valueIn(w, id, frame, func(i int) cty.Value { return a.outcomes[i].value })
}

// reviewedValue is the world as the plan showed it.
func (a *applier) reviewedValue(w *world, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
	return a.valueIn(w, id, frame, func(i int) cty.Value { return a.plan.Steps[i].After })
}

func (a *applier) valueIn(w *world, id ir.NodeID, frame *ir.Frame, of func(step int) cty.Value) (cty.Value, error) {
	n := a.program.Node(id)
	if n.Kind == ir.Check {
		return cty.NullVal(cty.DynamicPseudoType), nil
	}
	i, planned := a.byAddress[a.program.Address(n, frame)]
	if planned && of(i).Type() != cty.NilType {
		return of(i), nil
	}
	s, err := a.declaredSite(id, frame)
	if err != nil {
		return cty.NilVal, err
	}
	if planned && n.Kind == stateref.Ephemeral {
		return w.pulled.get(instanceKey{id, frame}, func() (cty.Value, error) { return w.fetch(s) })
	}
	return w.absent(s)
}

// settle finishes a step without a change: it checks the conditions that were
// unknown, and stores what its triggers and destroy provisioners now say.
func (a *applier) settle(i int) error {
	s, err := a.site(i)
	if err != nil {
		return err
	}
	if _, err := a.final.check(s, slices.Concat(s.node.Pre, s.node.Post)); err != nil || s.node.Kind != stateref.Resource {
		return err
	}
	old := a.snap.Object(s.Address, "")
	object := *old
	if object.Triggers, err = a.final.triggersSeen(s, a.plan.Steps[i]); err != nil {
		return err
	}
	if object.OnDestroy, err = a.final.storableOnDestroy(s); err != nil || sameObject(old, &object) {
		return err
	}
	return a.conclude(a.plan.Steps[i], state.Record{Puts: []state.Put{{Address: s.Address, Object: &object}}})
}

func (a *applier) applyRead(i int) error {
	s, c, config, err := a.arguments(i)
	if err != nil {
		return err
	}
	value, err := a.final.read(s, c, config)
	if err != nil {
		return a.tolerate(s, err)
	}
	object, err := s.encode(state.Object{Applied: applied(s, c, config)}, value, libraries.Object{})
	if err == nil {
		err = a.conclude(a.plan.Steps[i], state.Record{Puts: []state.Put{{Address: s.Address, Object: object}}})
	}
	if err != nil {
		return err
	}
	a.outcomes[i].value = value
	_, err = a.final.check(s, s.node.Post)
	return err
}

// storeOutputs stores the outputs that can be computed from the steps that finished.
func (a *applier) storeOutputs() error {
	declared := map[string]*ir.Output{}
	for _, out := range a.program.Outputs {
		declared[out.Name] = out
	}
	complete := len(a.failures) == 0 && !a.sched.Draining()
	var changes []OutputChange
	var errs diag.List
	for _, c := range a.plan.Outputs {
		if c.Decision == Create || c.Decision == Update {
			v, err := a.final.output(declared[c.Name])
			if err != nil {
				errs = append(errs, diag.From(err)...)
				continue
			}
			c.After.Value = v
		}
		if complete || c.Decision != Destroy {
			changes = append(changes, c)
		}
	}
	if outputs := a.storedOutputs(changes); outputs != nil && a.begun() == nil {
		_ = a.write(state.Record{Outputs: outputs}) // a failure is kept in a.lost
	}
	if !complete {
		return nil
	}
	return errs.Err()
}
