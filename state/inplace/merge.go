package inplace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/owed"
	"github.com/engine/engine/state"
	"github.com/engine/engine/state/tfstate"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// encode returns snap as Terraform's state with that serial.
func encode(snap *state.Snapshot, serial uint64, registries tfstate.Registries) ([]byte, error) {
	plain := snap.Clone()
	plain.Serial = serial - 1 // Encode counts on from it
	// Terraform does not mask copies of a secret, and would plan an update only to unmask them.
	eachObject(snap, func(at slot, o *state.Object) {
		if len(o.Masked) == 0 {
			return
		}
		unmasked := *o
		unmasked.Sensitive = slices.DeleteFunc(slices.Clone(o.Sensitive), func(path typecheck.Path) bool {
			return slices.ContainsFunc(o.Masked, func(masked typecheck.Path) bool { return samePath(masked, path) })
		})
		at.put(plain, &unmasked)
	})
	linkPastDataSources(plain)
	data, _, err := registries.Encode(plain)
	return data, err
}

// linkPastDataSources makes each resource also depend on those that it uses through a data source.
// Terraform orders deletes only by the edges between resources, since it stores indirect ones too.
func linkPastDataSources(snap *state.Snapshot) {
	resources := snap.Clone()
	eachObject(snap, func(at slot, _ *state.Object) {
		if at.address.Kind == stateref.Data {
			at.put(resources, nil)
		}
	})
	resources.Settle() // keeps the order that passed through what is removed
	eachObject(resources, func(at slot, o *state.Object) {
		if direct := at.of(snap).Dependencies; !slices.Equal(direct, o.Dependencies) {
			linked := *o
			linked.Dependencies = slices.Concat(direct, o.Dependencies)
			at.put(snap, &linked)
		}
	})
}

func samePath(a, b typecheck.Path) bool { return cty.Path(a).Equals(cty.Path(b)) }

// viewOf returns what Terraform sees of a state of ours, which can be compared with its own.
func viewOf(snap *state.Snapshot) (*state.Snapshot, error) {
	data, err := encode(snap, 1, tfstate.Registries{})
	if err != nil {
		return nil, err
	}
	return tfstate.Decode(data)
}

// A slot is where one object lies in a state.
type slot struct {
	address stateref.Address
	deposed string
}

func (s slot) of(snap *state.Snapshot) *state.Object { return snap.Object(s.address, s.deposed) }

func (s slot) put(snap *state.Snapshot, o *state.Object) {
	snap.Apply(state.Record{Puts: []state.Put{{Address: s.address, Deposed: s.deposed, Object: o}}})
}

func (s slot) String() string {
	if s.deposed == "" {
		return s.address.String()
	}
	return fmt.Sprintf("%s (deposed %s)", s.address, s.deposed)
}

func eachObject(snap *state.Snapshot, visit func(slot, *state.Object)) {
	for address, entry := range snap.Entries {
		for deposed, o := range entry.Objects() {
			visit(slot{address, deposed}, o)
		}
	}
}

// merged is the result of [merge].
type merged struct {
	snap *state.Snapshot
	// differs says that Terraform has changed an object or an output, and not only its notes on one.
	differs bool
	// conflicts describes the objects that both sides changed, and no side was chosen for.
	conflicts []string
}

// merge returns ours with the changes that lead from base to theirs. With a, b and c for the
// content of one object:
//
//	base  ours  theirs  result
//	a     b     a       b
//	a     a     c       c
//	a     b     b       b
//	a     b     c       a conflict, unless keep chooses
//
// Any of them may be "no object". What Terraform cannot hold is in none of its states, and stays.
func merge(base, ours, theirs *state.Snapshot, keep Side) (merged, error) {
	baseView, err := viewOf(base)
	if err != nil {
		return merged{}, err
	}
	ourView := baseView
	if ours != base {
		ourView, err = viewOf(ours)
		if err != nil {
			return merged{}, err
		}
	}
	slots := map[slot]bool{}
	for _, snap := range []*state.Snapshot{baseView, theirs} {
		eachObject(snap, func(at slot, _ *state.Object) { slots[at] = true })
	}

	m := merged{snap: ours.Clone()}
	tookContent := false
	for at := range slots {
		was := at.of(baseView)
		mine := at.of(ourView)
		now := at.of(theirs)
		theyChanged := !sameContent(was, now)
		m.differs = m.differs || theyChanged
		switch {
		case was.Equal(now), mine == nil && now == nil:
		case sameContent(mine, now):
			at.put(m.snap, withTheirNotes(at.of(ours), mine, now, theirs.Serial))
		case !theyChanged:
		case sameContent(was, mine), keep == Terraform, at.address.Kind == stateref.Data:
			at.put(m.snap, withOurFlags(now, at.of(ours), theirs.Serial))
			tookContent = true
		case keep == neither:
			m.conflicts = append(m.conflicts, fmt.Sprintf("%s: the engine %s, and Terraform %s", at, deed(was, mine), deed(was, now)))
		}
	}
	slices.Sort(m.conflicts)
	m.snap.Settle()
	if tookContent {
		forgetTriggers(m.snap)
	}
	m.takeOutputs(baseView, ourView, theirs)
	return m, nil
}

// takeOutputs knows no conflict, since every apply works the outputs out again.
func (m *merged) takeOutputs(base, ours, theirs *state.Snapshot) {
	same := func(a, b state.Output) bool { return a.Value.RawEquals(b.Value.Value) }
	if maps.EqualFunc(base.Outputs, theirs.Outputs, same) {
		return
	}
	m.differs = true
	outputs := maps.Clone(theirs.Outputs)
	for name, output := range theirs.Outputs {
		if mine, ok := ours.Outputs[name]; ok && same(mine, output) {
			outputs[name] = m.snap.Outputs[name] // it has the description, and finer marks
		}
	}
	m.snap.Outputs = outputs
}

// sameContent reports whether a and b, which may be nil, say the same of a real object.
func sameContent(a, b *state.Object) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.SchemaVersion == b.SchemaVersion && a.Tainted == b.Tainted && maps.Equal(a.Flat, b.Flat) && sameJSON(a.Attributes, b.Attributes)
}

// sameJSON overlooks the order of keys, and how text is escaped.
func sameJSON(a, b json.RawMessage) bool {
	parse := func(data []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // it was part of a valid state, or is empty
		return value
	}
	return bytes.Equal(a, b) || reflect.DeepEqual(parse(a), parse(b))
}

// withTheirNotes returns our object with what Terraform has changed of its record, other than
// the content. seen is what Terraform would see of our object.
func withTheirNotes(ours, seen, theirs *state.Object, serial uint64) *state.Object {
	o := *ours
	o.Private = theirs.Private
	o.Identity = theirs.Identity
	o.IdentityVersion = theirs.IdentityVersion
	o.CreateBeforeDestroy = theirs.CreateBeforeDestroy
	o.Retain = theirs.Retain
	if seen.Binding != theirs.Binding {
		o.Binding = theirs.Binding
		o.Applied = ""
	}
	if !slices.Equal(seen.Dependencies, theirs.Dependencies) {
		o.Dependencies = theirs.Dependencies
		o.Linked = serial
	}
	if !slices.EqualFunc(seen.Sensitive, theirs.Sensitive, samePath) {
		o.Sensitive = slices.Concat(theirs.Sensitive, ours.Masked)
	}
	return &o
}

// withOurFlags returns Terraform's object with what still holds of ours. Either may be nil. The
// rest of our record, such as a provisioner's arguments, was about other content.
func withOurFlags(theirs, ours *state.Object, serial uint64) *state.Object {
	if theirs == nil {
		return nil
	}
	o := *theirs
	o.Linked = serial
	if ours == nil {
		return &o
	}
	o.PreventDestroy = ours.PreventDestroy
	// Terraform knows nothing of the actions that are still due, so it has not run them.
	o.Triggers = owed.With(nil, owed.In(ours.Triggers))
	if ours.Binding.Library == o.Binding.Library && ours.Binding.Alias == o.Binding.Alias {
		o.Binding.Bare = ours.Binding.Bare
	}
	return &o
}

// forgetTriggers drops what triggers last saw. Terraform has acted on its own changes as far as
// it meant to, and they must not fire a second time. The actions that are due stay so.
func forgetTriggers(snap *state.Snapshot) {
	eachObject(snap.Clone(), func(at slot, o *state.Object) {
		if len(o.Triggers)+len(o.Sightings) > 0 {
			without := *o
			without.Triggers = owed.With(nil, owed.In(o.Triggers))
			without.Sightings = nil
			at.put(snap, &without)
		}
	})
}

// deed says what became of an object, with the ID by which to find it.
func deed(was, now *state.Object) string {
	verb := "changed it"
	switch {
	case now == nil:
		return "removed it"
	case was == nil:
		verb = "created it"
	}
	var attributes struct{ ID string }
	secret := slices.ContainsFunc(now.Sensitive, func(path typecheck.Path) bool { return len(path) == 0 || path[:1].String() == "id" })
	if secret || json.Unmarshal(now.Attributes, &attributes) != nil || attributes.ID == "" {
		return verb
	}
	return fmt.Sprintf("%s (id %q)", verb, attributes.ID)
}
