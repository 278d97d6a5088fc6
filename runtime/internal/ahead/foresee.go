package ahead

import (
	"cmp"
	"slices"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/flags"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// foresee returns the reads that follow from the program and the state alone, in the order
// of their declarations. It need not know the keys of a for_each, or whether a node is
// enabled: an object is read both if its instance stays and if it is to be deleted.
//
// It leaves the doubtful ones to [Reader.Reached]: what a target needs, an object that changes
// its provider or type, and one that is not read if it turns out to be an orphan. Which member
// of a provider serves an object is taken from state, so one that changes its member is read twice.
func foresee(r *run.Run, snap *state.Snapshot, opts plan.Options) []*read {
	var reads []*read
	for _, addr := range selected(snap, opts) {
		for key, old := range snap.Entries[addr].Objects() {
			one := &read{slot: stateref.Slot{Address: addr, Deposed: key}, provider: r.Providers.Bound(old.Binding), old: old}
			if key == "" {
				one.node = r.Index.Instance(addr)
			}
			if one.provider != nil && old.Binding.Type == addr.Type && willBeRead(r, snap, opts, one) {
				reads = append(reads, one)
			}
		}
	}
	slices.SortFunc(reads, func(a, b *read) int { return cmp.Compare(a.node, b.node) })
	return reads
}

// selected returns the stored resources that the targets name, and the excludes do not.
func selected(snap *state.Snapshot, opts plan.Options) []stateref.Address {
	stored := make([]stateref.Address, 0, len(snap.Entries))
	for addr := range snap.Entries {
		if addr.Kind == stateref.Resource {
			stored = append(stored, addr)
		}
	}
	if !plan.Partial(opts) {
		return stored
	}
	targeted, excluded := covered(stored, opts.Targets), covered(stored, opts.Excludes)
	var found []stateref.Address
	for i, addr := range stored {
		if (targeted[i] || len(opts.Targets) == 0) && !excluded[i] {
			found = append(found, addr)
		}
	}
	return found
}

// covered says of each address whether one of the selectors contains it.
func covered(addresses, selectors []stateref.Address) []bool {
	found := make([]bool, len(addresses))
	if len(selectors) == 0 {
		return found
	}
	index := addrindex.New(addresses)
	seen := map[stateref.Address]bool{}
	for _, sel := range selectors {
		if seen[sel] {
			continue
		}
		seen[sel] = true
		for _, i := range index.Select(sel) {
			found[i] = true
		}
	}
	return found
}

func willBeRead(r *run.Run, snap *state.Snapshot, opts plan.Options, one *read) bool {
	if one.node == 0 {
		// A partial plan keeps the orphans that something outside it uses, and does not read them.
		return !plan.Partial(opts) && !forgotten(r, snap, one)
	}
	n := r.Program.Node(one.node)
	if !mayServe(r.Program, one.provider, n) {
		return false
	}
	return !optional(r.Program, n) || !forgotten(r, snap, one)
}

// forgotten reports whether the object would be left as it is if it were an orphan.
func forgotten(r *run.Run, snap *state.Snapshot, one *read) bool {
	return r.Index.Removed(one.slot.Address) || flags.Governing(r.Index, snap, one.slot, one.old).Retain
}

// mayServe reports whether p is the provider of n, or could be the member that n chooses.
func mayServe(program *ir.Program, p *provider.Provider, n *ir.Node) bool {
	return p.ID == n.Provider || n.ProviderKey != 0 && program.Provider(n.Provider).Library.Source == p.Decl.Library.Source
}

// optional reports whether only the walk can tell which instances n has.
func optional(p *ir.Program, n *ir.Node) bool {
	for id := n.Scope; id != 0; id = p.Scope(id).Parent {
		if p.Scope(id).Enabled != 0 {
			return true
		}
	}
	return n.Lifecycle.Enabled != 0 || p.RepeatOf(n) != 0
}
