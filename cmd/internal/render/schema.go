package render

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// Schema writes the arguments and attributes of one type of a library.
func Schema(w io.Writer, library libraries.Info, kind stateref.Kind, name string, block *typecheck.Block, style Style) error {
	p := schemaPrinter{newPrinter(w, style), style.Width}
	p.line(p.Paint(text.Bold, string(kind)+" "+name), p.Paint(text.Faint, " from "+libraryName(library)))
	if block.Deprecated {
		p.say(text.Yellow, "This type is deprecated.")
	}
	p.description("", block.Description)
	arguments, attributes := split(members(block))
	p.section("Arguments:", arguments)
	p.section("Attributes (read-only):", attributes)
	return p.Flush()
}

// SchemaMember writes one member of a type or a provider's arguments, which path names, with all that it holds.
func SchemaMember(w io.Writer, library libraries.Info, path string, m lookup.Member, style Style) error {
	p := schemaPrinter{newPrinter(w, style), style.Width}
	p.line(p.Paint(text.Bold, path), p.Paint(text.Faint, " from "+libraryName(library)))
	p.members("  ", rows([]lookup.Member{m}), true)
	return p.Flush()
}

// Matches writes what a search has found in one library.
func Matches(w io.Writer, library libraries.Info, found lookup.Matches, style Style) error {
	p := schemaPrinter{newPrinter(w, style), style.Width}
	p.say(text.Bold, "provider "+libraryName(library))
	var types, functions []member
	for _, t := range found.Types {
		types = append(types, member{name: t.Name, description: t.Description})
	}
	p.section("Types:", types)
	if len(found.Members) > 0 {
		p.heading(text.Plain, "Arguments and attributes:")
	}
	for _, in := range found.Members {
		var list []member
		for _, hit := range in.Hits {
			list = append(list, row(hit.Path, hit.Member))
		}
		p.members("  ", list, true)
		if in.More > 0 {
			p.say(text.Faint, fmt.Sprintf("  and %d more in %s; name it to see them all", in.More, in.Owner))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found.Functions)) {
		functions = append(functions, functionRow(name, found.Functions[name]))
	}
	p.section("Functions:", functions)
	return p.Flush()
}

func functionRow(name string, f *libraries.Function) member {
	return member{name: name + signature(f), description: f.Description}
}

// Catalog writes the arguments of a library, and the names of all that it offers.
func Catalog(w io.Writer, library libraries.Info, catalog libraries.Catalog, style Style) error {
	p := schemaPrinter{newPrinter(w, style), style.Width}
	p.say(text.Bold, "provider "+libraryName(library))
	p.section("Arguments:", members(catalog.Config()))
	titles := []string{"Resources:", "Data sources:", "Actions:", "Ephemeral resources:"}
	for i, kind := range lookup.Kinds() {
		var list []member
		for _, name := range catalog.Types(kind) {
			list = append(list, member{name: lookup.TypeName(kind, name)})
		}
		p.section(titles[i], list)
	}
	var functions []member
	for _, name := range slices.Sorted(maps.Keys(catalog.Functions())) {
		functions = append(functions, functionRow(name, catalog.Functions()[name]))
	}
	p.section("Functions:", functions)
	return p.Flush()
}

func libraryName(l libraries.Info) string { return strings.TrimSpace(l.Source + " " + l.Version) }

func signature(f *libraries.Function) string {
	var params []string
	for _, param := range f.Params {
		params = append(params, param.Name+" "+typeName(param.Type))
	}
	if f.Variadic != nil {
		params = append(params, f.Variadic.Name+" ..."+typeName(f.Variadic.Type))
	}
	return "(" + strings.Join(params, ", ") + ") " + typeName(f.Returns)
}

func typeName(ty cty.Type) string { return typecheck.TypeOf(ty).String() }

// A member is one row of a schema: an attribute, a block or an input.
type member struct {
	name, typ          string
	required, readOnly bool
	traits             []string
	description        string
	children           []member
}

func (m *member) trait(when bool, s string) {
	if when {
		m.traits = append(m.traits, s)
	}
}

func members(b *typecheck.Block) []member { return rows(lookup.Members(b)) }

func rows(list []lookup.Member) []member {
	var all []member
	for _, m := range list {
		r := row(m.Name, m)
		r.children = rows(m.Members())
		all = append(all, r)
	}
	return all
}

// row leaves out what m holds.
func row(name string, m lookup.Member) member {
	return member{name: name, typ: m.Type, required: m.Required, readOnly: m.ReadOnly(), traits: m.Traits(), description: m.Description}
}

func split(list []member) (settable, readOnly []member) {
	if i := slices.IndexFunc(list, func(m member) bool { return m.readOnly }); i >= 0 {
		return list[:i], list[i:]
	}
	return list, nil
}

type schemaPrinter struct {
	*printer
	width int
}

func (p schemaPrinter) section(title string, list []member) {
	if len(list) > 0 {
		p.heading(text.Plain, title)
		p.members("  ", list, false)
	}
}

func (p schemaPrinter) members(indent string, list []member, markReadOnly bool) {
	width := 0
	for _, m := range list {
		width = max(width, text.Width(m.name))
	}
	for _, m := range list {
		row := indent + p.Paint(text.Bold, m.name)
		if m.typ != "" {
			row += text.Pad("", width-text.Width(m.name)) + "  " + p.Paint(text.Cyan, m.typ)
		}
		if m.required {
			row += ", " + p.Paint(text.Yellow, "required")
		}
		m.trait(m.readOnly && markReadOnly, "read-only")
		for _, trait := range m.traits {
			row += ", " + text.Clean(trait)
		}
		p.line(row)
		p.description(indent+"    ", m.description)
		p.members(indent+"    ", m.children, !m.readOnly)
	}
}

// markdownLink matches the links in providers' descriptions, which are shown as their text.
var markdownLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([^][]+)\]\((?:https?:/)?/[^()\s]*\)`) })

func (p schemaPrinter) description(indent, s string) {
	for _, line := range text.Wrap(markdownLink().ReplaceAllString(s, "$1"), p.width-len(indent)-1) {
		if line != "" {
			p.line(indent, p.Paint(text.Faint, line))
		}
	}
}
