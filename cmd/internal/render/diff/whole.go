package diff

import (
	"strconv"
	"strings"

	"github.com/engine/engine/cmd/internal/render/value"
)

// shortList is the width up to which a list of plain values takes one line.
const shortList = 60

// inline returns v as it is written on one line, if it fits one.
func (d *differ) inline(v *value.Value) (string, bool) {
	if d.hides(v) {
		return d.mask(v), true
	}
	switch v.Kind {
	case value.Null:
		return "null", true
	case value.Unknown:
		return Unknown, true
	case value.Ephemeral:
		d.unsaid.secret = true
		return "(ephemeral)", true
	case value.String:
		d.noteGaps(v)
		if multiline(v.Text) || len(v.Text) > shortList && v.Document() != nil {
			return "", false
		}
		return strconv.Quote(v.Text), true
	case value.Map, value.Object:
		return "{}", len(v.Items) == 0
	case value.List, value.Set:
		return d.inlineList(v)
	}
	return v.Text, true
}

func (d *differ) inlineList(v *value.Value) (string, bool) {
	var parts []string
	width := 0
	for _, item := range v.Items {
		shown, fits := d.inline(item)
		width += len(shown) + len(", ")
		if !fits || width > shortList {
			return "", false
		}
		parts = append(parts, shown)
	}
	return "[" + strings.Join(parts, ", ") + "]", true
}

// whole writes all of a value that is added, removed or only shown.
func (d *differ) whole(at spot, op Op, v *value.Value) {
	shown, fits := d.inline(v)
	switch {
	case fits:
		d.leaf(at, op, shown)
	case v.Keyed():
		d.enclose(at, op, "{", "}", func(in spot) { d.wholeFields(in, op, v) })
	case v.Sequence():
		d.enclose(at, op, "[", "]", func(in spot) {
			for i, item := range v.Items {
				d.whole(in.element(i), op, item)
			}
		})
	default:
		d.wholeText(at, op, v)
	}
}

func (d *differ) wholeFields(at spot, op Op, v *value.Value) {
	keys := make([]string, 0, len(v.Keys))
	for i, key := range v.Keys {
		if v.Kind == value.Map || d.literal || !v.Items[i].Empty() {
			keys = append(keys, key)
		}
	}
	column := newColumn(keys, v.Kind == value.Map)
	for _, key := range keys {
		d.whole(d.field(at, key, column.label(key)), op, v.Get(key))
	}
}

func (d *differ) field(at spot, key, label string) spot {
	child := at.below(key)
	child.label = label
	if at.depth == 0 {
		child.note = d.Notes[key]
	}
	return child
}

func (p spot) element(i int) spot {
	child := p.below(strconv.Itoa(i))
	child.suffix = ","
	child.listed = true
	return child
}
