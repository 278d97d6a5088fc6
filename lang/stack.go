package lang

import (
	"slices"

	"go.starlark.net/starlark"
)

// stack exposes what the script has declared so far.
type stack struct {
	handle
	c *compiler
}

func (s *stack) String() string    { return "<stack " + s.c.opts.Stack + ">" }
func (*stack) Type() string        { return "stack" }
func (*stack) AttrNames() []string { return []string{"name", "nodes", "providers"} }

func (s *stack) Attr(name string) (starlark.Value, error) {
	switch name {
	case "name":
		return starlark.String(s.c.opts.Stack), nil
	case "nodes":
		return listOf(slices.DeleteFunc(slices.Clone(s.c.nodes), func(n *node) bool { return n.absent })), nil
	case "providers":
		types, byType := starlark.NewDict(0), map[string]*starlark.Dict{}
		for _, p := range s.c.providers {
			if byType[p.name()] == nil {
				byType[p.name()] = starlark.NewDict(1)
				put(types, p.name(), byType[p.name()])
			}
			put(byType[p.name()], p.ir.Alias, p)
		}
		return types, nil
	}
	return nil, nil
}
