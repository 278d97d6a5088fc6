// Package node holds the providers of a script, and the nodes that are declared through them.
//
// In aws.resource.vpc("main"), aws is a [Provider], aws.resource its catalog of one kind, and
// vpc a type. The call returns a [Node]. Start with [NewNodes] and [NewProviders].
package node

import (
	"slices"

	"go.starlark.net/starlark"

	"github.com/engine/engine/lang/internal/script/body"
	"github.com/engine/engine/lang/internal/script/call"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/internal/script/lifecycle"
	"github.com/engine/engine/lang/internal/script/order"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/lang/internal/script/scope"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// Nodes holds the nodes that a script has declared itself, in the order of their IDs.
// The Program also has the checks, and the nodes of Terraform modules.
type Nodes struct {
	h      *host.Host
	scopes *scope.Stack
	claims *scope.Claims
	order  *order.Table
	cache  *body.Cache
	namer  *namer
	all    []*Node
}

// NewNodes returns Nodes that declare in the current scope.
func NewNodes(h *host.Host, scopes *scope.Stack, claims *scope.Claims, table *order.Table) *Nodes {
	return &Nodes{h: h, scopes: scopes, claims: claims, order: table, cache: body.NewCache(), namer: newNamer(h.Program, claims)}
}

// All returns every node. The caller must not change the result.
func (ns *Nodes) All() []*Node { return ns.all }

// Between returns the nodes whose IDs run from first up to end.
func (ns *Nodes) Between(first, end ir.NodeID) []*Node {
	position := func(id ir.NodeID) int {
		i, _ := slices.BinarySearchFunc(ns.all, id, func(n *Node, id ir.NodeID) int { return int(n.id - id) })
		return i
	}
	return ns.all[position(first):position(end)]
}

// Finish names the nodes that have no name, writes all arguments to the Program, and
// reports what each node lacks. It is called when the script has ended.
func (ns *Nodes) Finish() {
	for _, n := range ns.all {
		ns.namer.name(n.id)
		ns.h.Problems.ReportAll(n.Finish())
	}
}

// declareCall serves a call of the type t.
func (ns *Nodes) declareCall(t *nodeType, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	kind := t.catalog.kind
	if err := ns.h.Late.Effect("declare " + problem.Noun(kind)); err != nil {
		return nil, err
	}
	in := ns.scopes.Current()
	if err := in.Allows(kind); err != nil {
		return nil, err
	}
	if kind == stateref.Data && (len(args) == 0 || args[0].Type() == "dict") {
		k, err := call.Unnamed(ns.h, t.Name(), args, kwargs)
		if err != nil {
			return nil, err
		}
		group := &unnamed{}
		return call.Expand(ns.h, k, in.Repeat, func(at call.Instance) (starlark.Value, error) { return ns.declare(t, at, group) })
	}
	k, err := call.Named(ns.h, t.Name(), args, kwargs)
	if err != nil {
		return nil, err
	}
	if kind == stateref.Resource {
		k.Name = t.catalog.provider.prefix + k.Name
	}
	ns.claims.Take(kind, t.name, k, in.ID)
	return call.Expand(ns.h, k, in.Repeat, func(at call.Instance) (starlark.Value, error) { return ns.declare(t, at, nil) })
}

// declare adds one instance. group is nil unless it is a data source without a name.
func (ns *Nodes) declare(t *nodeType, at call.Instance, group *unnamed) (starlark.Value, error) {
	if err := scope.CheckRoom(ns.h.Program); err != nil {
		return nil, err
	}
	p := t.catalog.provider
	kind := t.catalog.kind
	n := &Node{h: ns.h, order: ns.order, namer: ns.namer, provider: p, schema: t.schema, ir: &ir.Node{
		Kind: kind, Type: t.name, Name: at.Name, Key: at.Key, Repeat: at.Repeat, Alike: at.Alike,
		Scope: ns.scopes.Current().ID, Provider: p.register(), Pos: at.Origin.Pos, Stack: at.Origin.Callers(),
	}}
	n.id = ns.h.Program.AddNode(n.ir)
	hint := func(name string) string { return lifecycle.KeyHint(name, kind) }
	n.body = body.New(ns.h, ns.cache, t.schema.Block, body.Owner{Value: n, Label: n.label, Hint: hint, Reserved: call.Reserved})
	ns.all = append(ns.all, n)
	if group != nil {
		ns.namer.add(group, n)
	}
	n.body.SetAll(at.Args)

	life := lifecycle.Read(ns.h, ns.order, at.Lifecycle, lifecycle.Subject{Kind: kind, Schema: t.schema.Block, Label: n.label})
	n.ir.Lifecycle = life.Lifecycle
	n.ir.Tolerant = life.Warn
	n.ir.DependsOn = ns.order.Declared(at.DependsOn)
	if life.ReadEarly {
		n.readEarly()
	}
	n.optional = life.Condition != nil && !life.Disabled
	n.absent = life.Disabled || at.Vacant
	n.shorthands = life.Shorthands
	if !n.absent {
		t.nodes = append(t.nodes, n)
	}
	if life.Disabled {
		return starlark.None, nil
	}
	if life.Setup != nil && !n.absent {
		return n, n.setUp(life.Setup, at.Each)
	}
	return n, nil
}
