// Package render writes everything that a user sees.
//
// Secrets are masked unless [Style.ShowSensitive] is set, and text from users and
// providers is escaped, so that it cannot control a terminal. Each function that
// returns an error returns the first that its writer gave.
package render

import (
	"bufio"
	"io"
	"strings"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
)

// A Style says how output looks.
type Style struct {
	Color         bool
	ShowSensitive bool
	// Detail says how much of a plan is written.
	Detail Detail
	// Width is the terminal's, in columns, or zero if there is none.
	Width int
	// Scope completes the commands that hints name.
	Scope cmdline.Scope
	// TerraformTotals ends a plan with Terraform's line, which its wrappers look for.
	TerraformTotals bool
}

// A Detail says how much of a plan is written.
type Detail = review.Detail

// The levels of detail.
const (
	Folded = review.Folded
	Full   = review.Full
	Brief  = review.Brief
)

// Clean returns s as one line that is safe to print on a terminal.
func Clean(s string) string { return text.Clean(s) }

// CleanLines is [Clean] for text whose line breaks are kept.
func CleanLines(s string) string { return text.CleanLines(s) }

// A printer writes paragraphs of painted lines.
type printer struct {
	*bufio.Writer
	text.Painter
	started bool
}

func newPrinter(w io.Writer, style Style) *printer {
	return &printer{Writer: bufio.NewWriterSize(w, 32<<10), Painter: text.Painter(style.Color)}
}

// line writes parts that are constants or come from Paint.
func (p *printer) line(parts ...string) {
	p.write(parts...)
	p.write("\n")
	p.started = true
}

// write starts or continues a line.
func (p *printer) write(parts ...string) {
	for _, part := range parts {
		_, _ = p.WriteString(part) // Flush reports the error
	}
}

func (p *printer) indent(unit string, depth int) {
	for range depth {
		p.write(unit)
	}
}

func (p *printer) say(tone text.Tone, s string) { p.line(p.Paint(tone, s)) }

// paragraph leaves a blank line, unless nothing has been written.
func (p *printer) paragraph() {
	if p.started {
		p.line()
	}
}

func (p *printer) heading(tone text.Tone, s string) {
	p.paragraph()
	p.say(tone.Strong(), s)
}

// diff writes lines with their signs.
func (p *printer) diff(lines []diff.Line) {
	for _, l := range lines {
		sign := text.Plain
		content := text.Plain
		switch l.Op {
		case diff.Add:
			sign = text.Green
		case diff.Remove:
			sign = text.Red
		case diff.Change:
			sign = text.Yellow
		}
		if l.Op != diff.Change {
			content = sign
		}
		shown := p.Paint(content, l.Text)
		remarks := p.remarks(l)
		gap := " "
		if shown == "" && remarks == "" {
			if l.Op == diff.Keep {
				p.line()
				continue
			}
			gap = ""
		}
		p.indent("    ", l.Depth+1)
		p.line(p.Paint(sign, string(l.Op)), gap, shown, remarks)
	}
}

// values writes lines that show no change.
func (p *printer) values(indent string, lines []diff.Line) {
	for _, l := range lines {
		p.write(indent)
		p.indent("  ", l.Depth)
		p.line(text.Clean(l.Text), p.remarks(l))
	}
}

func (p *printer) remarks(l diff.Line) string {
	var out string
	if l.Forces {
		out = "  " + p.Paint(text.Red.Strong(), "# forces replacement")
	}
	if l.Note != "" {
		out += "  " + p.Paint(text.Faint, "# "+l.Note)
	}
	if l.Text == "" {
		return strings.TrimLeft(out, " ")
	}
	return out
}
