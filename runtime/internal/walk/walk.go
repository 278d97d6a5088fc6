// Package walk visits the instances of a program in dependency order, and on demand.
//
// The instances cannot be listed beforehand, since a for_each may read what another
// instance is planned to be. So a vertex is made when something first needs it. It
// then finds its own needs, and runs once those are done. Take
//
//	vpc  = aws.resource.vpc("main")
//	nets = aws.resource.subnet("net", for_each=zones.names, vpc_id=vpc.id)
//	lb   = aws.resource.lb("web", subnets=[n.id for n in nets.values()])
//
// with the load balancer as the only target:
//
//  1. The root scope needs the one instance that the target selects, lb.
//  2. lb reads the whole collection nets, so it needs one join for that expression.
//  3. The join needs the expansion of nets, which needs zones. Only now are the keys known.
//  4. The join goes on to need an instance for each key, and each of those needs vpc.
//  5. vpc waits for nothing but its provider, so the [Decider] is asked about it, then
//     about the subnets side by side, and last about lb.
//
// Nothing else in the program is ever visited, so a target costs only what it needs. A
// second load balancer would wait for the same join, so N users of M instances cost
// N + M edges. Waiting takes no worker: a vertex hands the scheduler a continuation.
//
// If the zones are not known until apply, the expansion is deferred. That spreads along
// the same edges to all that waits for it, and so does being excluded.
package walk

import (
	"cmp"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/declared"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/stateref"
)

// A Decider says what becomes of each instance that the walk reaches. It is called
// from many goroutines, once for an instance, after all that the instance needs.
type Decider interface {
	Decide(*Visit) (Outcome, error)
}

// A Selection says which part of a program to visit. The zero Selection is all of it.
type Selection struct {
	Targets, Excludes []stateref.Address
	// Nothing visits no instance, as in a destroy.
	Nothing bool
	// Sparing starts a provider only for a call, and not as soon as its config is known.
	Sparing bool
}

// An Omission says whether something is left for another plan, and why.
type Omission uint8

// The omissions. Where several apply, the last one counts.
const (
	Included Omission = iota
	Deferred          // something that it needs is not known until apply
	Excluded          // the selection leaves it out
)

// A Result is what a walk found. Its graph and values are final, but its steps still lack
// what depends on other steps, which package planning adds.
type Result struct {
	// View evaluates the program as the plan will leave it.
	View *view.View
	// Planned holds each instance that has a step, and ByAddress those that are not checks.
	Planned   []*Planned
	ByAddress map[stateref.Address]*Planned
	// Omitted holds the selectors whose objects must be left alone, and Deferrals a step
	// for each deferred node, which says why.
	Omitted   map[stateref.Address]Omission
	Deferrals []*plan.Step
	// Outputs says, for each output of the program, whether all that it reads is planned.
	Outputs []Omission

	graph       *graph
	outputReads [][]*Vertex
}

// Run walks the selected part of the run's program.
func Run(r *run.Run, selection Selection, decider Decider, follower Follower) (*Result, error) {
	w := newWalker(r, selection, decider, follower)
	if !selection.Nothing {
		root := w.graph.vertex(key{kind: scopeVertex, targeted: len(selection.Targets) > 0})
		r.Scheduler.Add(new(sched.Task), func() error {
			follower.Stop()
			return nil
		}, &root.task)
	}
	if err := w.runVertices(); err != nil {
		return nil, err
	}
	outputs, err := w.visitOutputs()
	if err != nil {
		return nil, err
	}
	result := &Result{
		View: w.view, ByAddress: make(map[stateref.Address]*Planned, len(w.graph.all)),
		Omitted: w.omitted.selectors, Deferrals: w.omitted.deferrals, Outputs: outputs, graph: w.graph, outputReads: w.outputReads,
	}
	for _, v := range w.graph.all {
		if v.planned == nil {
			continue
		}
		result.Planned = append(result.Planned, v.planned)
		if addr := v.planned.Step.Address; !addr.IsZero() {
			result.ByAddress[addr] = v.planned
		}
	}
	return result, nil
}

// Vertices returns one more than the highest [Vertex.Index].
func (r *Result) Vertices() int { return len(r.graph.all) }

// SteadyClient returns the client that the walk has configured for p, or nil if it
// configured none or that config rests on a change which is yet to be made.
func (r *Result) SteadyClient(p *provider.Provider) *provider.Client {
	v := r.graph.find(key{kind: providerVertex, id: int32(p.ID)})
	if v == nil || v.omission != nil || v.pending {
		return nil
	}
	client, _ := r.View.Client(p) // an error would have ended the walk
	return client
}

// Call returns the composite that v stands for, if v is all instances of one.
func (r *Result) Call(v *Vertex) (stateref.Address, bool) {
	if v.kind != callVertex {
		return stateref.Address{}, false
	}
	return declared.Call(r.graph.program, ir.ScopeID(v.id), v.frame), true
}

// A walker gives each kind of vertex its work.
type walker struct {
	run       *run.Run
	program   *ir.Program
	selection Selection
	// targets and excludes are those of selection.
	targets, excludes *selector.Set
	decider           Decider
	follower          Follower
	graph             *graph
	view              *view.View
	scopes            scopeIndex
	omitted           *omissions
	waits             waitFinder
	instances         atomic.Int64
	// closed says that the targets have been visited, so any other instance is excluded.
	closed bool
	// outputReads holds the needs of each output.
	outputReads [][]*Vertex
}

func newWalker(r *run.Run, selection Selection, decider Decider, follower Follower) *walker {
	w := &walker{
		run: r, program: r.Program, selection: selection, decider: decider, follower: follower, scopes: indexScopes(r.Program),
		targets: selector.NewSet(selection.Targets), excludes: selector.NewSet(selection.Excludes),
		omitted: &omissions{selectors: map[stateref.Address]Omission{}},
	}
	w.graph = newGraph(r, w.begin)
	w.view = r.Views.New(func(_ *view.View, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
		v := w.graph.find(key{kind: instanceVertex, id: int32(id), frame: frame})
		if v == nil || v.value.Type() == cty.NilType {
			return cty.DynamicVal, nil
		}
		return v.value, nil
	})
	return w
}

func (w *walker) begin(v *Vertex) error {
	switch v.kind {
	case instanceVertex:
		return w.beginInstance(v)
	case exprVertex:
		return w.beginExpr(v)
	case repeatVertex:
		return w.beginRepeat(v)
	case providerVertex:
		return w.beginProvider(v)
	case gateVertex:
		return w.beginGate(v)
	case nodesVertex:
		return w.beginNodes(v)
	case sequelVertex:
		return w.beginSequel(v)
	case scopeVertex:
		return w.beginScope(v)
	default:
		return w.beginCall(v)
	}
}

// runVertices runs until every vertex is over, and returns all their errors.
func (w *walker) runVertices() error {
	w.run.Scheduler.Run()
	var errs diag.List
	stuck := false
	for _, v := range w.graph.all {
		errs = append(errs, w.run.Log.Explain(v.task.Err())...)
		stuck = stuck || v.task.Status() == sched.Unfinished
	}
	if stuck && errs == nil && w.run.Context.Err() == nil {
		return cmp.Or(analysis.CheckCycles(w.program), error(diag.Errorf(diag.Pos{}, "cycle", "the program's nodes wait for each other")))
	}
	return w.run.Outcome(errs)
}

// visitOutputs finds what each output reads. An output draws nothing into a targeted plan.
func (w *walker) visitOutputs() ([]Omission, error) {
	found := make([]Omission, len(w.program.Outputs))
	if w.selection.Nothing || len(found) == 0 {
		return found, nil
	}
	w.closed = len(w.selection.Targets) > 0
	w.outputReads = make([][]*Vertex, len(found))
	for i, out := range w.program.Outputs {
		w.outputReads[i] = w.graph.reading(nil, out.Value, nil)
	}
	if err := w.runVertices(); err != nil {
		return nil, err
	}
	for i, needs := range w.outputReads {
		for _, need := range needs {
			if need.omission != nil {
				found[i] = max(found[i], need.omission.kind)
			}
		}
	}
	return found, nil
}
