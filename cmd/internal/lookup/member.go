// Package lookup describes what a script can be written against: the members of a
// provider's types, and the composites of a file.
//
// Start with [Resolve], [Find] or [Composites]. They work on the schemas and text that they are
// given. Nothing here runs a script, starts a provider or reads a file.
package lookup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/typecheck"
)

// A Member is an attribute or block of a schema, or a field of an attribute's objects.
type Member struct {
	Name string
	// Type leaves out the fields of objects, which are the Members: "set(object)", "list(block)".
	Type        string
	Description string

	Required, Optional, Computed     bool
	Sensitive, WriteOnly, Deprecated bool
	// MinItems and MaxItems bound the number of blocks. Zero is no bound.
	MinItems, MaxItems int

	// The members come from block or, where there is no schema for them, from object.
	block  *typecheck.Block
	object cty.Type
}

// ReadOnly reports whether only the provider can set m.
func (m Member) ReadOnly() bool { return m.Computed && !m.Optional && !m.Required }

// Traits words what sets m apart, other than that it is required or read-only.
func (m Member) Traits() []string {
	var traits []string
	add := func(when bool, trait string) {
		if when {
			traits = append(traits, trait)
		}
	}
	add(m.MinItems > 1, fmt.Sprintf("at least %d items", m.MinItems))
	add(m.MaxItems > 1, fmt.Sprintf("at most %d items", m.MaxItems))
	add(m.Optional && m.Computed, "computed if unset")
	add(m.Sensitive, "sensitive")
	add(m.WriteOnly, "write-only")
	add(m.Deprecated, "deprecated")
	return traits
}

// Summary gives the type and all traits in a line, such as "string, required, sensitive".
func (m Member) Summary() string {
	words := []string{m.Type}
	switch {
	case m.Required:
		words = append(words, "required")
	case m.ReadOnly():
		words = append(words, "read-only")
	}
	return strings.Join(append(words, m.Traits()...), ", ")
}

// Members lists what m's blocks or objects hold, in the order of [Members].
func (m Member) Members() []Member {
	if m.block != nil {
		return Members(m.block)
	}
	if m.object == cty.NilType {
		return nil
	}
	var fields []Member
	for _, name := range slices.Sorted(maps.Keys(m.object.AttributeTypes())) {
		field := Member{Name: name}
		field.Type, field.object = outline(m.object.AttributeType(name))
		fields = append(fields, field)
	}
	return fields
}

// Members lists what is required in a block, then what is optional, then what is read-only.
func Members(b *typecheck.Block) []Member {
	var list []Member
	for name, a := range b.Attributes {
		list = append(list, attributeMember(name, a))
	}
	for name, n := range b.Blocks {
		list = append(list, blockMember(name, n))
	}
	slices.SortFunc(list, func(a, b Member) int { return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Name, b.Name)) })
	return list
}

func (m Member) rank() int {
	switch {
	case m.Required:
		return 0
	case m.ReadOnly():
		return 2
	}
	return 1
}

func attributeMember(name string, a *typecheck.Attribute) Member {
	m := Member{
		Name: name, Description: a.Description,
		Required: a.Required, Optional: a.Optional, Computed: a.Computed || !a.Required && !a.Optional,
		Sensitive: a.Sensitive, WriteOnly: a.WriteOnly, Deprecated: a.Deprecated,
	}
	m.Type, m.object = outline(a.ValueType())
	if a.Nested != nil {
		m.block = a.Nested.Block
	}
	return m
}

func blockMember(name string, n *typecheck.Nested) Member {
	m := Member{
		Name: name, Type: "block", Description: n.Block.Description,
		Required: n.MinItems > 0, Optional: n.MinItems == 0, Deprecated: n.Block.Deprecated,
		MinItems: n.MinItems, MaxItems: n.MaxItems, block: n.Block,
	}
	if n.MaxItems != 1 && n.Nesting != typecheck.NestSingle && n.Nesting != typecheck.NestGroup {
		m.Type = string(n.Nesting) + "(block)"
	}
	return m
}

// outline names a type without the fields of its objects, and returns their type, if any.
func outline(ty cty.Type) (name string, object cty.Type) {
	if ty.IsObjectType() {
		return "object", ty
	}
	name = typecheck.TypeOf(ty).String()
	if !ty.IsCollectionType() {
		return name, cty.NilType
	}
	collection, _, _ := strings.Cut(name, "(")
	name, object = outline(ty.ElementType())
	return collection + "(" + name + ")", object
}

// Find follows a path of names, without indexes or keys, from a block. A member of
// something sensitive or read-only is returned as such too. The path must not be empty.
func Find(b *typecheck.Block, path ...string) (Member, error) {
	found := Member{block: b}
	for i, name := range path {
		members := found.Members()
		at := slices.IndexFunc(members, func(m Member) bool { return m.Name == name })
		if at < 0 {
			return Member{}, &NoMemberError{Within: path[:i], Name: name, Members: members}
		}
		found = members[at].within(found)
	}
	return found, nil
}

// within gives m the traits that it has by lying in parent.
func (m Member) within(parent Member) Member {
	m.Sensitive = m.Sensitive || parent.Sensitive
	m.WriteOnly = m.WriteOnly || parent.WriteOnly
	if parent.ReadOnly() {
		m.Required = false
		m.Optional = false
		m.Computed = true
	}
	return m
}

// A NoMemberError says where a path left the schema.
type NoMemberError struct {
	// Within is the part of the path that was found, and Members are what it holds.
	Within  []string
	Members []Member
	Name    string
}

func (e *NoMemberError) Error() string {
	return fmt.Sprintf("there is no attribute or block %q", e.Name)
}
