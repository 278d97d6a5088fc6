package assist

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/source"
	"github.com/engine/engine/cmd/internal/lsp/workspace"
	"github.com/engine/engine/diagnostics"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/lang"
)

// maxDiagnostics bounds the list for one document. A loop can make a million mistakes.
const maxDiagnostics = 500

// Diagnostics words a report as the command line would.
func Diagnostics(report workspace.Report, open document.Set) []protocol.Diagnostic {
	list := []protocol.Diagnostic{}
	files := map[string]*document.Document{}
	for _, problem := range report.Problems[:min(len(report.Problems), maxDiagnostics)] {
		d := cmdline.Scope{}.Explain(diagnostics.From(problem.Diagnostic)[0])
		shown := protocol.Diagnostic{
			Range:    report.Document.Range(spanAt(report.Document, problem.At)),
			Severity: severity(d),
			Code:     protocol.String(d.Code),
			Source:   protocol.NewOptional("engine"),
			Message:  protocol.String(message(d, problem.At != d.Pos)),
		}
		notes := d.Related
		if problem.At != d.Pos {
			notes = slices.Insert(slices.Clone(notes), 0, diag.Note{Pos: d.Pos, Text: d.Summary})
		}
		for _, note := range notes {
			if files[note.Pos.File] == nil {
				files[note.Pos.File] = open.Read(ospath.From(report.Dir, note.Pos.File))
			}
			if file := files[note.Pos.File]; file != nil {
				shown.RelatedInformation = append(shown.RelatedInformation,
					protocol.DiagnosticRelatedInformation{Location: file.Location(spanAt(file, note.Pos)), Message: note.Text})
			}
		}
		list = append(list, shown)
	}
	return list
}

// severity makes a hint of what is no fault of the script's.
func severity(d *diag.Diagnostic) protocol.DiagnosticSeverity {
	switch {
	case errors.Is(d, workspace.ErrNotInstalled), errors.Is(d, lang.ErrPartlyChecked), d.Code == "unavailable":
		return protocol.DiagnosticSeverityHint
	case d.Warning:
		return protocol.DiagnosticSeverityWarning
	}
	return protocol.DiagnosticSeverityError
}

func message(d *diag.Diagnostic, elsewhere bool) string {
	first := []string{d.Address, d.Summary}
	if elsewhere {
		first = slices.Insert(first, 0, d.Pos.String())
	}
	return joined("\n", joined(": ", first...), d.Detail, d.Hint)
}

// messageOf returns the text of a diagnostic that the editor shows. One in Markdown is another server's, and has none.
func messageOf(d protocol.Diagnostic) string {
	text, _ := d.Message.(protocol.String)
	return string(text)
}

// isElsewhere reports whether a message begins with the place of a mistake that is not where it is shown.
func isElsewhere(message string) bool {
	return regexp.MustCompile(`^[^\n"]+:\d+:\d+: `).MatchString(message)
}

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// spanAt widens a diagnostic's position to what it is about. The interpreter points at the
// bracket of a call, and at the dot of a field.
func spanAt(d *document.Document, pos diag.Pos) source.Span {
	offset := d.OffsetOf(pos)
	if strings.HasPrefix(d.Text[offset:], ".") {
		offset++
	}
	if e := d.ExprAt(offset); e != nil && e.Word.Start < e.Word.End {
		switch e.Kind {
		case source.Call:
			return source.Span{Start: e.Span.Start, End: e.Word.Start}
		case source.Index:
			return source.Span{Start: e.Word.Start, End: e.Span.End}
		}
		return e.Word
	}
	// A syntax error lies at the end of a token as often as at its start.
	rest := strings.TrimLeftFunc(d.Text[offset:], func(r rune) bool { return !unicode.IsSpace(r) })
	span := source.Span{Start: offset, End: len(d.Text) - len(rest)}
	if span.Start == span.End {
		code := strings.TrimRightFunc(d.Text[:offset], unicode.IsSpace)
		span = source.Span{Start: len(strings.TrimRightFunc(code, func(r rune) bool { return !unicode.IsSpace(r) })), End: len(code)}
	}
	return span
}
