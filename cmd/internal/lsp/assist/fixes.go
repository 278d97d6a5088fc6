package assist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/engine/engine/cmd/internal/lsp/source"
	"github.com/engine/engine/internal/diag"
)

// Fixes offers edits for the diagnostics that the editor shows. Those may be older than the
// text, so a fix looks for the mistake itself, and is not offered once that is gone.
func Fixes(r Request, shown []protocol.Diagnostic) []protocol.CodeAction {
	actions := []protocol.CodeAction{}
	for _, d := range shown {
		span := source.Span{Start: r.doc.Offset(d.Range.Start), End: r.doc.Offset(d.Range.End)}
		for _, f := range []*fix{r.respell(d.Message, span), r.addRequired(d.Message, span)} {
			if f == nil {
				continue
			}
			edit := r.doc.Edit(f.span, f.text)
			if !slices.ContainsFunc(actions, func(a protocol.CodeAction) bool { return a.Edit.Changes[r.doc.URI][0] == edit }) {
				actions = append(actions, protocol.CodeAction{
					Title: f.title, Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(true),
					Edit: &protocol.WorkspaceEdit{Changes: map[string][]protocol.TextEdit{r.doc.URI: {edit}}},
				})
			}
		}
	}
	return actions
}

// A fix replaces a span by text.
type fix struct {
	title string
	span  source.Span
	text  string
}

// respell follows a "did you mean". The diagnostic may point at a call or a keyword, and
// the misspelt word lie inside. So it takes the first word from there on that the
// message names, and that is near enough to the suggestion to have caused it.
func (r Request) respell(message string, at source.Span) *fix {
	// The interpreter writes (did you mean .x?), and the engine Did you mean "x"?
	found := regexp.MustCompile(`(?i)did you mean [".]?([^"?]+)"?\?`).FindStringSubmatchIndex(message)
	if found == nil {
		return nil
	}
	meant := message[found[2]:found[3]]
	named := regexp.MustCompile(`[\pL\pN_-]+`).FindAllString(message[:found[0]], -1)
	end := r.doc.StatementAt(at.Start).End
	for _, e := range r.doc.Exprs {
		if e.Kind >= source.Number || e.Word.Start < at.Start || e.Word.End > end {
			continue
		}
		if e.Text == meant || !slices.Contains(named, e.Text) || diag.Suggest(e.Text, []string{meant}) == "" {
			continue
		}
		if e.Kind == source.Keyword && !canGive(e.In.In, meant) {
			return nil
		}
		text := spelling(meant)
		if e.Kind == source.String {
			text = strings.Replace(r.doc.Text[e.Word.Start:e.Word.End], e.Text, meant, 1)
		}
		return &fix{"Change " + e.Text + " to " + meant, e.Word, text}
	}
	return nil
}

// addRequired adds the required arguments that a call lacks. For a block that is given as a
// dict, the diagnostic points at the keyword, and the dict lies after it.
func (r Request) addRequired(message string, at source.Span) *fix {
	if !strings.Contains(message, "required") && !strings.Contains(message, "missing") {
		return nil
	}
	if call := r.doc.ExprAt(at.End); call != nil && call.Kind == source.Call {
		return r.complete(call)
	}
	keyword := r.doc.ExprAt(at.Start)
	if keyword == nil || keyword.In == nil {
		return nil
	}
	for _, e := range r.doc.Exprs {
		if (e.Kind == source.Dict || e.Calls("dict")) && keyword.In.Span.Touches(e.Word.Start) {
			if f := r.complete(e); f != nil {
				return f
			}
		}
	}
	return nil
}

// complete gives a call or dict each required argument that it lacks, with an empty value.
func (r Request) complete(brackets *source.Expr) *fix {
	var names, arguments []string
	positional := len(brackets.Positional())
	for i, p := range r.reader.Receiver(r.doc, brackets).Params() {
		key := spelling(p.Name)
		start := key + "="
		if brackets.Kind == source.Dict {
			key = p.Name
			start = `"` + key + `": `
		}
		given := p.ByPosition && i < positional || brackets.Argument(key) != nil || r.setOtherwise(brackets, key)
		if p.Required && !given && canGive(brackets, p.Name) {
			names = append(names, key)
			arguments = append(arguments, start+cmp.Or(p.Blank, "None"))
		}
	}
	if len(names) == 0 || !brackets.Closed {
		return nil
	}
	f := r.appendArguments(brackets, arguments)
	f.title = "Add " + strings.Join(names, ", ")
	return f
}

// setOtherwise reports whether a node gets an argument from a positional dict, or later on
// as in bucket.name = "a" or group.ingress(...).
func (r Request) setOtherwise(call *source.Expr, name string) bool {
	if slices.ContainsFunc(call.Positional(), func(item *source.Item) bool { return item.Value != nil && item.Value.Argument(name) != nil }) {
		return true
	}
	return slices.ContainsFunc(r.doc.Exprs, func(e *source.Expr) bool {
		if e.Kind != source.Field || e.Text != name || e.Of.Kind != source.Name {
			return false
		}
		if begins := strings.HasSuffix(strings.TrimRight(r.doc.Text[:e.Span.Start], " \t"), "\n"); !begins || e.In == nil || e.In.In != nil {
			return false
		}
		b := r.doc.Resolve(e.Of.Text, e.Span.Start)
		return b != nil && b.Value == call
	})
}

// appendArguments puts arguments after the last one, on lines of their own if that has one.
func (r Request) appendArguments(call *source.Expr, arguments []string) *fix {
	given := slices.DeleteFunc(slices.Clone(call.Items), (*source.Item).IsEmpty)
	if len(given) == 0 {
		return &fix{span: source.Span{Start: call.Word.End, End: call.Word.End}, text: strings.Join(arguments, ", ")}
	}
	last := given[len(given)-1]
	separator := ", "
	if strings.Contains(r.doc.Text[last.Span.Start:last.Code.Start], "\n") {
		separator = ",\n" + r.doc.Indent(last.Code.Start)
	}
	return &fix{span: source.Span{Start: last.Code.End, End: last.Code.End}, text: separator + strings.Join(arguments, separator)}
}
