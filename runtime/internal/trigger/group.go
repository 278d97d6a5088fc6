package trigger

import (
	"maps"
	"slices"
	"strings"

	"github.com/engine/engine/runtime/internal/memo"
	"github.com/engine/engine/state"
)

// fewestShared is the size from which a group may be stored as a [state.Sighting]. Smaller ones
// stay among an object's Triggers, where every release can read them. Planning puts larger ones
// there too, if few objects share them.
const fewestShared = 32

// A Group is the instances that one node trigger names. All the objects that have the trigger
// share it, so N objects that watch M instances cost N + M. It is safe for concurrent use.
type Group struct {
	nodes []Node
	// changes is what an object stores of the group, and sighting holds it if the group is large.
	changes  map[string]string
	sighting state.Sighting
	// names holds each key under which an object's Triggers may have seen a member.
	names map[string]bool
	fired memo.Map[question, string]
}

// A question stands for all objects whose Triggers name no member, and which have the same sightings.
type question struct{ sightings, firingChange string }

// NewGroup returns the group of nodes.
func NewGroup(nodes []Node) *Group {
	g := &Group{nodes: nodes, changes: make(map[string]string, len(nodes)), names: make(map[string]bool, len(nodes))}
	for _, n := range nodes {
		address := n.Address.String()
		g.changes[address] = n.Change
		g.names[address] = true
		g.names[n.MovedFrom.String()] = true
	}
	if len(g.changes) >= fewestShared {
		g.sighting = state.NewSighting(g.changes)
	}
	return g
}

// Record returns what an object stores of its groups: keys for its Triggers, and its Sightings.
func Record(groups []*Group) (seen map[string]string, sightings []state.Sighting) {
	for _, g := range groups {
		if g.sighting.ID != "" {
			sightings = append(sightings, g.sighting)
			continue
		}
		if seen == nil {
			seen = map[string]string{}
		}
		maps.Copy(seen, g.changes)
	}
	// A script may list a collection's members one by one.
	if len(seen) >= fewestShared {
		return nil, append(sightings, state.NewSighting(seen))
	}
	return seen, sightings
}

// Fired returns the address of the first member that has changed since old saw it, or "". First
// sight records without firing, unless the member's change is firingChange, which may be empty.
func (g *Group) Fired(old *state.Object, firingChange string) string {
	if g.namedIn(old.Triggers) {
		return g.firstFired(old, firingChange)
	}
	var ids []string
	for _, s := range old.Sightings {
		ids = append(ids, s.ID)
	}
	fired, _ := g.fired.Get(question{strings.Join(ids, " "), firingChange}, func() (string, error) {
		return g.firstFired(old, firingChange), nil
	})
	return fired
}

// namedIn looks through the smaller of the two.
func (g *Group) namedIn(triggers map[string]string) bool {
	if len(g.names) < len(triggers) {
		for name := range g.names {
			if _, ok := triggers[name]; ok {
				return true
			}
		}
		return false
	}
	for key := range triggers {
		if g.names[key] {
			return true
		}
	}
	return false
}

func (g *Group) firstFired(old *state.Object, firingChange string) string {
	at := slices.IndexFunc(g.nodes, func(n Node) bool { return n.Change != "" && (n.Change == firingChange || n.changedSince(old)) })
	if at < 0 {
		return ""
	}
	return g.nodes[at].Address.String()
}

func (n Node) changedSince(old *state.Object) bool {
	seen, ok := lastSeen(old, n.Address.String())
	if !ok {
		seen, ok = lastSeen(old, n.MovedFrom.String())
	}
	return ok && seen != n.Change
}

func lastSeen(o *state.Object, address string) (change string, ok bool) {
	for _, s := range o.Sightings {
		if change, ok := s.Changes[address]; ok {
			return change, true
		}
	}
	change, ok = o.Triggers[address]
	return change, ok
}
