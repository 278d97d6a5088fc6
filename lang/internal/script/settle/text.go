package settle

import (
	"strings"

	"go.starlark.net/starlark"
)

const (
	// lineWidth is the length beyond which a container is laid out on several lines.
	lineWidth = 80
	step      = "    "
)

// Text writes v as repr does, but gives each element of a long list or dict a line.
func Text(v starlark.Value) string { return layout(v, "", map[starlark.Value]bool{}) }

// layout is given the containers that v lies in, since it may be one of them.
func layout(v starlark.Value, indent string, around map[starlark.Value]bool) string {
	flat := v.String()
	_, isList := v.(*starlark.List)
	dict, isDict := v.(*starlark.Dict)
	if !isList && !isDict || len(indent)+len(flat) <= lineWidth || len(flat) == len("[]") || around[v] {
		return flat
	}
	around[v] = true
	defer delete(around, v)
	inner := indent + step
	var b strings.Builder
	for item := range starlark.Elements(v.(starlark.Iterable)) {
		b.WriteString(inner)
		if isDict {
			b.WriteString(item.String() + ": ")
			item, _, _ = dict.Get(item)
		}
		b.WriteString(layout(item, inner, around) + ",\n")
	}
	return flat[:1] + "\n" + b.String() + indent + flat[len(flat)-1:]
}
