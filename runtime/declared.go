package runtime

import (
	"cmp"
	"slices"
	"sync"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// declarations finds the node that declares an address, without expanding anything.
type declarations struct {
	program *ir.Program
	// exact holds each node under its address as compiled, which lacks its late keys.
	exact map[stateref.Address]ir.NodeID
	// named gives one node for each name and each template. Few runs need it.
	named func() map[stateref.Address]ir.NodeID
	// late holds, by template, the nodes inside a composite with late keys.
	late map[stateref.Address][]ir.NodeID
}

func declare(p *ir.Program) *declarations {
	d := &declarations{
		program: p, exact: make(map[stateref.Address]ir.NodeID, len(p.Nodes)),
		named: sync.OnceValue(func() map[stateref.Address]ir.NodeID { return nodesByName(p) }), late: map[stateref.Address][]ir.NodeID{},
	}
	for i, n := range slices.Backward(p.Nodes) {
		if n.Kind == ir.Check {
			continue
		}
		id, addr := ir.NodeID(i+1), p.Address(n, nil)
		if p.RepeatIn(n.Scope) != 0 {
			d.late[addr.Template()] = append(d.late[addr.Template()], id)
		} else {
			d.exact[addr] = id
		}
	}
	return d
}

func nodesByName(p *ir.Program) map[stateref.Address]ir.NodeID {
	named := map[stateref.Address]ir.NodeID{}
	for i, n := range slices.Backward(p.Nodes) {
		if n.Kind != ir.Check {
			id, addr := ir.NodeID(i+1), p.Address(n, nil)
			named[addr.WithKey(stateref.Key{})], named[addr.Template()] = id, id
		}
	}
	return named
}

// instance returns the node that has, or may turn out to have, an instance at addr.
func (d *declarations) instance(addr stateref.Address) ir.NodeID {
	for _, id := range []ir.NodeID{d.exact[addr], d.exact[addr.WithKey(stateref.Key{})]} {
		if id != 0 && d.fits(d.program.Node(id).Repeat, d.program.Node(id).Key, addr.Key) {
			return id
		}
	}
	if len(d.late) == 0 {
		return 0
	}
	for _, id := range d.late[addr.Template()] {
		if n := d.program.Node(id); d.fits(n.Repeat, n.Key, addr.Key) && d.scopeFits(n.Scope, addr.Module.Calls()) {
			return id
		}
	}
	return 0
}

// fits reports whether a step with that repeat, or else that fixed key, can have key.
func (d *declarations) fits(repeat ir.RepeatID, fixed, key stateref.Key) bool {
	if repeat == 0 {
		return fixed == key
	}
	_, counted := key.Int()
	form := d.program.Repeat(repeat).Form
	return !key.IsZero() && (form == ir.FormScript || counted == (form == ir.FormCount))
}

func (d *declarations) scopeFits(id ir.ScopeID, calls []stateref.Call) bool {
	for _, call := range slices.Backward(calls) {
		s := d.program.Scope(id)
		if !d.fits(s.Repeat, s.Key, call.Key) {
			return false
		}
		id = s.Parent
	}
	return true
}

// owner returns the node that speaks for addr: its own or, for a dropped key, the
// for_each that had it. A mere namesake, from another turn of a loop or another
// instance of a composite, may have other flags and another provider.
func (d *declarations) owner(addr stateref.Address) ir.NodeID {
	if id := d.instance(addr); id != 0 {
		return id
	}
	if id := d.named()[addr.WithKey(stateref.Key{})]; id != 0 {
		if n := d.program.Node(id); (n.Alike || n.Repeat != 0) && d.program.Module(n.Scope, nil) == addr.Module {
			return id
		}
	}
	return 0
}

// sibling returns the node of addr or, for a dropped key, one of the same name.
func (d *declarations) sibling(addr stateref.Address) ir.NodeID {
	if id := d.instance(addr); id != 0 {
		return id
	}
	return cmp.Or(d.named()[addr.WithKey(stateref.Key{})], d.named()[addr.Template()])
}

// removedSelectors returns the absolute address of each of the program's removals.
func removedSelectors(p *ir.Program) []stateref.Address {
	selectors := make([]stateref.Address, len(p.Removals))
	for i, r := range p.Removals {
		selectors[i] = r.Address
		selectors[i].Module = p.Module(r.Scope, nil).Join(r.Address.Module)
	}
	return selectors
}
