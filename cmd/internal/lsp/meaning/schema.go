package meaning

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/internal/typename"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

func nodeKinds() []stateref.Kind {
	return []stateref.Kind{stateref.Resource, stateref.Data, stateref.Action, stateref.Ephemeral}
}

func isNodeKind(word string) bool { return slices.Contains(nodeKinds(), stateref.Kind(word)) }

// catalogOf returns the schemas of the provider that a call of provider declares, or nil.
func (r *Reader) catalogOf(written, constraint string) libraries.Catalog {
	source, err := libraries.CanonicalSource(written)
	if err != nil {
		return nil
	}
	return r.project.Catalog(source, constraint)
}

// provider describes a provider. It asks for the schemas only once a field is wanted.
func (r *Reader) provider(source, constraint string) *Thing {
	key := [2]string{source, constraint}
	if r.providers[key] == nil {
		r.providers[key] = r.newProvider(source, constraint)
	}
	return r.providers[key]
}

func (r *Reader) newProvider(source, constraint string) *Thing {
	return &Thing{Kind: Module, Summary: "provider " + source, behavior: behavior{fields: sync.OnceValue(func() []*Thing {
		catalog := r.catalogOf(source, constraint)
		if catalog == nil {
			return nil
		}
		var fields []*Thing
		prefix := typename.Prefix(catalog.Types, path.Base(source))
		for _, kind := range nodeKinds() {
			fields = append(fields, types(catalog, prefix, kind))
		}
		fields = append(fields, providerFunctions(catalog))
		return slices.Concat(fields, described(providerMethods), members(lookup.Members(catalog.Config())))
	})}}
}

// types describes p.resource and its like.
func types(catalog libraries.Catalog, prefix string, kind stateref.Kind) *Thing {
	t := &Thing{Kind: Module, Name: string(kind), Summary: "the " + string(kind) + " types"}
	// The list leaves out what only a type's schema tells, since there may be thousands.
	t.fields = func() []*Thing {
		var all []*Thing
		for _, full := range catalog.Types(kind) {
			all = append(all, &Thing{Kind: Type, Name: strings.TrimPrefix(full, prefix)})
		}
		return all
	}
	t.field = func(name string) *Thing {
		for _, full := range typename.Candidates(prefix, name) {
			if schema, _ := catalog.Schema(kind, full); schema != nil {
				return nodeType(kind, name, full, schema.Block)
			}
		}
		return nil
	}
	return t
}

func nodeType(kind stateref.Kind, name, full string, block *typecheck.Block) *Thing {
	summary := string(kind) + " " + full
	node := &Thing{Kind: Node, Summary: summary, Doc: block.Description}
	node.fields = func() []*Thing { return slices.Concat(members(lookup.Members(block)), described(nodeMethods)) }
	return &Thing{Kind: Type, Name: name, Summary: summary, Doc: block.Description, Deprecated: block.Deprecated, behavior: behavior{
		params: func() []*Thing {
			settable := slices.DeleteFunc(lookup.Members(block), func(m lookup.Member) bool { return kind == stateref.Resource && isOwnID(block, m) })
			return slices.Concat([]*Thing{nodeName()}, arguments(settable), reservedArguments(kind))
		},
		result:  func(call expr) *Thing { return repeated(call, node) },
		element: func() *Thing { return node },
		fields:  func() []*Thing { return described(typeMethods) },
	}}
}

// isOwnID reports whether m is the id that many schemas call optional, though only the provider can set it.
func isOwnID(block *typecheck.Block, m lookup.Member) bool {
	return m.Name == "id" && block.Attributes["id"] != nil && block.Attributes["id"].Computed
}

func members(list []lookup.Member) []*Thing {
	things := make([]*Thing, len(list))
	for i, m := range list {
		things[i] = member(m)
	}
	return things
}

// arguments describes the members that a script can set.
func arguments(list []lookup.Member) []*Thing {
	return members(slices.DeleteFunc(list, lookup.Member.ReadOnly))
}

func member(m lookup.Member) *Thing {
	t := &Thing{
		Kind: Member, Name: m.Name, Summary: m.Summary(), Doc: m.Description, Deprecated: m.Deprecated,
		Required: m.Required, ByKeyword: true, Blank: blank(m.Type),
	}
	if m.ReadOnly() {
		t.Summary += ", computed"
	}
	if m.Type == "string" {
		t.fields = methodsOf(starlark.String(""))
		return t
	}
	inner := func() []lookup.Member {
		list := m.Members()
		for i := range list {
			list[i].Sensitive = list[i].Sensitive || m.Sensitive
		}
		return list
	}
	// A block is called to add one, and a list of one object stands for that object.
	object := &Thing{Kind: Member, Name: m.Name, Summary: "one of " + m.Name, Doc: m.Description}
	object.fields = func() []*Thing { return members(inner()) }
	t.element = func() *Thing { return object }
	if !strings.HasPrefix(m.Type, "map(") {
		t.fields = object.fields
		t.params = func() []*Thing { return arguments(inner()) }
		t.result = func(expr) *Thing { return object }
	}
	return t
}

// blank returns an empty value of a type such as "list(string)".
func blank(typeName string) string {
	switch outer, inner, _ := strings.Cut(typeName, "("); {
	case outer == "block", inner == "block)":
		return "dict()"
	case outer == "string":
		return `""`
	case outer == "number":
		return "0"
	case outer == "bool":
		return "False"
	case outer == "list", outer == "set", outer == "tuple":
		return "[]"
	case outer == "map", outer == "object":
		return "{}"
	}
	return ""
}

// providerFunctions describes p.fn.
func providerFunctions(catalog libraries.Catalog) *Thing {
	return &Thing{Kind: Module, Name: "fn", Summary: "the provider's functions", behavior: behavior{fields: func() []*Thing {
		functions := catalog.Functions()
		var all []*Thing
		for _, name := range slices.Sorted(maps.Keys(functions)) {
			all = append(all, positionalFunction(name, functions[name]))
		}
		return all
	}}}
}

// positionalFunction describes a function that takes no keywords.
func positionalFunction(name string, f *libraries.Function) *Thing {
	var params []*Thing
	var labels []string
	add := func(p libraries.Param, variadic bool, suffix string) {
		typeName := typecheck.TypeOf(p.Type).String()
		params = append(params, &Thing{Name: p.Name, Summary: typeName, Doc: p.Description, ByPosition: true, Variadic: variadic})
		labels = append(labels, p.Name+suffix+": "+typeName)
	}
	for _, p := range f.Params {
		add(p, false, "")
	}
	if f.Variadic != nil {
		add(*f.Variadic, true, "...")
	}
	return &Thing{
		Kind: Function, Name: name, Summary: name + "(" + strings.Join(labels, ", ") + ")",
		Doc: f.Description, Deprecated: f.Deprecation != "", behavior: behavior{params: func() []*Thing { return params }},
	}
}
