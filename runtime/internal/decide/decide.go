// Package decide chooses the step for each instance that the walk reaches: whether a
// resource is created, updated, replaced or left as it is, when a data source is read,
// and whether an action runs. resource.go has the rules for replacement.
package decide

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/adoption"
	"github.com/engine/engine/runtime/internal/ahead"
	"github.com/engine/engine/runtime/internal/event"
	"github.com/engine/engine/runtime/internal/memo"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/refactor"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/runtime/internal/sketches"
	"github.com/engine/engine/runtime/internal/trigger"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/runtime/internal/walk"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A Request is what the decisions of one plan rest on.
type Request struct {
	// PlanID names the changes that the plan will make.
	PlanID  string
	Options plan.Options
	Moved   *refactor.Moved
	Prior   *view.Prior
	Ahead   *ahead.Reader
}

// A Decider is a [walk.Decider]. It is safe for concurrent use.
type Decider struct {
	run     *run.Run
	request Request
	// fleeting finds the expressions whose value may be another during apply, when each
	// ephemeral is opened again.
	fleeting analysis.Reach
	// upstream finds those that read another stack, and pending those that read an output
	// whose object that stack has yet to make.
	upstream, pending analysis.Reach
	// interrupted holds the addresses with an open intent, which state cannot vouch for.
	interrupted map[stateref.Address]bool
	imports     *adoption.Requests
	checked     checkLog
	// offers holds an *offer under the address of each on-demand action that has been visited.
	offers sync.Map
	// watched holds the instances that each node trigger names.
	watched memo.Map[walk.Reading, *trigger.Group]
	// replace holds the selectors of the option.
	replace *selector.Set
}

// New returns the Decider for one plan.
func New(r *run.Run, request Request) *Decider {
	d := &Decider{run: r, request: request, interrupted: map[stateref.Address]bool{}, imports: adoption.NewRequests(r)}
	d.replace = selector.NewSet(request.Options.Replace)
	d.fleeting = analysis.NewReach(r.Program, func(e *ir.Expr) bool {
		return e.Op == ir.OpRef && r.Program.Node(ir.NodeID(e.Ref)).Kind == stateref.Ephemeral
	})
	if len(r.Program.Upstreams) > 0 {
		d.upstream = analysis.NewReach(r.Program, func(e *ir.Expr) bool { return e.Op == ir.OpUpstream })
		d.pending = analysis.ReadsPending(r.Program)
	}
	for _, intent := range request.Moved.Snapshot.Intents {
		d.interrupted[intent.Address] = true
	}
	return d
}

// A decision is the work on one instance. It belongs to one goroutine.
type decision struct {
	decider *Decider
	visit   *walk.Visit
	view    *view.View
	in      *object.Instance
	// old is what state holds at the instance's address, or nil.
	old     *state.Object
	step    *plan.Step
	outcome walk.Outcome

	// These are set once the instance is known to have an object.
	client *provider.Client
	config cty.Value
}

// Decide checks the instance's conditions, and between them chooses its step.
func (d *Decider) Decide(visit *walk.Visit) (walk.Outcome, error) {
	in := visit.Instance()
	step := &plan.Step{Address: in.Address(), Decision: plan.Eval, Node: in.ID, MovedFrom: d.request.Moved.From[in.Address()]}
	plan.WorkOf(step).Keys = view.Keys(in.Frame)
	one := &decision{
		decider: d, visit: visit, view: visit.View(), in: in, step: step,
		old:     d.request.Moved.Snapshot.Object(in.Address(), ""),
		outcome: walk.Outcome{Step: step, Value: cty.NullVal(cty.DynamicPseudoType), Pending: visit.Pending()},
	}
	err := one.decide()
	if report.IsDeferral(err) {
		return walk.Outcome{Deferral: report.DeferralReason(in.Slot, err)}, nil
	}
	return one.outcome, err
}

func (d *decision) decide() error {
	node := d.in.Node
	if d.held() {
		return d.hold()
	}
	if err := d.view.Check(d.in, node.Pre); err != nil {
		return err
	}
	if node.Kind != ir.Check {
		_, err := d.decider.run.Track(event.Event{Address: d.in.Address()}, d.decideObject)
		if err != nil || d.outcome.Deferral != "" {
			return err
		}
	}
	d.visit.Publish(d.outcome.Value)
	if err := d.view.Check(d.in, node.Post); err != nil {
		return err
	}
	d.step.Checks = d.pendingChecks()
	if node.Kind == ir.Check {
		d.decider.checked.add(d.checkResult())
	}
	if len(d.step.Checks) > 0 {
		plan.WorkOf(d.step).Evaluates = true
	} else if node.Kind == ir.Check {
		d.outcome.Step = nil
	}
	return nil
}

func (d *decision) decideObject() (err error) {
	d.config, err = d.view.Config(d.in)
	if err != nil {
		return err
	}
	d.client, err = d.view.Client(d.in.Provider)
	if err != nil {
		return err
	}
	d.step.Binding = d.in.Binding()
	d.step.SchemaVersion = d.in.Schema.Version
	if !quick.Known(d.config) {
		d.step.Waits = d.waitsByArgument()
	}
	if err := d.checkInvokable(); err != nil {
		return err
	}
	if d.in.Node.Lifecycle.OnDemand {
		return d.onDemand()
	}
	if d.in.Node.Kind != stateref.Action && !d.visit.ProviderPending() {
		d.decider.request.Ahead.Using(d.in.Provider, d.client)
	}
	switch d.in.Node.Kind {
	case stateref.Resource:
		err = d.resource()
		if err == nil && d.outcome.Deferral == "" {
			err = d.actionsAround()
		}
	case stateref.Data:
		err = d.data()
	case stateref.Action:
		err = d.action()
	default:
		return d.ephemeral()
	}
	if err == nil && d.step.Waits != nil && plan.Acts(d.step) {
		args := sketches.Arguments{Node: d.in.Node, Frame: d.in.Frame, Block: d.in.Schema.Block, Config: d.config}
		d.step.Sketches = sketches.OfStep(d.view.Evaluator(), d.decider.run.Program, args, d.step)
	}
	d.outcome.Value = d.step.After
	d.outcome.Pending = d.step.Decision != plan.NoOp && d.step.Decision != plan.Skip
	return err
}

func (d *decision) remote() object.Remote { return d.in.Via(d.client) }

// requested reports whether the options ask for the instance to be replaced.
func (d *decision) requested() bool {
	return d.decider.replace.Contains(d.in.Address())
}

// because gives the step its cause.
func (d *decision) because(cause plan.Cause, reason string) {
	d.step.Cause = cause
	d.step.Reason = reason
}

// keep decides that nothing changes, and that the object stays stored as it is.
func (d *decision) keep(value cty.Value) {
	d.step.Decision = plan.NoOp
	d.step.Before = value
	d.step.After = value
	d.outcome.Object = d.old
}

// trusted returns the stored value, if the options let the plan take it without a call.
func (d *decision) trusted(configDigest string) (cty.Value, bool) {
	old := d.old
	if d.decider.request.Options.Refresh != plan.RefreshChanged || d.visit.Touched() || d.decider.interrupted[d.in.Address()] ||
		old == nil || old.Tainted || old.Arrived || old.Applied != configDigest || d.in.Rebinds(old) {
		return cty.NilVal, false
	}
	return d.in.Decode(old)
}

func (d *decision) waitsByArgument() map[string][]stateref.Address {
	config := quick.Unmarked(d.config)
	waits := map[string][]stateref.Address{}
	for _, arg := range d.in.Node.Args {
		if !config.Type().HasAttribute(arg.Name) || config.GetAttr(arg.Name).IsWhollyKnown() {
			continue
		}
		if list := d.visit.WaitsOf(arg.Value); list != nil {
			waits[arg.Name] = list
		} else if d.decider.upstream != nil && d.decider.upstream.Has(arg.Value) {
			// It waits for no step of this plan, only for another stack.
			waits[arg.Name] = []stateref.Address{}
		}
	}
	return waits
}
