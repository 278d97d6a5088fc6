package hclexport

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/hclexport/internal/term"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/typecheck"
)

// maxGuessedDepth bounds the blocks written for a value whose keys are not known,
// since each then names all that the schema has.
const maxGuessedDepth = 3

// metaArguments are the names that Terraform keeps from providers at a block's top level.
var metaArguments = []string{"alias", "count", "depends_on", "for_each", "provider", "version"}

// args returns arguments as one literal dict.
func (e *exporter) args(args []ir.Arg) term.Term {
	names, values := make([]string, len(args)), make([]term.Term, len(args))
	for i, a := range args {
		names[i], values[i] = a.Name, e.value(a.Value, a.Pos)
	}
	return term.Dict(names, values)
}

// arguments writes the top level of a block from a literal dict for each instance.
func (e *exporter) arguments(b *block, schema *typecheck.Block, dicts []term.Term, t *table) {
	inner, escaped := &block{}, &block{header: "_"}
	e.body(inner, schema, dicts, t, 0)
	for _, line := range inner.attributes {
		name, _, _ := strings.Cut(line, " ")
		// Only a provider's block has an alias or version of Terraform's own.
		if slices.Contains(metaArguments, name) && (t == nil || name != "alias" && name != "version") {
			escaped.attributes = append(escaped.attributes, line)
		} else {
			b.attributes = append(b.attributes, line)
		}
	}
	if b.blocks = append(b.blocks, inner.blocks...); !escaped.empty() {
		b.blocks = append(b.blocks, escaped)
	}
}

func (e *exporter) body(b *block, schema *typecheck.Block, dicts []term.Term, t *table, depth int) {
	var names []string
	for _, dict := range dicts {
		for _, name := range dict.Keys {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		values := each(dicts, func(dict term.Term) term.Term { return dict.Get(name) })
		if n := schema.Blocks[name]; n != nil {
			e.blocks(b, name, n, values, t, depth)
		} else if a := schema.Attributes[name]; a != nil {
			values = each(values, func(v term.Term) term.Term { return conform(v, a.ValueType(), 0) })
			if v := t.join(name, values); !v.IsNone() {
				b.set(name, v.Text)
			}
		}
	}
}

func each(terms []term.Term, f func(term.Term) term.Term) []term.Term {
	out := make([]term.Term, len(terms))
	for i, t := range terms {
		out[i] = f(t)
	}
	return out
}

// blocks writes the child blocks of one type: plainly if every instance has the
// same ones, and else as a dynamic block.
func (e *exporter) blocks(b *block, name string, n *typecheck.Nested, values []term.Term, t *table, depth int) {
	lists := each(values, func(v term.Term) term.Term {
		if n.Nesting == typecheck.NestMap {
			return withoutNones(v)
		}
		return asList(v)
	})
	if slices.ContainsFunc(lists, func(list term.Term) bool {
		return !list.IsList() && !list.IsDict() && !list.IsNone() || len(list.Items) != len(lists[0].Items) || !slices.Equal(list.Keys, lists[0].Keys) ||
			slices.ContainsFunc(list.Items, func(item term.Term) bool { return !item.IsDict() })
	}) {
		e.dynamic(b, name, n, t.join(name, lists), t, depth)
		return
	}
	for i := range lists[0].Items {
		var labels []string
		if lists[0].IsDict() {
			labels = lists[0].Keys[i : i+1]
		}
		e.body(b.add(name, labels...), n.Block, each(lists, func(list term.Term) term.Term { return list.Items[i] }), t, depth)
	}
}

func (e *exporter) dynamic(parent *block, name string, n *typecheck.Nested, v term.Term, t *table, depth int) {
	iterator := term.Variable("block", depth)
	b := parent.add("dynamic", name)
	item := term.Name(iterator+".value", cty.DynamicPseudoType, term.Bound)
	if n.Nesting == typecheck.NestMap {
		b.set("for_each", term.Format(v.Type, "{ for key_, item_ in merge(%v) : key_ => item_ if item_ != null }", v).Text)
		b.set("labels", "["+iterator+".key]")
	} else {
		b.set("for_each", objects(v).Text)
		item.Shape = v.Shape
	}
	b.set("iterator", iterator)
	names, guessed := keysOf(item.Shape, n.Block.Names())
	if guessed && depth >= maxGuessedDepth {
		e.refuse(e.at, "Build the dicts in a comprehension, so that their keys are known.", "blocks this deep in a late value of unknown shape")
		return
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		a := n.Block.Attributes[name]
		return a != nil && !a.Optional && !a.Required
	})
	members := make([]term.Term, len(names))
	for i, name := range names {
		members[i] = member(item, name)
	}
	e.body(b.add("content"), n.Block, []term.Term{term.Dict(names, members)}, t, depth+1)
}
