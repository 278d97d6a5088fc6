package node

import (
	"slices"
	"strings"

	"github.com/engine/engine/internal/typename"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
)

// A typeIndex finds the types of one library by the names that a script writes.
type typeIndex struct {
	catalog      libraries.Catalog
	providerName string
	// prefix is empty until typePrefix has worked it out.
	prefix string
}

var nodeKinds = []stateref.Kind{stateref.Resource, stateref.Data, stateref.Action, stateref.Ephemeral}

// whereIs tells how to reach the type name, if there is one of any kind.
func (x *typeIndex) whereIs(name string) string {
	for _, kind := range nodeKinds {
		if _, schema, _ := x.lookup(kind, name); schema != nil {
			return "It is " + problem.Noun(kind) + ": write " + x.providerName + "." + string(kind) + "." + name + "."
		}
	}
	return ""
}

// lookup finds a type by its name with or without the provider's prefix.
func (x *typeIndex) lookup(kind stateref.Kind, name string) (string, *libraries.Schema, error) {
	for _, full := range typename.Candidates(x.typePrefix(), name) {
		if schema, err := x.catalog.Schema(kind, full); schema != nil || err != nil {
			return full, schema, err
		}
	}
	return "", nil, nil
}

func (x *typeIndex) typePrefix() string {
	if x.prefix == "" {
		x.prefix = typename.Prefix(x.catalog.Types, x.providerName)
	}
	return x.prefix
}

func (x *typeIndex) shortNames(kind stateref.Kind) []string {
	names := slices.Clone(x.catalog.Types(kind))
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, x.typePrefix())
	}
	return names
}
