package transfer

import (
	"maps"
	"slices"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// destinations gives the address in the target for each that leaves the source.
type destinations map[stateref.Address]stateref.Address

func destinationsOf(moves []state.Move) destinations {
	to := make(destinations, len(moves))
	for _, m := range moves {
		to[m.From] = m.To
	}
	return to
}

func (d destinations) leaves(a stateref.Address) bool {
	_, ok := d[a]
	return ok
}

// dropEntries removes from source what has moved.
func dropEntries(source *state.Snapshot, moves []state.Move) {
	forget(source, destinationsOf(moves).leaves)
}

// forget removes some addresses with their intents. The order that passed through them is kept.
func forget(snap *state.Snapshot, chosen func(stateref.Address) bool) {
	var record state.Record
	for a, entry := range snap.Entries {
		if !chosen(a) {
			continue
		}
		for key := range entry.Objects() {
			record.Puts = append(record.Puts, state.Put{Address: a, Deposed: key})
		}
	}
	snap.Apply(record)
	snap.Settle()
	maps.DeleteFunc(snap.Intents, func(_ string, intent state.Intent) bool { return chosen(intent.Address) })
}

// copyEntries adds to target the entries and intents that move.
//
// An object names others by address, in its dependencies and its triggers. Those that
// move with it get their new addresses. Those that stay are dropped, since the target may
// have an unrelated object of that name. If app depends on lb and lb on net, and only lb
// stays, then app arrives depending on net.
func copyEntries(source, target *state.Snapshot, moves []state.Move) {
	to := destinationsOf(moves)
	leaving := source.Clone()
	forget(leaving, func(a stateref.Address) bool { return !to.leaves(a) })
	names := newRenamer(leaving, target, to)
	for a, entry := range leaving.Entries {
		for key, stored := range entry.Objects() {
			object := *stored
			object.Arrived = a.Kind == stateref.Resource
			object.Dependencies = names.dependencies(stored.Dependencies)
			object.Triggers = names.triggers(stored.Triggers)
			object.Sightings = names.sightings(stored.Sightings)
			target.Apply(state.Record{Puts: []state.Put{{Address: to[a], Deposed: key, Object: &object}}})
			// Edges are dated by serial, and those that the target writes later must count as newer.
			target.Serial = max(target.Serial, object.Linked)
		}
	}
	for id, intent := range leaving.Intents {
		intent.Address = to[intent.Address]
		target.Intents[id] = intent
	}
}

// A renamer turns the addresses that a moving object holds into those of the target.
type renamer struct {
	to      destinations
	leaving []stateref.Address
	before  *addrindex.Index // of leaving
	after   *addrindex.Index // of the target, once it has them
	known   map[stateref.Address][]stateref.Address
	// sighted holds each sighting with its new addresses, by its old ID.
	sighted map[string]state.Sighting
}

func newRenamer(leaving, target *state.Snapshot, to destinations) *renamer {
	r := &renamer{to: to, leaving: leaving.Addresses(), known: map[stateref.Address][]stateref.Address{}, sighted: map[string]state.Sighting{}}
	all := target.Addresses()
	for _, a := range r.leaving {
		all = append(all, to[a])
	}
	r.before = addrindex.New(r.leaving)
	r.after = addrindex.New(all)
	return r
}

func (r *renamer) dependencies(selectors []stateref.Address) []stateref.Address {
	var renamed []stateref.Address
	for _, selector := range selectors {
		renamed = append(renamed, r.selector(selector)...)
	}
	slices.SortFunc(renamed, stateref.Address.Compare)
	return slices.Compact(renamed)
}

// selector returns selectors of the target for the moving entries that one of the source contains.
func (r *renamer) selector(selector stateref.Address) []stateref.Address {
	if renamed, ok := r.known[selector]; ok {
		return renamed
	}
	var members []stateref.Address
	for _, i := range r.before.Select(selector) {
		members = append(members, r.to[r.leaving[i]])
	}
	r.known[selector] = addrindex.Compact(members, func(name stateref.Address) int { return len(r.after.Select(name)) })
	return r.known[selector]
}

func (r *renamer) triggers(stored map[string]string) map[string]string {
	if len(stored) == 0 {
		return stored
	}
	renamed := map[string]string{}
	for key, seen := range stored {
		node, err := stateref.Parse(key)
		switch {
		case err != nil: // This key is that of a value, and not of a node.
			renamed[key] = seen
		case r.to.leaves(node):
			renamed[r.to[node].String()] = seen
		}
	}
	return renamed
}

func (r *renamer) sightings(stored []state.Sighting) (renamed []state.Sighting) {
	for _, s := range stored {
		if _, known := r.sighted[s.ID]; !known {
			r.sighted[s.ID] = state.NewSighting(r.triggers(s.Changes))
		}
		if moved := r.sighted[s.ID]; len(moved.Changes) > 0 {
			renamed = append(renamed, moved)
		}
	}
	return renamed
}

// crossing returns the dependencies between a resource that moves and one that stays. Of
// those that one selector stands for, it gives the first.
func crossing(source *state.Snapshot, moves []state.Move) []Edge {
	to := destinationsOf(moves)
	var moving, staying []stateref.Address
	for _, a := range source.Addresses() {
		switch {
		case a.Kind != stateref.Resource:
		case to.leaves(a):
			moving = append(moving, a)
		default:
			staying = append(staying, a)
		}
	}
	return slices.Concat(edgesBetween(source, staying, moving), edgesBetween(source, moving, staying))
}

func edgesBetween(snap *state.Snapshot, users, used []stateref.Address) []Edge {
	index := addrindex.New(used)
	var edges []Edge
	for _, user := range users {
		object := snap.Object(user, "")
		if object == nil {
			continue
		}
		for _, selector := range object.Dependencies {
			if members := index.Select(selector); len(members) > 0 {
				edges = append(edges, Edge{User: user, Used: used[members[0]]})
			}
		}
	}
	return edges
}
