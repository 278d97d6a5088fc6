package diff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/engine/engine/cmd/internal/render/value"
)

// contextLines is how many unchanged lines are kept on each side of a change.
const contextLines = 2

func multiline(s string) bool { return strings.Contains(strings.TrimSuffix(s, "\n"), "\n") }

// strings writes the change between two texts that have a structure or several
// lines, and reports whether they do.
func (d *differ) strings(at spot, before, after *value.Value) bool {
	format, old, now := documents(before, after)
	if format != "" && !value.Equal(old, now) {
		d.document(at, format, func(at spot) { d.change(at, old, now) })
		return true
	}
	if format != "" {
		at.note = "the same " + strings.ToUpper(format) + ", written differently"
	}
	if !multiline(before.Text) && !multiline(after.Text) {
		if format != "" {
			d.allude(before, after)
			d.leaf(at, Change, format+"(...)")
		}
		return format != ""
	}
	if after.Sketch != value.NoSketch && strings.Contains(before.Text, value.Gap) {
		return false // a line with a gap would pass for an old one that spells out the same words
	}
	d.noteGaps(after)
	d.enclose(at, Change, "<<EOT", "EOT", func(in spot) { d.textLines(in, before.Text, after.Text) })
	return true
}

// documents parses two texts of one format. Comments can carry meaning, so YAML
// whose comments changed is left to be compared as text.
func documents(before, after *value.Value) (format string, old, now *value.Value) {
	old = before.Document()
	now = after.Document()
	if old != nil && now != nil {
		return "json", old, now
	}
	// A gap may hold line breaks or punctuation, on which the structure of YAML depends.
	if multiline(before.Text) && multiline(after.Text) && after.Sketch == value.NoSketch {
		old, oldComments := value.ParseYAML(before.Text)
		now, nowComments := value.ParseYAML(after.Text)
		if old != nil && now != nil && slices.Equal(oldComments, nowComments) {
			return "yaml", old, now
		}
	}
	return "", nil, nil
}

// document wraps the name of a format around what write writes.
func (d *differ) document(at spot, format string, write func(spot)) {
	at.label = at.label + format + "("
	at.suffix = ")" + at.suffix
	write(at)
}

func (d *differ) wholeText(at spot, op Op, v *value.Value) {
	if parsed := v.Document(); parsed != nil {
		d.document(at, "json", func(at spot) { d.whole(at, op, parsed) })
		return
	}
	d.enclose(at, op, "<<EOT", "EOT", func(in spot) { d.verbatim(in, op, slices.Collect(strings.Lines(v.Text))) })
}

func (d *differ) textLines(at spot, before, after string) {
	old := slices.Collect(strings.Lines(before))
	now := slices.Collect(strings.Lines(after))
	next := 0
	lead := 0
	for _, hunk := range lcs.DiffLines(old, now) {
		d.context(at, old[next:hunk.Start], lead, contextLines)
		d.verbatim(at, Remove, old[hunk.Start:hunk.End])
		d.verbatim(at, Add, now[hunk.ReplStart:hunk.ReplEnd])
		next = hunk.End
		lead = contextLines
	}
	d.context(at, old[next:], lead, 0)
}

// context writes the first and last of some unchanged lines, and folds the rest.
func (d *differ) context(at spot, lines []string, first, last int) {
	if len(lines) <= first+last+1 {
		d.verbatim(at, Keep, lines)
		return
	}
	d.verbatim(at, Keep, lines[:first])
	d.fold(at, len(lines)-first-last, "line")
	d.verbatim(at, Keep, lines[len(lines)-last:])
}

func (d *differ) verbatim(at spot, op Op, lines []string) {
	d.lines = slices.Grow(d.lines, len(lines)+at.depth+1) // with the brackets that close it
	for _, line := range lines {
		content, ended := strings.CutSuffix(line, "\n")
		out := Line{Op: op, Depth: at.depth, Text: content}
		if !ended {
			out.Note = "no newline at the end"
		}
		d.lines = append(d.lines, out)
	}
}
