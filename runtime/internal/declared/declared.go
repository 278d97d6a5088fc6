// Package declared finds the node that declares an address, without expanding anything.
// A key that is not known while compiling counts as possible.
package declared

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/selector"
	"github.com/engine/engine/stateref"
)

// An Index answers for one program. It is safe for concurrent use.
type Index struct {
	program *ir.Program
	// exact holds each node under its address as compiled, which lacks its late keys.
	exact map[stateref.Address]ir.NodeID
	// named gives one node for each name and each template. Few runs need it.
	named func() map[stateref.Address]ir.NodeID
	// late holds, by template, the nodes inside a composite with late keys.
	late map[stateref.Address][]ir.NodeID
	// withMeta holds the nodes that [Index.WithMeta] chooses from.
	withMeta func() map[metaKey][]*ir.Node
	removals []Removal
	// removed holds the selectors of removals.
	removed *selector.Set
	imports map[stateref.Address][]ir.Import
}

// A Removal is a removed statement with an absolute address.
type Removal struct {
	Selector stateref.Address
	Pos      diag.Pos
}

// New indexes p.
func New(p *ir.Program) *Index {
	x := &Index{
		program:  p,
		exact:    make(map[stateref.Address]ir.NodeID, len(p.Nodes)),
		named:    sync.OnceValue(func() map[stateref.Address]ir.NodeID { return nodesByName(p) }),
		withMeta: sync.OnceValue(func() map[metaKey][]*ir.Node { return nodesWithMeta(p) }),
		late:     map[stateref.Address][]ir.NodeID{},
		imports:  map[stateref.Address][]ir.Import{},
	}
	for i, n := range slices.Backward(p.Nodes) {
		if n.Kind == ir.Check {
			continue
		}
		addr := p.Address(n, nil)
		if p.RepeatIn(n.Scope) != 0 {
			x.late[addr.Template()] = append(x.late[addr.Template()], ir.NodeID(i+1))
		} else {
			x.exact[addr] = ir.NodeID(i + 1)
		}
	}
	var removed []stateref.Address
	for _, r := range p.Removals {
		absolute := r.Address
		absolute.Module = p.Module(r.Scope, nil).Join(r.Address.Module)
		x.removals = append(x.removals, Removal{absolute, r.Pos})
		removed = append(removed, absolute)
	}
	x.removed = selector.NewSet(removed)
	for _, im := range p.Imports {
		x.imports[im.Template] = append(x.imports[im.Template], im)
	}
	return x
}

func nodesByName(p *ir.Program) map[stateref.Address]ir.NodeID {
	named := map[stateref.Address]ir.NodeID{}
	for i, n := range slices.Backward(p.Nodes) {
		if n.Kind != ir.Check {
			addr := p.Address(n, nil)
			named[addr.WithKey(stateref.Key{})] = ir.NodeID(i + 1)
			named[addr.Template()] = ir.NodeID(i + 1)
		}
	}
	return named
}

// Program returns the program that x indexes.
func (x *Index) Program() *ir.Program { return x.program }

// Instance returns the node that has, or may turn out to have, an instance at addr.
func (x *Index) Instance(addr stateref.Address) ir.NodeID {
	for _, id := range []ir.NodeID{x.exact[addr], x.exact[addr.WithKey(stateref.Key{})]} {
		if id != 0 && x.fits(x.program.Node(id).Repeat, x.program.Node(id).Key, addr.Key) {
			return id
		}
	}
	if len(x.late) == 0 {
		return 0
	}
	for _, id := range x.late[addr.Template()] {
		if n := x.program.Node(id); x.fits(n.Repeat, n.Key, addr.Key) && x.scopeFits(n.Scope, addr.Module.Calls()) {
			return id
		}
	}
	return 0
}

// fits reports whether a node or call with that repeat, or else that fixed key, can have key.
func (x *Index) fits(repeat ir.RepeatID, fixed, key stateref.Key) bool {
	if repeat == 0 {
		return fixed == key
	}
	_, counted := key.Int()
	form := x.program.Repeat(repeat).Form
	return !key.IsZero() && (form == ir.FormScript || counted == (form == ir.FormCount))
}

func (x *Index) scopeFits(id ir.ScopeID, calls []stateref.Call) bool {
	for _, call := range slices.Backward(calls) {
		s := x.program.Scope(id)
		if !x.fits(s.Repeat, s.Key, call.Key) {
			return false
		}
		id = s.Parent
	}
	return true
}

// Owner returns the node that speaks for addr: its own or, for a dropped key, the
// for_each that had it. A mere sibling, from another turn of a loop or another
// instance of a composite, may have other flags and another provider.
func (x *Index) Owner(addr stateref.Address) ir.NodeID {
	if id := x.Instance(addr); id != 0 {
		return id
	}
	if id := x.named()[addr.WithKey(stateref.Key{})]; id != 0 {
		if n := x.program.Node(id); (n.Alike || n.Repeat != 0) && x.program.Module(n.Scope, nil) == addr.Module {
			return id
		}
	}
	return 0
}

// Sibling returns the node of addr or, for a dropped key, one of the same name.
func (x *Index) Sibling(addr stateref.Address) ir.NodeID {
	if id := x.Instance(addr); id != 0 {
		return id
	}
	return cmp.Or(x.named()[addr.WithKey(stateref.Key{})], x.named()[addr.Template()])
}

// Lifecycle returns the settings of the sibling of addr, which may be none.
func (x *Index) Lifecycle(addr stateref.Address) ir.Lifecycle {
	if id := x.Sibling(addr); id != 0 {
		return x.program.Node(id).Lifecycle
	}
	return ir.Lifecycle{}
}

// Compiled yields the address of each node that lies in no composite with late keys.
func (x *Index) Compiled() iter.Seq[stateref.Address] { return maps.Keys(x.exact) }

// Suggest returns a hint for an address that the program does not declare, or "".
func (x *Index) Suggest(addr stateref.Address) string { return selector.Suggest(addr, x.Compiled()) }

// Removals returns the program's removed statements.
func (x *Index) Removals() []Removal { return x.removals }

// Removed reports whether a removed statement covers addr.
func (x *Index) Removed(addr stateref.Address) bool { return x.removed.Contains(addr) }

// Teardown returns the provisioners that a removed block has for addr, or nil.
func (x *Index) Teardown(addr stateref.Address) []ir.Provisioner {
	for _, t := range x.program.Teardowns {
		absolute := t.Address
		absolute.Module = x.program.Module(t.Scope, nil).Join(t.Address.Module)
		if absolute.Contains(addr) {
			return t.Provisioners
		}
	}
	return nil
}

// StillDeclared returns the error for an instance that r covers and the program declares.
func (r Removal) StillDeclared(addr stateref.Address) *diag.Diagnostic {
	return diag.Errorf(r.Pos, "removed-declared", "%s is removed, but still declared", addr).
		WithHint("Delete its declaration, or this statement.")
}

// Imports returns the import blocks that may name addr.
func (x *Index) Imports(addr stateref.Address) []ir.Import {
	if len(x.imports) == 0 {
		return nil
	}
	return x.imports[addr.Template()]
}

// Call returns the address of a composite call under frame.
func Call(p *ir.Program, id ir.ScopeID, frame *ir.Frame) stateref.Address {
	s := p.Scope(id)
	a := stateref.Address{Module: p.Module(s.Parent, frame), Kind: stateref.Composite, Name: s.Name, Key: s.Key}
	if bound := frame.Up(s.Repeat); bound != nil {
		a.Key = bound.Key
	}
	return a
}
