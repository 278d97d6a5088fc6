// Package group runs one command over many projects: it finds them, puts them in the order
// in which they read each other, gives each its turn, and keeps their plans in one file.
//
// Start with [Discover], or with [Open] for a saved plan, and go on to [Group.Run]. What is
// done in a turn is the caller's business, and is the same as for a project that runs alone.
package group

import (
	"cmp"
	"slices"
	"strings"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime"
)

// A Group is one stack of several projects.
type Group struct {
	Stack string
	// Members are in order: each comes after all that it reads.
	Members []*Member
}

// A Member is one project of a [Group].
type Member struct {
	// Name is the path to its folder from the group's, with slashes.
	Name string
	// Dir is that folder, absolute and without links.
	Dir   string
	Stack *cfg.Stack
	// Upstreams are the members that it comes after.
	Upstreams []*Member

	places project.Places
}

// newMember reads the stack file of the project that is called name below root.
func newMember(root, name, stack string) (*Member, error) {
	dir, err := project.Locate(root, name)
	if err != nil {
		return nil, err
	}
	config, err := project.LoadStackOf(name, dir, stack)
	if err != nil {
		return nil, err
	}
	return &Member{Name: name, Dir: dir, Stack: config, places: project.PlacesOf(dir, config)}, nil
}

// comeAfter makes upstream one of m's, once.
func (m *Member) comeAfter(upstream *Member) {
	if upstream != m && !slices.Contains(m.Upstreams, upstream) {
		m.Upstreams = append(m.Upstreams, upstream)
	}
}

// Named returns the member with that name, or nil.
func (g *Group) Named(name string) *Member {
	for _, m := range g.Members {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// Names returns the name of each of members.
func Names(members []*Member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return names
}

// Downstreams returns the members that come right after m.
func (g *Group) Downstreams(m *Member) []*Member {
	return slices.DeleteFunc(slices.Clone(g.Members), func(other *Member) bool { return !slices.Contains(other.Upstreams, m) })
}

// Only returns the group of the chosen members and all that read them, however indirectly.
// What those read of the others is then read from state, as for a project outside the group.
func (g *Group) Only(chosen []*Member) *Group {
	narrow := &Group{Stack: g.Stack}
	kept := map[*Member]*Member{}
	for _, m := range g.Members {
		copied := *m
		copied.Upstreams = nil
		for _, upstream := range m.Upstreams {
			if kept[upstream] != nil {
				copied.comeAfter(kept[upstream])
			}
		}
		if len(copied.Upstreams) > 0 || slices.Contains(chosen, m) {
			kept[m] = &copied
			narrow.Members = append(narrow.Members, &copied)
		}
	}
	return narrow
}

// Parallelism returns how many members may be open at once, and how many steps may run in all
// of them together: the highest that any would have alone. flag is what the command line says.
func (g *Group) Parallelism(flag project.Parallelism) (members, steps int) {
	members = 1
	for _, m := range g.Members {
		own := flag.Or(m.Stack)
		// An open member has provider processes, so auto opens no more than the default does.
		members = max(members, cmp.Or(own.Steps, runtime.DefaultParallelism))
		if own.Auto {
			steps = runtime.MaxAutoParallelism
		}
	}
	return members, max(members, steps)
}

// SeenFrom returns the group as the project of m is to know it. planOf gives the plan from
// which an upstream's outputs are read, or nil if they are read from its state.
func (g *Group) SeenFrom(m *Member, planOf func(*Member) *runtime.PlanFile, bound *runtime.Bound) *project.Group {
	seen := &project.Group{Members: map[string]project.Places{}, Before: map[string]*runtime.PlanFile{}, Bound: bound}
	for _, other := range g.Members {
		seen.Members[other.Dir] = other.places
	}
	for _, upstream := range m.Upstreams {
		seen.Before[upstream.Dir] = planOf(upstream)
	}
	return seen
}

// checkStates refuses members that would write their states or outputs to the same place.
func checkStates(members []*Member) error {
	owners := map[string]*Member{}
	for _, m := range members {
		if first := owners[m.places.State]; first != nil {
			return diag.Errorf(diag.Pos{}, "shared-state", "the projects %s and %s would have their state in the same place", first.Name, m.Name).
				WithHint("Give each a url of its own under [state] in its stack file. ENGINE_STATE holds for every project that has none.")
		}
		owners[m.places.State] = m
	}
	for _, m := range members {
		if m.places.Outputs == "" {
			continue
		}
		if first := owners[m.places.Outputs]; first != nil {
			return diag.Errorf(diag.Pos{}, "outputs-taken", "the project %s would publish its outputs to a place that %s uses", m.Name, first.Name).
				WithHint("Give it a url of its own under [outputs] in its stack file.")
		}
		owners[m.places.Outputs] = m
	}
	return nil
}

// inOrder returns members so that each follows its upstreams, and otherwise by name.
func inOrder(members []*Member) ([]*Member, error) {
	byName := func(a, b *Member) int { return strings.Compare(a.Name, b.Name) }
	var ordered, path []*Member
	placed := map[*Member]bool{}
	var place func(m *Member) error
	place = func(m *Member) error {
		if placed[m] {
			return nil
		}
		if start := slices.Index(path, m); start >= 0 {
			return cycleError(append(path[start:], m))
		}
		path = append(path, m)
		slices.SortFunc(m.Upstreams, byName)
		for _, upstream := range m.Upstreams {
			if err := place(upstream); err != nil {
				return err
			}
		}
		path = path[:len(path)-1]
		placed[m] = true
		ordered = append(ordered, m)
		return nil
	}
	for _, m := range slices.SortedFunc(slices.Values(members), byName) {
		if err := place(m); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

func cycleError(path []*Member) error {
	return diag.Errorf(diag.Pos{}, "project-cycle", "projects read each other in a cycle: %s", strings.Join(Names(path), " -> ")).
		WithHint("Each arrow is a call of project(), a read of that project's state, or an entry of after. " +
			"Move what is read in both directions to a project of its own.")
}
