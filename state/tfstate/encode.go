package tfstate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/engine/engine/internal/addrindex"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/owed"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// claimedVersion is old enough for both Terraform and OpenTofu to know it.
const claimedVersion = "1.5.7"

// A Loss is something that Terraform's state cannot hold.
type Loss struct {
	Address stateref.Address
	// What names the part that is left out, in words for people.
	What string
}

// String returns the address and what it loses.
func (l Loss) String() string { return l.Address.String() + ": " + l.What }

// Encode returns s as Terraform's state, with the same lineage and a higher serial,
// and what had to be left out, in order of address.
func Encode(s *state.Snapshot) ([]byte, []Loss, error) { return Registries{}.Encode(s) }

// Encode is [Encode] with each provider under its registry.
func (registries Registries) Encode(s *state.Snapshot) ([]byte, []Loss, error) {
	e := newEncoder(s, registries)
	f := file{
		Version: formatVersion, TerraformVersion: claimedVersion, Serial: s.Serial + 1, Lineage: s.Lineage,
		Outputs: map[string]output{}, Resources: []resource{},
	}
	for name, o := range s.Outputs {
		var err error
		f.Outputs[name], err = encodeOutput(o.Value.Value)
		if err != nil {
			return nil, nil, diag.Failf("bad-state", "output %q: %w", name, err)
		}
	}
	var last stateref.Address
	for _, a := range e.addresses {
		for deposed, o := range e.snap.Entries[a].Objects() {
			if name := a.WithKey(stateref.Key{}); name != last {
				last = name
				f.Resources = append(f.Resources, e.resource(a, o.Binding))
			}
			r := &f.Resources[len(f.Resources)-1]
			in := e.instance(a, deposed, o)
			in.Provider, _ = formatProvider(o.Binding, registries)
			if familyOf(in.Provider) != familyOf(r.Provider) {
				e.lose(a, "its provider configuration, which differs from that of the other instances")
				in.Provider = r.Provider
			}
			r.Instances = append(r.Instances, in)
		}
	}
	for i := range f.Resources {
		placeProvider(&f.Resources[i])
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(f); err != nil {
		return nil, nil, err
	}
	slices.SortFunc(e.losses, func(a, b Loss) int { return cmp.Or(a.Address.Compare(b.Address), cmp.Compare(a.What, b.What)) })
	return b.Bytes(), slices.Compact(e.losses), nil
}

// placeProvider leaves the provider where OpenTofu has it: with each instance if it has
// for_each, and otherwise with the resource.
func placeProvider(r *resource) {
	if familyOf(r.Provider) != r.Provider {
		r.Provider = ""
		return
	}
	for i := range r.Instances {
		r.Instances[i].Provider = ""
	}
}

type encoder struct {
	snap       *state.Snapshot // only what Terraform can hold
	addresses  []stateref.Address
	index      *addrindex.Index
	resolved   map[stateref.Address][]string
	losses     []Loss
	registries Registries
}

func newEncoder(s *state.Snapshot, registries Registries) *encoder {
	e := &encoder{snap: s.Clone(), registries: registries, resolved: map[stateref.Address][]string{}}
	for _, intent := range s.Intents {
		e.lose(intent.Address, "the record of an interrupted "+string(intent.Operation))
	}
	for a, entry := range s.Entries {
		for deposed, o := range entry.Objects() {
			if why := unfit(a, o.Binding); why != "" {
				e.lose(a, "the whole entry: "+why)
				e.snap.Apply(state.Record{Puts: []state.Put{{Address: a, Deposed: deposed}}})
			}
		}
	}
	e.snap.Settle() // keeps the order that passed through what is left out
	e.addresses = e.snap.Addresses()
	e.index = addrindex.New(e.addresses)
	return e
}

// Holds reports whether [Encode] keeps an object with that address and binding.
func Holds(a stateref.Address, b state.Binding) bool { return unfit(a, b) == "" }

func unfit(a stateref.Address, b state.Binding) string {
	switch {
	case a.Kind != stateref.Resource && a.Kind != stateref.Data:
		return "Terraform keeps no record of an " + string(a.Kind)
	case strings.HasPrefix(b.Library, "builtin/") && (b.Library != libraries.StdSource || !strings.HasPrefix(a.Type, "terraform_")):
		return "Terraform has no provider for " + b.Library
	case a.Type != b.Type:
		return "its move from the type " + b.Type + " is unfinished; apply first"
	}
	return ""
}

func (e *encoder) lose(a stateref.Address, what string) { e.losses = append(e.losses, Loss{a, what}) }

func (e *encoder) resource(a stateref.Address, b state.Binding) resource {
	r := resource{Module: formatModule(a.Module), Mode: "managed", Type: a.Type, Name: a.Name}
	if a.Kind == stateref.Data {
		r.Mode = "data"
	}
	var exact bool
	r.Provider, exact = formatProvider(b, e.registries)
	if !exact {
		e.lose(a, fmt.Sprintf("the provider alias %q; the configuration decides", b.Alias))
	}
	return r
}

func (e *encoder) instance(a stateref.Address, deposed string, o *state.Object) instance {
	in := instance{
		Deposed: deposed, SchemaVersion: o.SchemaVersion, Attributes: o.Attributes, Flat: o.Flat, Private: o.Private,
		Identity: o.Identity, IdentityVersion: o.IdentityVersion, Sensitive: [][]step{},
		CreateBeforeDestroy: o.CreateBeforeDestroy, SkipDestroy: o.Retain, Dependencies: e.dependencies(a, o),
	}
	if text, ok := a.Key.Text(); ok {
		in.Key = quote(text)
	} else if i, ok := a.Key.Int(); ok {
		in.Key = []byte(strconv.Itoa(i))
	}
	if o.Tainted {
		in.Status = "tainted"
	}
	for _, path := range o.Sensitive {
		// Terraform would plan an update only to take this mark off.
		if a.Type == "terraform_data" && len(path) > 0 && path[:1].String() == "output" {
			e.lose(a, "that its output is sensitive, like its input")
			continue
		}
		in.Sensitive = append(in.Sensitive, encodePath(path))
	}
	for what, has := range map[string]bool{
		"prevent_destroy, which must stay in the configuration":  o.PreventDestroy,
		"retain, but as skip_destroy, which only OpenTofu knows": o.Retain,
		"what its triggers last saw":                             len(owed.With(o.Triggers, nil))+len(o.Sightings) > 0,
		"the actions that are still due after its last change":   len(owed.In(o.Triggers)) > 0,
		"its provisioners for destroy":                           len(o.OnDestroy) > 0,
	} {
		if has {
			e.lose(a, what)
		}
	}
	return in
}

// dependencies are whole resources in Terraform, with no key at any level.
func (e *encoder) dependencies(a stateref.Address, o *state.Object) []string {
	var all []string
	for _, selector := range o.Dependencies {
		names, known := e.resolved[selector]
		if !known {
			set := map[string]bool{}
			for _, i := range e.index.Select(selector) {
				if name := e.addresses[i].Template(); hclsyntax.ValidIdentifier(name.Name) {
					set[name.String()] = true
				}
			}
			names = slices.Collect(maps.Keys(set))
			e.resolved[selector] = names
		}
		all = append(all, names...)
	}
	slices.Sort(all)
	self := a.Template().String()
	return slices.DeleteFunc(slices.Compact(all), func(name string) bool { return name == self })
}

func encodePath(path typecheck.Path) []step {
	steps := []step{}
	for _, s := range path {
		switch s := s.(type) {
		case cty.GetAttrStep:
			steps = append(steps, step{"get_attr", quote(s.Name)})
		case cty.IndexStep:
			key, err := ctyjson.Marshal(s.Key, cty.DynamicPseudoType)
			if err != nil {
				return steps
			}
			steps = append(steps, step{"index", key})
		}
	}
	return steps
}

func encodeOutput(marked cty.Value) (o output, err error) {
	v, secret := typecheck.Unmark(marked)
	o.Sensitive = len(secret) > 0
	o.Value, err = ctyjson.Marshal(v, v.Type())
	if err == nil {
		o.Type, err = ctyjson.MarshalType(v.Type())
	}
	return o, err
}

func quote(text string) json.RawMessage {
	data, _ := json.Marshal(text) // a string always encodes
	return data
}
