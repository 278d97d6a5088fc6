package typecheck

import (
	"maps"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
)

// Decode converts the arguments of a node or provider to the block's type,
// keeping marks and unknowns. The result has that type even if there are problems.
//
// Null means unset. Every block, and every list or set of objects, takes one
// dict or a list of dicts; omitted members are null, and an empty list clears.
// With keepNulls the values follow Terraform's rules: collections keep their
// nulls, and an attribute's objects may have members that the schema lacks.
func (b *Block) Decode(args map[string]cty.Value, keepNulls bool) (cty.Value, []*Problem) {
	d := decoder{terraform: keepNulls}
	v := d.members(b, args, false)
	return v, d.sorted()
}

// DecodeArg is [Block.Decode] for one argument. Required members and minimum
// counts are not enforced, since more may be set later.
func (b *Block) DecodeArg(name string, v cty.Value, keepNulls bool) (cty.Value, []*Problem) {
	d := decoder{terraform: keepNulls, partial: true}
	v, ok := d.member(b, name, v)
	if !ok {
		d.undeclared(name, b.settable())
	}
	return v, d.sorted()
}

// settable lists the names that a configuration may set.
func (b *Block) settable() []string {
	var names []string
	for _, name := range b.derive().names {
		if a := b.Attributes[name]; a == nil || !a.computedOnly() {
			names = append(names, name)
		}
	}
	return names
}

func (a *Attribute) computedOnly() bool { return a.Computed && !a.Optional && !a.Required }

func (d *decoder) members(b *Block, args map[string]cty.Value, dropExtra bool) cty.Value {
	info := b.derive()
	fields := maps.Clone(info.absent)
	for name, v := range args {
		if v, ok := d.member(b, name, v); ok {
			fields[name] = v
		} else if !dropExtra {
			d.undeclared(name, b.settable())
		}
	}
	for _, name := range info.demanded {
		if _, given := args[name]; !given {
			d.member(b, name, cty.NullVal(cty.DynamicPseudoType))
		}
	}
	return cty.ObjectVal(fields)
}

func (d *decoder) undeclared(name string, declared []string) {
	if d.marked > 0 {
		d.fail("a secret dict has a key that is not expected here")
		return
	}
	d.push(step{name: name})
	d.fail("no such argument")
	d.hint(diag.Suggest(name, declared))
	d.pop()
}

func (d *decoder) member(b *Block, name string, v cty.Value) (cty.Value, bool) {
	d.push(step{name: name})
	defer d.pop()
	if a := b.Attributes[name]; a != nil {
		return d.attribute(a, v), true
	}
	if n := b.Blocks[name]; n != nil {
		return d.nested(n, v, true), true
	}
	return cty.DynamicVal, false
}

func (d *decoder) attribute(a *Attribute, v cty.Value) cty.Value {
	if a.computedOnly() && !v.IsNull() && !d.probing {
		d.fail("this attribute is computed, and cannot be set")
		d.hint("Remove the argument.")
		return cty.NullVal(a.ValueType())
	}
	if a.Nested != nil {
		v = d.nested(a.Nested, v, false)
	} else {
		v = d.convert(a.Type, v)
	}
	if a.Required && v.IsNull() && !d.partial {
		d.fail("this argument is required")
	}
	return v
}

// nested decodes a child block or, unless block is set, a nested attribute.
func (d *decoder) nested(n *Nested, v cty.Value, block bool) cty.Value {
	if v.IsMarked() {
		return d.unmarked(v, func(v cty.Value) cty.Value { return d.nested(n, v, block) })
	}
	ty := n.collection()
	if block {
		ty = n.BlockType()
	}
	switch {
	case !v.IsKnown():
		d.probe(v, func(v cty.Value) cty.Value { return d.nested(n, v, block) })
		return cty.UnknownVal(ty)
	case v.IsNull():
		return d.absent(n, block)
	case n.holdsOne():
		return d.single(n, v, block)
	case n.Nesting == NestMap && isDict(v.Type()):
		return d.dict(ty, v, block || !d.terraform, func(v cty.Value) cty.Value { return d.item(n, v, block) })
	case n.Nesting == NestMap && isSequence(v.Type()) && v.LengthInt() == 0:
		return d.nested(n, cty.EmptyObjectVal, block)
	case n.Nesting == NestMap:
		d.fail("a dict of dicts is required, not %s", describeKind(v.Type()))
		return cty.UnknownVal(ty)
	}
	items, known := d.objects(v, block || !d.terraform, func(v cty.Value) cty.Value { return d.item(n, v, block) })
	if !known {
		return keepMarks(cty.UnknownVal(ty), v)
	}
	v = d.sequence(ty, items)
	if block {
		d.count(n, v)
	}
	return v
}

func (d *decoder) absent(n *Nested, block bool) cty.Value {
	switch {
	case !block:
		return cty.NullVal(n.collection())
	case n.Nesting == NestGroup:
		return d.members(n.Block, nil, false)
	case n.MinItems > 0 && !d.partial:
		d.fail("this block is required")
	}
	return n.Absent()
}

func (d *decoder) single(n *Nested, v cty.Value, block bool) cty.Value {
	if !isSequence(v.Type()) {
		return d.item(n, v, block)
	}
	items, known := d.objects(v, true, func(v cty.Value) cty.Value { return d.item(n, v, block) })
	switch {
	case !known:
		return keepMarks(cty.UnknownVal(n.Block.Type()), v)
	case len(items) == 0:
		return d.absent(n, block)
	case len(items) > 1:
		d.fail("at most 1 block is allowed, not %d", len(items))
	}
	return items[0]
}

// item decodes one object of a block or nested attribute.
func (d *decoder) item(n *Nested, v cty.Value, block bool) cty.Value {
	switch {
	case v.IsMarked():
		return d.unmarked(v, func(v cty.Value) cty.Value { return d.item(n, v, block) })
	case !v.IsKnown():
		d.probe(v, func(v cty.Value) cty.Value { return d.item(n, v, block) })
		return unknownLike(v, n.Block.Type())
	case v.IsNull():
		return cty.NullVal(n.Block.Type())
	case !isDict(v.Type()):
		return d.mismatch(n.Block.Type(), v)
	}
	return d.members(n.Block, v.AsValueMap(), d.terraform && !block)
}

// count enforces a block's limits. Unknown elements of a set may yet merge.
func (d *decoder) count(n *Nested, v cty.Value) {
	v, _ = v.Unmark()
	if d.probing || !v.IsKnown() {
		return
	}
	switch count := v.LengthInt(); {
	case count < n.MinItems && !d.partial:
		d.fail("at least %s required, not %d", blocksAre(n.MinItems), count)
	case count > n.MaxItems && n.MaxItems > 0 && (n.Nesting != NestSet || v.IsWhollyKnown()):
		d.fail("at most %s allowed, not %d", blocksAre(n.MaxItems), count)
	}
}

func blocksAre(n int) string {
	if n == 1 {
		return "1 block is"
	}
	return strconv.Itoa(n) + " blocks are"
}
