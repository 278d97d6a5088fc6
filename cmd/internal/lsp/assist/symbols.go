package assist

import (
	"slices"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// A symbol is a line of a document's outline.
type symbol struct {
	name, detail string
	kind         protocol.SymbolKind
	whole, word  source.Span
}

// Symbols outlines a document: its functions, globals, nodes, outputs and rules. It goes by
// the text alone, with that of the files that are loaded, so it waits for no provider.
func Symbols(r Request) []protocol.DocumentSymbol {
	d := r.doc
	var all []symbol
	assigned := map[*source.Expr]bool{}
	for _, b := range d.Bindings {
		s := symbol{name: b.Name.Text, kind: protocol.SymbolKindVariable, whole: b.Statement, word: b.Name.Word}
		declared, declares := r.declaration(b.Value)
		switch {
		case b.Module != nil, b.Target > 0, b.ParameterOf != nil:
			continue
		case b.Function != nil:
			s.kind = protocol.SymbolKindFunction
		case declares:
			s.kind = declared.kind
			s.detail = declared.name
			assigned[b.Value] = true
		case b.Scope != nil:
			continue
		case b.Value.Calls("composite"):
			s.kind = protocol.SymbolKindClass
		case b.Value.Calls("provider"):
			s.kind = protocol.SymbolKindModule
		}
		all = append(all, s)
	}
	for _, e := range d.Exprs {
		if s, ok := r.declaration(e); ok && !assigned[e] {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b symbol) int { return a.whole.Start - b.whole.Start })
	return nest(d, all)
}

// declaration describes a call that declares a node, a composite's instance, an input, an output, a module or a rule.
func (r Request) declaration(call *source.Expr) (symbol, bool) {
	if call == nil || call.Kind != source.Call {
		return symbol{}, false
	}
	callee := call.Of
	s := symbol{name: callee.Text, kind: protocol.SymbolKindObject, whole: call.Span, word: callee.Word}
	name := call.Given("name", 0)
	switch {
	case call.Calls("input"):
		s.kind = protocol.SymbolKindConstant
	case call.Calls("output"):
		s.kind = protocol.SymbolKindProperty
	case call.Calls("module"), call.Calls("rule"):
	case callee.Kind == source.Field && callee.Of.Kind == source.Field && slices.Contains([]string{"resource", "data", "action", "ephemeral"}, callee.Of.Text):
		s.name = callee.Of.Text + "." + callee.Text
		name = call.Given("", 0) // Its name= is one of the provider's arguments.
	case r.isComposite(callee):
		name = call.Given("", 0) // Its name= is one of the composite's parameters.
	default:
		return symbol{}, false
	}
	if text, ok := name.Literal(); ok {
		s.name += " " + text
	}
	return s, true
}

// isComposite reports whether callee is a name that this file, or one that it loads, gives a composite.
func (r Request) isComposite(callee *source.Expr) bool {
	b := r.doc.Resolve(callee.Text, callee.Word.Start)
	if callee.Kind != source.Name || b == nil {
		return false
	}
	_, b = r.reader.Follow(r.doc, b)
	return b.Value.Calls("composite")
}

// nest puts below each function the symbols that lie in it. They are in order.
func nest(d *document.Document, symbols []symbol) []protocol.DocumentSymbol {
	nested := []protocol.DocumentSymbol{}
	for len(symbols) > 0 {
		s := symbols[0]
		end := 1
		for s.kind == protocol.SymbolKindFunction && end < len(symbols) && symbols[end].whole.Start < s.whole.End {
			end++
		}
		shown := protocol.DocumentSymbol{Name: s.name, Detail: &s.detail, Kind: s.kind, Range: d.Range(s.whole), SelectionRange: d.Range(s.word)}
		if end > 1 {
			shown.Children = nest(d, symbols[1:end])
		}
		nested = append(nested, shown)
		symbols = symbols[end:]
	}
	return nested
}
