package lang

import (
	"go.starlark.net/starlark"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// moved is moved(old, new).
func (c *compiler) moved(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var from, to address
	if err := starlark.UnpackArgs("moved", args, kwargs, "old", &from, "new", &to); err != nil {
		return nil, err
	}
	if err := c.b.Effect("declare a move"); err != nil {
		return nil, err
	}
	switch {
	case from == to:
		c.report(errorf("bad-move", "%s is moved to itself", from))
	case from.Kind != to.Kind:
		c.report(errorf("bad-move", "%s is %s, and cannot move to %s, which is %s", from, kindNouns[from.Kind], to, kindNouns[to.Kind]))
	default:
		c.p.Moves = append(c.p.Moves, ir.Move{Scope: c.scope.id, From: from.Address, To: to.Address, Pos: c.b.Pos()})
	}
	return starlark.None, nil
}

// removed is removed(address).
func (c *compiler) removed(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var gone address
	if err := starlark.UnpackArgs("removed", args, kwargs, "address", &gone); err != nil {
		return nil, err
	}
	if err := c.b.Effect("declare a removal"); err != nil {
		return nil, err
	}
	c.p.Removals = append(c.p.Removals, ir.Removal{Scope: c.scope.id, Address: gone.Address, Pos: c.b.Pos()})
	return starlark.None, nil
}

// An address is an argument that names entries in state.
type address struct{ stateref.Address }

func (a *address) Unpack(v starlark.Value) (err error) {
	text, err := plainString(v)
	if err != nil {
		return errorf("bad-address", `an address is a plain string such as "aws_vpc.main", not %s`, v.Type())
	}
	if a.Address, err = stateref.Parse(text); err == nil && a.Kind == stateref.Ephemeral {
		return errorf("bad-address", "%s is never in state", a)
	}
	return err
}
