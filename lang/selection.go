package lang

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/hclexport"
	"github.com/engine/engine/lang/ir"
)

// A selection is the part of the program that validate(x) or hcl(x) is about.
type selection struct {
	nodes     []*node
	providers []*provider
	// ids also covers what modules and checks added to the Program.
	ids []ir.NodeID
}

// selection returns what the one argument of a call names.
func (c *compiler) selection(what string, args starlark.Tuple, kwargs []starlark.Tuple) (*selection, error) {
	var x starlark.Value
	if err := starlark.UnpackPositionalArgs(what, args, kwargs, 1, &x); err != nil {
		return nil, err
	}
	s := &selection{}
	if dict, ok := x.(*starlark.Dict); ok {
		var values starlark.Tuple
		for _, v := range dict.Entries() {
			values = append(values, v)
		}
		x = values
	} else if t, ok := x.(*nodeType); ok {
		x = t.list()
	}
	for _, item := range elements(x) {
		switch item := item.(type) {
		case starlark.NoneType:
		case *node:
			s.nodes, s.ids = append(s.nodes, item), append(s.ids, item.id)
		case *provider:
			s.providers = append(s.providers, item)
			for _, n := range c.nodes {
				if n.provider == item {
					s.nodes, s.ids = append(s.nodes, n), append(s.ids, n.id)
				}
			}
		case *result:
			s.addRange(c, item.first, item.end)
		case *stack:
			s.providers = append(s.providers, c.providers...)
			s.addRange(c, 1, ir.NodeID(len(c.p.Nodes)+1))
		default:
			return nil, errorf("bad-call", "%s takes a node, a composite's result, a plain collection of those, a provider or stack, not %s", what, item.Type())
		}
	}
	for _, p := range s.providers {
		if err := p.await(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *selection) addRange(c *compiler, first, end ir.NodeID) {
	for id := first; id < end; id++ {
		s.ids = append(s.ids, id)
	}
	position := func(id ir.NodeID) int {
		i, _ := slices.BinarySearchFunc(c.nodes, id, func(n *node, id ir.NodeID) int { return int(n.id - id) })
		return i
	}
	s.nodes = append(s.nodes, c.nodes[position(first):position(end)]...)
}

// validate is validate(x).
func (c *compiler) validate(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	s, err := c.selection("validate", args, kwargs)
	if err != nil {
		return nil, err
	}
	var problems diag.List
	for _, p := range s.providers {
		whole := p.finish()
		problems = append(append(problems, p.found...), whole...)
	}
	for _, n := range s.nodes {
		whole := n.finish()
		problems = append(append(problems, n.found...), whole...)
	}
	var records []starlark.Value
	for _, d := range problems.Sorted() {
		records = append(records, starlarkstruct.FromStringDict(starlarkstruct.Default, starlark.StringDict{
			"msg": starlark.String(d.Address + ": " + d.Summary), "pos": starlark.String(d.Pos.String()),
		}))
	}
	return starlark.NewList(records), nil
}

// hcl is hcl(x).
func (c *compiler) hcl(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	s, err := c.selection("hcl", args, kwargs)
	if err != nil {
		return nil, err
	}
	var providers []ir.ProviderID
	for _, p := range s.providers {
		p.ir.Args, _ = p.lower()
		providers = append(providers, p.id)
	}
	for _, n := range s.nodes {
		n.ir.Args, _ = n.lower()
		n.settleName()
		n.ir.Inputs(c.nameWhatIsRead)
	}
	text, err := hclexport.Fragment(c.ctx, c.p, hclexport.Options{Libraries: c.opts.Libraries}, s.ids, providers)
	return starlark.String(text), err
}

// nameWhatIsRead settles the names of the unnamed data sources that x reads.
func (c *compiler) nameWhatIsRead(x ir.ExprID) {
	if x != 0 && len(c.names.groups) > 0 {
		c.digest(x)
	}
}
