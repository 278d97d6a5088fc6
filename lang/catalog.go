package lang

import (
	"cmp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
)

var nodeKinds = []stateref.Kind{stateref.Resource, stateref.Data, stateref.Action, stateref.Ephemeral}

var kindNouns = map[stateref.Kind]string{
	stateref.Resource:  "a resource",
	stateref.Data:      "a data source",
	stateref.Action:    "an action",
	stateref.Ephemeral: "an ephemeral",
	stateref.Composite: "a composite",
}

// A catalog is p.resource, p.data, p.action or p.ephemeral.
type catalog struct {
	handle
	provider *provider
	kind     stateref.Kind
	// types holds each type under every name by which it was asked for.
	types map[string]*nodeType
}

func (k *catalog) String() string { return k.provider.name() + "." + string(k.kind) }

func (*catalog) Type() string { return "types" }

func (k *catalog) AttrNames() []string { return k.provider.shortNames(k.kind) }

func (k *catalog) Attr(name string) (starlark.Value, error) {
	if t := k.types[name]; t != nil {
		return t, nil
	}
	full, schema, err := k.provider.lookup(k.kind, name)
	if err != nil {
		return nil, err
	}
	if schema == nil {
		d := errorf("unknown-type", "%s has no type %q", k, name)
		return k.provider.c.noField(name, d.WithHint("%s", k.hint(name)))
	}
	t := k.types[full]
	if t == nil || t.name != full {
		t = &nodeType{catalog: k, name: full, schema: schema.Block, label: k.String() + "." + strings.TrimPrefix(full, k.provider.typePrefix())}
		k.types[full] = t
	}
	k.types[name] = t
	return t, nil
}

func (k *catalog) hint(name string) string {
	names := slices.Concat(k.AttrNames(), k.provider.catalog.Types(k.kind))
	return cmp.Or(k.provider.whereIs(name), suggest(name, names, "`print(dir("+k.String()+"))` lists the types."))
}

// whereIs tells how to reach the type name, if there is one of any kind.
func (p *provider) whereIs(name string) string {
	for _, kind := range nodeKinds {
		if _, schema, _ := p.lookup(kind, name); schema != nil {
			return "It is " + kindNouns[kind] + ": write " + p.name() + "." + string(kind) + "." + name + "."
		}
	}
	return ""
}

// lookup finds a type by its name with or without the provider's prefix.
func (p *provider) lookup(kind stateref.Kind, name string) (string, *libraries.Schema, error) {
	bare := strings.TrimSuffix(name, "_")
	for _, full := range []string{p.typePrefix() + name, name, p.typePrefix() + bare} {
		if schema, err := p.catalog.Schema(kind, full); schema != nil || err != nil {
			return full, schema, err
		}
	}
	return "", nil, nil
}

// typePrefix is "google_" for both google and google-beta.
func (p *provider) typePrefix() string {
	if p.prefixOfTypes == "" {
		p.prefixOfTypes = p.name() + "_"
		types := slices.Concat(p.catalog.Types(stateref.Resource), p.catalog.Types(stateref.Data), p.catalog.Types(stateref.Action))
		if len(types) > 0 && !slices.ContainsFunc(types, func(t string) bool { return strings.HasPrefix(t, p.prefixOfTypes) }) {
			first, _, _ := strings.Cut(types[0], "_")
			p.prefixOfTypes = first + "_"
		}
	}
	return p.prefixOfTypes
}

func (p *provider) shortNames(kind stateref.Kind) []string {
	names := slices.Clone(p.catalog.Types(kind))
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, p.typePrefix())
	}
	return names
}
