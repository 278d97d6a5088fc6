package hclexport

import (
	"slices"
	"strconv"

	"github.com/engine/engine/lang/hclexport/internal/term"
)

// A table holds the values that differ between the instances of a group.
type table struct {
	e       *exporter
	g       *group
	keys    []string // none for a count
	names   []string
	columns [][]term.Term
	taken   namespace
}

// join returns one term that is, for each instance, its own among values.
func (t *table) join(name string, values []term.Term) term.Term {
	if !slices.ContainsFunc(values, func(v term.Term) bool { return v.Text != values[0].Text }) {
		return values[0]
	}
	all := term.List(values...)
	switch {
	case t.keys == nil:
		return local(all.Element(t.e.hoist(t.g.to.Name+"_"+name, all).Text + "[count.index]"))
	case all.Traits&term.Ephemeral != 0: // which for_each does not take
		return local(all.Element(t.e.hoist(t.g.to.Name+"_"+name, term.Dict(t.keys, values)).Text + "[each.key]"))
	case t.taken == nil:
		t.taken = namespace{}
	}
	name = t.taken.claim("", name)
	t.names, t.columns = append(t.names, name), append(t.columns, values)
	return local(all.Element("each.value." + name))
}

func (t *table) repetition() string {
	if t.keys == nil {
		return "count = " + strconv.Itoa(len(t.g.nodes))
	}
	rows := make([]term.Term, len(t.keys))
	for i, key := range t.keys {
		var cells []term.Term
		for _, column := range t.columns {
			cells = append(cells, column[i])
		}
		if rows[i] = term.Dict(t.names, cells); cells == nil {
			rows[i] = term.String(key)
		}
	}
	if t.columns == nil {
		return "for_each = toset(" + term.List(rows...).Text + ")"
	}
	return "for_each = " + term.Dict(t.keys, rows).Text
}
