package hclexport

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// A group is the nodes that share one HCL block: the instances of a name whose
// keys were known while compiling, or else one node.
type group struct {
	nodes []ir.NodeID
	// from is the address in our state, and to that of the block.
	from, to stateref.Address
	// keyed says that the block has a count or for_each over the nodes' keys.
	keyed bool
}

// layOut gives each node a block. Instances share one, and so keep their
// addresses, wherever HCL allows; the rest get a block and a name each.
func (e *exporter) layOut() {
	byName := map[stateref.Address]*group{}
	var groups []*group
	for i, n := range e.p.Nodes {
		address := e.p.Address(n, nil).WithKey(stateref.Key{})
		g := byName[address]
		if g == nil || n.Kind == ir.Check {
			g = &group{from: address, keyed: !n.Key.IsZero()}
			byName[address], groups = g, append(groups, g)
		}
		g.nodes = append(g.nodes, ir.NodeID(i+1))
	}
	e.setGroups(groups, func(g *group) bool { return !e.uniform(g) })
	tangled := e.inCycles()
	e.setGroups(e.groups, func(g *group) bool { return tangled[g] })
	e.nameGroups()
}

// setGroups records groups, with one for each node of those that must be split.
func (e *exporter) setGroups(groups []*group, split func(*group) bool) {
	e.groups, e.groupOf = nil, make([]*group, len(e.p.Nodes)+1)
	for _, g := range groups {
		if !g.keyed && len(g.nodes) == 1 || !split(g) {
			e.groups = append(e.groups, g)
			continue
		}
		for _, id := range g.nodes {
			e.groups = append(e.groups, &group{nodes: []ir.NodeID{id}, from: g.from.WithKey(e.p.Node(id).Key)})
		}
	}
	for _, g := range e.groups {
		for _, id := range g.nodes {
			e.groupOf[id] = g
		}
	}
}

// uniform reports whether the nodes differ only in what an expression can say,
// and have the keys of a for_each or count. It sorts them by key.
func (e *exporter) uniform(g *group) bool {
	slices.SortStableFunc(g.nodes, func(a, b ir.NodeID) int { return e.p.Node(a).Key.Compare(e.p.Node(b).Key) })
	first := e.p.Node(g.nodes[0])
	_, counted := first.Key.Int()
	for i, id := range g.nodes {
		n := e.p.Node(id)
		_, named := n.Key.Text()
		if counted && n.Key != stateref.IntKey(i) || !counted && !named {
			return false
		}
		if n.Provider != first.Provider || len(e.switches(n)) > 0 || len(n.Provisioners)+len(n.Lifecycle.ReplaceTriggeredBy) > 0 ||
			settings(n.Lifecycle) != settings(first.Lifecycle) {
			return false
		}
	}
	return true
}

func settings(l ir.Lifecycle) string {
	return fmt.Sprint(l.CreateBeforeDestroy, isTrue(l.PreventDestroy), l.IgnoreAll, l.IgnoreChanges)
}

func isTrue(flag *bool) bool { return flag != nil && *flag }

// scopes lists the composites around n, innermost first.
func (e *exporter) scopes(n *ir.Node) []*ir.Scope {
	var scopes []*ir.Scope
	for id := n.Scope; id != 0; id = e.p.Scope(id).Parent {
		scopes = append(scopes, e.p.Scope(id))
	}
	return scopes
}

// switches lists the enabled conditions that hold for n.
func (e *exporter) switches(n *ir.Node) []ir.ExprID {
	conditions := []ir.ExprID{n.Lifecycle.Enabled}
	for _, s := range e.scopes(n) {
		conditions = append(conditions, s.Enabled)
	}
	slices.Reverse(conditions)
	return slices.DeleteFunc(conditions, func(x ir.ExprID) bool { return x == 0 })
}

// dependencies lists what n, or a composite around it, names in depends_on.
func (e *exporter) dependencies(n *ir.Node) []ir.Dependency {
	deps := slices.Clip(n.DependsOn)
	for _, s := range e.scopes(n) {
		deps = append(deps, s.DependsOn...)
	}
	return deps
}

// nameGroups names the blocks. Those that can keep their address choose first.
func (e *exporter) nameGroups() {
	taken := namespace{}
	for _, kept := range []bool{true, false} {
		for _, g := range e.groups {
			if (g.from.Module == "" && g.from.Key.IsZero()) != kept {
				continue
			}
			name := ""
			for _, call := range g.from.Module.Calls() {
				name += call.Name + keySuffix(call.Key) + "_"
			}
			g.to = stateref.Address{Kind: g.from.Kind, Type: g.from.Type}
			g.to.Name = taken.claim(string(g.from.Kind)+"."+g.from.Type, name+g.from.Name+keySuffix(g.from.Key))
		}
	}
}

var notInNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9_-]+`) })

func keySuffix(key stateref.Key) string {
	if i, ok := key.Int(); ok {
		return "_" + strconv.Itoa(i)
	}
	if text, ok := key.Text(); ok {
		return "_" + notInNames().ReplaceAllString(text, "_")
	}
	return ""
}

// A namespace counts how often each name has been asked for.
type namespace map[[2]string]int

// claim returns name, with a number if it is taken among those of its kind.
func (n namespace) claim(kind, name string) string {
	for {
		key := [2]string{kind, name}
		if n[key]++; n[key] == 1 {
			return name
		}
		if numbered := name + "_" + strconv.Itoa(n[key]); n[[2]string{kind, numbered}] == 0 {
			name = numbered
		}
	}
}
