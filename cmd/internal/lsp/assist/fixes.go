package assist

import (
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/engine/engine/cmd/internal/lsp/source"
	"github.com/engine/engine/internal/diag"
)

// Fixes offers edits for the diagnostics that the editor shows. Those may be older than the
// text, so a fix looks for the mistake itself, and is not offered once that is gone.
func Fixes(r Request, shown []protocol.Diagnostic) []protocol.CodeAction {
	actions := []protocol.CodeAction{}
	for _, d := range shown {
		message := messageOf(d)
		if isElsewhere(message) {
			continue
		}
		span := source.Span{Start: r.doc.Offset(d.Range.Start), End: r.doc.Offset(d.Range.End)}
		for _, f := range []*fix{r.respell(message, span), r.writeConstant(message, span), r.addRequired(reportedMissing(shown, d.Range), span)} {
			if f == nil {
				continue
			}
			edit := r.doc.Edit(f.span, f.text)
			if !slices.ContainsFunc(actions, func(a protocol.CodeAction) bool { return a.Edit.Changes[r.doc.URI][0] == edit }) {
				actions = append(actions, protocol.CodeAction{
					Title: f.title, Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(true),
					Edit: &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{r.doc.URI: {edit}}},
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
		if !e.Kind.CanName() || e.Word.Start < at.Start || e.Word.End > end {
			continue
		}
		if e.Text == meant || !slices.Contains(named, e.Text) || diag.Suggest(e.Text, []string{meant}) == "" {
			continue
		}
		if !canBecome(e, meant) {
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

// canBecome reports whether the code is still right with meant in the place of a word.
func canBecome(word *source.Expr, meant string) bool {
	if word.Kind != source.String && !source.IsWord(meant) {
		return false
	}
	item := word.In
	switch {
	case item == nil || item.In == nil:
		return true
	case item.In.Calls("load"):
		return !strings.HasPrefix(meant, "_")
	}
	return item.Key != word || argument(item.In, meant) == nil
}

// writeConstant follows the hint for another language's true, false or null.
func (r Request) writeConstant(message string, at source.Span) *fix {
	found := regexp.MustCompile(`^undefined: (\w+)\nWrite (True|False|None)\.`).FindStringSubmatch(message)
	word := r.doc.ExprAt(at.Start)
	if found == nil || word == nil || word.Text != found[1] {
		return nil
	}
	return &fix{"Change " + word.Text + " to " + found[2], word.Word, found[2]}
}
