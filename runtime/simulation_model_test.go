package runtime_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A model is a random program. Each node refers only to those before it.
type model struct {
	rng   *rand.Rand
	nodes []*node
	fresh int
}

type node struct {
	label      string // stays through moves
	name, typ  string
	composite  bool
	was        []string // earlier addresses
	generation int      // a change replaces it
	size       int      // a change updates it
	cbd        bool
	edges      []edge
	count      int   // above zero, a for_each known early
	forEach    *node // or one over another node's keys
	enabledBy  *node
	loginFrom  *node // its provider is configured from that node
}

type edgeKind int

const (
	inPlace edgeKind = iota
	replacing
	throughData
	dependsOnly
	edgeKinds
)

type edge struct {
	to   *node
	kind edgeKind
}

func (n *node) single() bool { return n.count == 0 && n.forEach == nil && n.enabledBy == nil }

func (n *node) address() string {
	if n.composite {
		return fmt.Sprintf("module.%s.fake_%s.inner", n.name, n.typ)
	}
	return fmt.Sprintf("fake_%s.%s", n.typ, n.name)
}

func (m *model) name() string {
	m.fresh++
	return fmt.Sprintf("n%d", m.fresh)
}

func (m *model) chance(percent int) bool { return m.rng.IntN(100) < percent }

func (m *model) pick() (int, *node) {
	i := m.rng.IntN(len(m.nodes))
	return i, m.nodes[i]
}

func (m *model) add() {
	n := &node{name: m.name(), typ: []string{"thing", "other"}[m.rng.IntN(2)], size: m.rng.IntN(3), cbd: m.chance(20), composite: m.chance(15)}
	n.label = n.name
	at := m.rng.IntN(len(m.nodes) + 1)
	for _, earlier := range m.nodes[:at] {
		switch {
		case m.chance(35):
			n.edges = append(n.edges, edge{earlier, edgeKind(m.rng.IntN(int(edgeKinds)))})
		case !earlier.single() || !n.single():
		case m.chance(12):
			n.forEach = earlier
		case m.chance(6):
			n.enabledBy = earlier
		case m.chance(6):
			n.loginFrom = earlier
		}
	}
	if n.single() && m.chance(15) {
		n.count = 2
	}
	m.nodes = slices.Insert(m.nodes, at, n)
}

// cut makes n stop referring to other.
func (n *node) cut(other *node) {
	n.edges = slices.DeleteFunc(n.edges, func(e edge) bool { return e.to == other })
	for _, ref := range []**node{&n.forEach, &n.enabledBy} {
		if *ref == other {
			*ref = nil
		}
	}
}

// configures reports whether a provider's config needs n. Such a node stays, and
// keeps its place, since the objects of that provider can only be deleted with it.
func (m *model) configures(n *node) bool {
	return slices.ContainsFunc(m.nodes, func(o *node) bool { return o.loginFrom == n })
}

func (m *model) move() {
	_, n := m.pick()
	n.was = append(n.was, n.address())
	if n.name, n.composite = m.name(), m.chance(40); m.chance(20) {
		n.typ = map[string]string{"thing": "other", "other": "thing"}[n.typ]
	}
}

func (m *model) edit() {
	if len(m.nodes) < 2 {
		m.add()
		return
	}
	i, n := m.pick()
	switch m.rng.IntN(10) {
	case 0:
		m.add()
	case 1, 2:
		if !m.configures(n) && n.loginFrom == nil {
			m.nodes = slices.Delete(m.nodes, i, i+1)
			for _, other := range m.nodes {
				other.cut(n)
			}
		}
	case 3:
		n.generation++
	case 4:
		n.size = (n.size + 1) % 4
	case 5:
		n.cbd = !n.cbd
	case 6:
		m.move()
	case 7:
		if i > 0 {
			other := m.nodes[m.rng.IntN(i)]
			if n.cut(other); m.chance(60) {
				n.edges = append(n.edges, edge{other, edgeKind(m.rng.IntN(int(edgeKinds)))})
			}
		}
	case 8:
		if n.count > 0 {
			n.count = 1 + n.count%3
		}
	case 9: // n goes first, and all that it used now uses it
		if n.loginFrom != nil {
			return
		}
		edges := slices.Clone(n.edges)
		for _, other := range m.nodes[:i] {
			n.cut(other)
		}
		for _, e := range edges {
			e.to.edges = append(e.to.edges, edge{n, e.kind})
		}
		m.nodes = slices.Insert(slices.Delete(m.nodes, i, i+1), 0, n)
	}
}

// ids is an expression for the list of n's IDs.
func (n *node) ids() string {
	switch {
	case n.count > 0:
		return fmt.Sprintf("[x.id for x in %s]", n.label)
	case n.forEach != nil:
		return fmt.Sprintf("[x.id for x in %s.values()]", n.label)
	case n.enabledBy != nil:
		return fmt.Sprintf("([%s.id] if %[1]s else [])", n.label)
	}
	return fmt.Sprintf("[%s.id]", n.label)
}

func (n *node) declaration() string {
	uses, bound, after := "[]", "[]", ""
	for _, e := range n.edges {
		switch e.kind {
		case inPlace:
			uses += " + " + e.to.ids()
		case replacing:
			bound += " + " + e.to.ids()
		case throughData:
			uses += fmt.Sprintf(" + fake.data.echo(%q, uses=%s).result", n.label+"_"+e.to.label, e.to.ids())
		default:
			after += e.to.label + ", "
		}
	}
	lifecycle := "create_before_destroy=" + map[bool]string{true: "True", false: "False"}[n.cbd]
	if n.enabledBy != nil {
		lifecycle += fmt.Sprintf(", enabled=len(%s[\"keys\"]) > 0", n.enabledBy.label)
	}
	args := fmt.Sprintf(`name="%s/%d", size=%d, uses=%s, bound=%s, depends_on=[%s], lifecycle=dict(%s)`, n.label, n.generation, n.size, uses, bound, after, lifecycle)
	if n.count > 0 {
		args += fmt.Sprintf(", for_each=%d", n.count)
	} else if n.forEach != nil {
		args += fmt.Sprintf(", for_each=%s[\"keys\"]", n.forEach.label)
	}
	provider := "fake"
	if n.loginFrom != nil {
		provider = fmt.Sprintf(`provider("builtin/fake", alias=%q, login=%s.id)`, n.label, n.loginFrom.label)
	}
	if n.composite {
		return fmt.Sprintf("composite(lambda: dict(it=%s.resource.%s(\"inner\", %s)))(%q).it", provider, n.typ, args, n.name)
	}
	return fmt.Sprintf("%s.resource.%s(%q, %s)", provider, n.typ, n.name, args)
}

func (m *model) script() string {
	var b strings.Builder
	for _, n := range m.nodes {
		fmt.Fprintf(&b, "%s = %s\n", n.label, n.declaration())
		chain := append(slices.Clone(n.was), n.address())
		for i := range n.was {
			fmt.Fprintf(&b, "moved(%q, %q)\n", chain[i], chain[i+1])
		}
	}
	return b.String()
}
