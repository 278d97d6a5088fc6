package datatext

import (
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// The decoder of package toml compares each key with all that came before it, which takes
// seconds for 30,000 of them. So its parser's expressions are put into tables here.
// The decoder of BurntSushi/toml 1.6 is linear, but takes some keys that are given twice: of
// a.b = 1 and then a = 2, it silently drops the second.

// An origin is how a table came to be, which decides what may still be added to it.
type origin uint8

const (
	// implied is the a of [a.b]. It may get a header of its own later.
	implied origin = iota
	// headed has had its header.
	headed
	// dotted is the a of a.b = 1. More such keys can add to it, and so can headers below it.
	dotted
	// listed is the latest of the tables with the header [[a]].
	listed
)

type table struct {
	origin origin
	values map[string]any
	// open holds the tables among values that later lines can add to. An inline one is not open.
	open map[string]*table
}

func newTable(how origin) *table {
	return &table{origin: how, values: map[string]any{}, open: map[string]*table{}}
}

// child returns the open table of that name, which it makes if the name is free. It returns
// nil if the name is that of a value.
func (t *table) child(name string, how origin) *table {
	if _, taken := t.values[name]; !taken {
		t.open[name] = newTable(how)
		t.values[name] = t.open[name].values
	}
	return t.open[name]
}

// A tableReader's errors are those of its parser.
type tableReader struct{ parser *unstable.Parser }

func (r tableReader) document() (map[string]any, error) {
	root := newTable(headed)
	current := root
	for r.parser.NextExpression() {
		var err error
		if e := r.parser.Expression(); e.Kind == unstable.KeyValue {
			err = r.assign(current, e)
		} else {
			current, err = r.header(root, e)
		}
		if err != nil {
			return nil, err
		}
	}
	return root.values, r.parser.Error()
}

// header returns the table that the lines after e go into.
func (r tableReader) header(in *table, e *unstable.Node) (*table, error) {
	key := e.Key()
	for key.Next() && !key.IsLast() {
		in = in.child(string(key.Node().Data), implied)
		if in == nil {
			return nil, r.clash(e, "key %s already exists as a value", key.Node())
		}
	}
	name := string(key.Node().Data)
	if e.Kind == unstable.ArrayTable {
		earlier, taken := in.values[name]
		if last := in.open[name]; taken && (last == nil || last.origin != listed) {
			return nil, r.clash(e, "key %s already exists, and is not an array of tables", key.Node())
		}
		list, _ := earlier.([]any)
		in.open[name] = newTable(listed)
		in.values[name] = append(list, in.open[name].values)
		return in.open[name], nil
	}
	named := in.child(name, implied)
	if named == nil {
		return nil, r.clash(e, "key %s should be a table, not a value", key.Node())
	}
	if named.origin != implied {
		return nil, r.clash(e, "table %s already exists", key.Node())
	}
	named.origin = headed
	return named, nil
}

func (r tableReader) assign(in *table, e *unstable.Node) (err error) {
	key := e.Key()
	for key.Next() && !key.IsLast() {
		in = in.child(string(key.Node().Data), dotted)
		if in == nil || in.origin != dotted {
			return r.clash(e, "key %s is already defined", key.Node())
		}
	}
	name := string(key.Node().Data)
	if _, taken := in.values[name]; taken {
		return r.clash(e, "key %s is already defined", key.Node())
	}
	in.values[name], err = r.value(e.Value())
	return err
}

// clash reports, where the key of e begins, that one part of it is in use.
func (r tableReader) clash(e *unstable.Node, format string, part *unstable.Node) error {
	key := e.Key()
	key.Next()
	return unstable.NewParserError(r.parser.Raw(key.Node().Raw), format, part.Data)
}

func (r tableReader) value(n *unstable.Node) (any, error) {
	switch n.Kind {
	case unstable.String:
		return string(n.Data), nil
	case unstable.InlineTable:
		inline := newTable(headed)
		for it := n.Children(); it.Next(); {
			if err := r.assign(inline, it.Node()); err != nil {
				return nil, err
			}
		}
		return inline.values, nil
	case unstable.Array:
		items := []any{}
		for it := n.Children(); it.Next(); {
			item, err := r.value(it.Node())
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
	// The decoder knows the forms of numbers and dates.
	var alone map[string]any
	if err := toml.Unmarshal(append([]byte("v="), n.Data...), &alone); err != nil {
		return nil, unstable.NewParserError(n.Data, "%v", err)
	}
	return alone["v"], nil
}
