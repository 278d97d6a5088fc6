package assist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/meaning"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// reportedMissing lists the arguments that the diagnostics at one place ask for. The text
// alone cannot tell, since an argument may come from a dict or from a later assignment.
func reportedMissing(shown []protocol.Diagnostic, at protocol.Range) []string {
	// The first form is the engine's, and the second the interpreter's.
	asks := regexp.MustCompile(`(\w+): this (?:argument|block|member) is required|missing \d+ arguments? \((.*)\)`)
	var names []string
	for _, d := range shown {
		if found := asks.FindStringSubmatch(messageOf(d)); found != nil && d.Range == at && !isElsewhere(messageOf(d)) {
			names = append(names, strings.Split(found[1]+found[2], ", ")...)
		}
	}
	return names
}

// addRequired adds missing arguments to a call. For a block that is given as a dict, the
// diagnostic points at the keyword, and the dict lies after it.
func (r Request) addRequired(missing []string, at source.Span) *fix {
	if call := r.doc.ExprAt(at.End); call != nil && call.Kind == source.Call {
		return r.complete(call, missing)
	}
	keyword := r.doc.ExprAt(at.Start)
	if keyword == nil || keyword.In == nil {
		return nil
	}
	// A dict that takes keys from another may only seem to lack one, so it comes last.
	var written, merged []*source.Expr
	for _, e := range r.doc.Exprs {
		switch {
		case e.Kind != source.Dict && !e.Calls("dict"), !keyword.In.Span.Touches(e.Word.Start):
		case len(e.Positional()) == 0:
			written = append(written, e)
		case e.Kind == source.Call:
			merged = append(merged, e)
		}
	}
	for _, e := range slices.Concat(written, merged) {
		if f := r.complete(e, missing); f != nil {
			return f
		}
	}
	return nil
}

// complete gives a call or dict those of the missing arguments that it takes and lacks.
func (r Request) complete(brackets *source.Expr, missing []string) *fix {
	var names, arguments []string
	for _, p := range r.reader.Receiver(r.doc, brackets).Params() {
		if !p.Required || !p.ByKeyword || !slices.Contains(missing, p.Name) || argument(brackets, p.Name) != nil {
			continue
		}
		start := spelling(p.Name) + "="
		if brackets.Kind == source.Dict {
			start = `"` + p.Name + `": `
		}
		names = append(names, p.Name)
		arguments = append(arguments, start+r.blank(p, brackets.Span.Start))
	}
	if len(names) == 0 || !brackets.Closed {
		return nil
	}
	f := r.insertArguments(brackets, arguments)
	f.title = "Add " + strings.Join(names, ", ")
	return f
}

// blank returns a value for a parameter, to be filled in. A block gets what it requires in
// turn. A parameter such as aws gets the provider of that name, if there is one.
func (r Request) blank(p *meaning.Thing, offset int) string {
	if b := r.doc.Resolve(p.Name, offset); p.Blank == "" && b != nil && b.Statement.End <= offset {
		if t := r.reader.Of(r.doc, b.Name); t != nil && t.Kind == meaning.Module {
			return p.Name
		}
	}
	if p.Blank != "dict()" {
		return cmp.Or(p.Blank, "None")
	}
	var arguments []string
	for _, inner := range p.Params() {
		if inner.Required {
			arguments = append(arguments, spelling(inner.Name)+"="+r.blank(inner, offset))
		}
	}
	return "dict(" + strings.Join(arguments, ", ") + ")"
}

// insertArguments puts keywords last, or else before the * or ** that they may not follow.
// They get lines of their own if their neighbor has one.
func (r Request) insertArguments(call *source.Expr, arguments []string) *fix {
	insert := func(offset int, text string) *fix {
		return &fix{span: source.Span{Start: offset, End: offset}, text: text}
	}
	given := slices.DeleteFunc(slices.Clone(call.Items), (*source.Item).IsEmpty)
	if len(given) == 0 {
		return insert(call.Word.End, strings.Join(arguments, ", "))
	}
	spread := r.doc.Spread(call)
	neighbor := cmp.Or(spread, given[len(given)-1])
	separator := ", "
	if strings.Contains(r.doc.Text[neighbor.Span.Start:neighbor.Code.Start], "\n") {
		separator = ",\n" + r.doc.Indent(neighbor.Code.Start)
	}
	if spread != nil {
		return insert(spread.Code.Start, strings.Join(arguments, separator)+separator)
	}
	return insert(neighbor.Code.End, separator+strings.Join(arguments, separator))
}
