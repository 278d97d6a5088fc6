package planning

import (
	"maps"
	"slices"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/footprint"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provision"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/trigger"
	"github.com/engine/engine/runtime/internal/walk"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A tracer turns the walk's graph into the one from which a footprint is found. The plan's
// own graph would not do: it lacks the checks that passed, the disabled instances, the
// outputs, and the reasons for each delete. The walk's vertices keep their indexes.
type tracer struct {
	run     *run.Run
	found   findings
	outline *walk.Outline
	links   *linker
	graph   footprint.Graph
	// stepless finds the vertex of each resource or action that is disabled or left out.
	stepless map[stateref.Address]int32
	// governors lists the expansions and gates, under what they govern.
	governors map[stateref.Address][]int32
	parts     map[analysis.Part]int32
}

func newTracer(r *run.Run, f findings, outline *walk.Outline, links *linker) *tracer {
	return &tracer{
		run: r, found: f, outline: outline, links: links, graph: make(footprint.Graph, len(outline.Vertices)),
		stepless: map[stateref.Address]int32{}, governors: map[stateref.Address][]int32{}, parts: map[analysis.Part]int32{},
	}
}

func (t *tracer) trace(file *plan.File, newReaders []reader) footprint.Graph {
	for _, v := range t.outline.Vertices {
		vertex := t.walked(v) // which may grow t.graph
		t.graph[v.Index()] = vertex
	}
	for _, planned := range t.found.walked.Planned {
		// The actions that follow a change rest on what they read, as the change itself does.
		if planned.SequelVertex != nil {
			t.graph[planned.SequelVertex.Index()].Changed = true
		}
	}
	t.addOrphans()
	outputs := t.addOutputs(file.Outputs)
	// To store a reader is a change, which rests on the reader being as the plan found it: an
	// output with its value, or a disabled node or empty collection without an object.
	for _, reader := range newReaders {
		var subject footprint.Vertex
		if reader.vertex == nil {
			subject.Needs = []int32{outputs[reader.output]}
		} else {
			subject.Needs = []int32{int32(reader.vertex.Index())}
			subject.Watches = t.outline.Subject(reader.vertex).Governs
		}
		t.add(footprint.Vertex{Changed: true, Needs: []int32{t.add(subject)}})
	}
	return t.graph
}

func (t *tracer) add(vertex footprint.Vertex) int32 {
	t.graph = append(t.graph, vertex)
	return int32(len(t.graph) - 1)
}

func (t *tracer) walked(v *walk.Vertex) footprint.Vertex {
	s := t.outline.Subject(v)
	vertex := footprint.Vertex{Needs: indexes(v.Needs()), Watches: t.links.collections(t.run.Program, s)}
	if s.Computes {
		vertex.Role = footprint.Reader
	}
	for _, selector := range s.Governs {
		t.governors[selector] = append(t.governors[selector], int32(v.Index()))
	}
	if isStored(s.Address.Kind) {
		vertex.Address = s.Address
		if !s.Empty {
			vertex.Role = footprint.Object
		}
	}
	switch planned := v.Planned(); {
	case hasEdges(planned):
		vertex.Read = true
		vertex.Changed = t.changes(planned)
		vertex.Uses = plan.WorkOf(planned.Step).Dependencies
		vertex.Needs = append(vertex.Needs, t.otherProviders(planned.Step)...)
	case !vertex.Address.IsZero():
		t.stepless[s.Address] = int32(v.Index())
	case s.Node != 0 && s.Omission != walk.Included:
		vertex.Needs = append(vertex.Needs, t.part(analysis.Part{Kind: analysis.NodePart, ID: int32(s.Node)}))
	case s.Node != 0:
		// These name a collection where the needs list its members.
		vertex.Uses = t.links.dependencies(v)
	}
	return vertex
}

// changes reports whether the step does more to state than to record drift or an upgrade.
func (t *tracer) changes(planned *walk.Planned) bool {
	step, work := planned.Step, plan.WorkOf(planned.Step)
	old := t.found.moved.Snapshot.Object(step.Address, "")
	if plan.Acts(step) || old == nil || planned.SequelVertex != nil {
		return true
	}
	if plan.Invokes(t.found.options) {
		return false
	}
	now := *old
	if found := work.Record; found != nil {
		now.Binding = found.Binding
		now.Dependencies = found.Dependencies
		now.Sensitive = found.Sensitive
		now.Masked = found.Masked
		work.Flags.SetOn(&now)
	}
	if work.Evaluates && step.Address.Kind == stateref.Resource {
		var errs [2]error
		now.Triggers, errs[0] = trigger.Seen(t.found.walked.View, planned.Instance, work.Seen)
		now.Sightings = work.Sightings
		now.OnDestroy, errs[1] = provision.Storable(t.run, t.found.walked.View, planned.Instance)
		if errs != [2]error{} {
			return true // apply will tell what they come to
		}
	}
	return !object.Same(old, &now)
}

// addOrphans gives each orphan edges to the enabled flag or for_each that ended it.
func (t *tracer) addOrphans() {
	vertexOf := map[stateref.Address]int32{}
	for slot, o := range t.found.orphans.Orphans {
		if slot.Address.Kind == stateref.Data || o.Step.Decision == plan.Deferred {
			continue
		}
		v, exists := vertexOf[slot.Address]
		if !exists {
			v = t.vertexAt(slot.Address)
			vertexOf[slot.Address] = v
		}
		providers := t.otherProviders(o.Step)
		vertex := &t.graph[v]
		vertex.Changed = true
		vertex.Read = true
		vertex.Leaves = vertex.Leaves || slot.Deposed == ""
		vertex.Needs = append(vertex.Needs, providers...)
	}
	if len(vertexOf) == 0 {
		return
	}
	addresses := slices.Collect(maps.Keys(vertexOf))
	index := addrindex.New(addresses)
	for selector, governors := range t.governors {
		for _, i := range index.Select(selector) {
			vertex := &t.graph[vertexOf[addresses[i]]]
			vertex.Needs = append(vertex.Needs, governors...)
		}
	}
}

func (t *tracer) vertexAt(addr stateref.Address) int32 {
	if planned := t.found.walked.ByAddress[addr]; planned != nil {
		return int32(planned.Vertex.Index())
	}
	if v, exists := t.stepless[addr]; exists {
		return v
	}
	return t.add(footprint.Vertex{Role: footprint.Object, Address: addr})
}

// otherProviders returns vertices for the configs that step uses and that the walk did not
// wait for: those of its delete and of its provisioners.
func (t *tracer) otherProviders(step *plan.Step) (needs []int32) {
	var ids []ir.ProviderID
	if step.Node != 0 && plan.Acts(step) {
		for _, p := range t.run.Program.Node(step.Node).Provisioners {
			ids = append(ids, p.Provider)
		}
	}
	old := t.found.moved.Snapshot.Object(step.Address, step.Deposed)
	if old != nil && (step.Decision == plan.Destroy || step.Decision == plan.Replace) {
		ids = append(ids, t.providerOf(step.Address, old.Binding))
		for _, p := range old.OnDestroy {
			ids = append(ids, t.providerOf(step.Address, p.Binding))
		}
	}
	for _, id := range ids {
		if id != 0 {
			needs = append(needs, t.part(analysis.Part{Kind: analysis.ProviderPart, ID: int32(id)}))
		}
	}
	return needs
}

// providerOf returns zero if the program does not declare the provider, whose config then reads nothing.
func (t *tracer) providerOf(addr stateref.Address, b state.Binding) ir.ProviderID {
	if p := t.run.Providers.Bound(b); p != nil {
		return p.ID
	}
	if id := t.run.Index.Sibling(addr); id != 0 {
		return t.run.Program.Node(id).Provider
	}
	return 0
}

// addOutputs returns the vertex of each output of the program.
func (t *tracer) addOutputs(changes []plan.OutputChange) (vertices []int32) {
	changed := map[string]bool{}
	for _, c := range changes {
		changed[c.Name] = c.Decision != plan.NoOp && c.Decision != plan.Deferred
	}
	for i, out := range t.run.Program.Outputs {
		vertex := footprint.Vertex{Role: footprint.Reader, Output: out.Name, Changed: changed[out.Name]}
		if t.outline.OutputReads != nil && t.found.walked.Outputs[i] == walk.Included {
			vertex.Needs = indexes(t.outline.OutputReads[i])
			vertex.Uses = t.links.among(t.outline.OutputReads[i])
		} else {
			t.outline.Needs.Reads.Frontier(out.Value, func(x ir.ExprID) {
				vertex.Needs = append(vertex.Needs, t.part(t.outline.Needs.PartOf(x)))
			})
		}
		vertices = append(vertices, t.add(vertex))
	}
	return vertices
}

// part returns a vertex for a part of the program as it is written, for where the walk did
// not go. A node then stands for all its instances.
func (t *tracer) part(part analysis.Part) int32 {
	if v, exists := t.parts[part]; exists {
		return v
	}
	v := t.add(footprint.Vertex{})
	t.parts[part] = v
	if part.Kind == analysis.NodePart {
		if n := t.run.Program.Node(ir.NodeID(part.ID)); isStored(n.Kind) {
			t.graph[v].Uses = []stateref.Address{t.run.Program.Address(n, nil)}
			return v
		}
	}
	var needs []int32
	t.outline.Needs.Of(part, func(need analysis.Part) { needs = append(needs, t.part(need)) })
	t.graph[v].Needs = needs
	return v
}
