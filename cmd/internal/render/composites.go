package render

import (
	"cmp"
	"io"
	"strings"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/stateref"
)

// Composites writes the composites of a file.
func Composites(w io.Writer, list []lookup.Composite, style Style) error {
	p := schemaPrinter{newPrinter(w, style), style.Width}
	if len(list) == 0 {
		p.line("The file has no NAME = composite(...) at its top level.")
	}
	for i, c := range list {
		if i > 0 {
			p.line()
		}
		p.composite(c)
	}
	return p.Flush()
}

func (p schemaPrinter) composite(c lookup.Composite) {
	kind := ""
	if c.Kind != stateref.Resource {
		kind = " of kind " + string(c.Kind)
	}
	p.line(p.Paint(text.Bold, "composite "+c.Signature()), p.Paint(text.Faint, kind))
	if c.Doc != "" {
		// A docstring is laid out by its author, so it is not wrapped.
		for _, line := range text.Lines(c.Doc) {
			p.say(text.Faint, strings.TrimRight("  "+line, " "))
		}
	}
	if c.Partial {
		p.say(text.Yellow, "  Its function or options are loaded or computed, so this is only what the file writes out.")
	}
	var params, fields []member
	for _, param := range c.Params {
		params = append(params, member{
			name: param.Name, typ: cmp.Or(param.Type, "any"), required: param.Required(), traits: param.Traits(), description: param.Description,
		})
	}
	for _, name := range c.Fields {
		fields = append(fields, member{name: name})
	}
	p.section("Parameters:", params)
	p.section("Fields:", fields)
}
