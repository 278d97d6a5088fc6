package lang

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/typecheck"
)

// lower returns the arguments as they are now, and the preview of each.
func (b *body) lower() ([]ir.Arg, []cty.Value) {
	args, previews := make([]ir.Arg, len(b.args)), make([]cty.Value, len(b.args))
	for i, a := range b.args {
		got := a.captured
		if got == nil {
			got = b.recapture(a)
		}
		args[i], previews[i] = ir.Arg{Name: a.name, Value: got.expr, Pos: a.pos}, got.preview
	}
	return args, previews
}

// recapture returns an argument that was changed after it was assigned.
func (b *body) recapture(a *argument) *capture {
	v := b.valueOf(a)
	if a.opened && !holdsOne(b.c.shape(b.schema, a.name)) {
		// Each block was checked as it was set, and missing counts them.
		if got, err := b.c.capture(v); err == nil {
			return got
		}
	}
	return b.check(keyword{a.name, v, a.pos})
}

// An outline is all that decides whether a body with good arguments is complete:
// which of them are set, and what its blocks hold.
type outline struct {
	schema *typecheck.Block
	args   string
}

func (b *body) outline(args []ir.Arg, previews []cty.Value) outline {
	var text []byte
	for i, a := range args {
		text = append(append(text, a.Name...), ' ')
		if b.schema.Child(a.Name) != nil || previews[i].IsNull() {
			text = strconv.AppendInt(append(text, '='), int64(a.Value), 10)
		}
	}
	return outline{b.schema, string(text)}
}

// missing returns the problems that only a complete body can have, such as a
// required argument that was never set.
func (b *body) missing(args []ir.Arg, previews []cty.Value, pos diag.Pos, stack []diag.Frame) diag.List {
	key := b.outline(args, previews)
	if b.owner.faults().misspelt || b.c.complete[key] {
		return nil
	}
	byName := make(map[string]cty.Value, len(args))
	for i, a := range args {
		byName[a.Name] = previews[i]
	}
	_, problems := b.schema.Decode(byName, false)
	b.c.complete[key] = len(problems) == 0
	var list diag.List
	for _, p := range problems {
		d := diag.Errorf(pos, "bad-argument", "%v", p)
		if len(p.Path) > 0 {
			if first, ok := p.Path[0].(cty.GetAttrStep); ok && b.find(first.Name) != nil {
				d.Pos = b.find(first.Name).pos
			}
		}
		d.Address, d.Hint, d.Stack = b.owner.label(), p.Hint, stack
		list = append(list, d)
	}
	return list
}
