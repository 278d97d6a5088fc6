// Package document holds the text of the files that an editor has open, and converts
// between the three ways to name a place in one: a byte offset, the protocol's line and
// UTF-16 unit, and a diagnostic's line and character.
package document

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/cmd/internal/lsp/source"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/textfile"
)

const byteOrderMark = "\ufeff"

// A Document is one version of a file. It never changes.
type Document struct {
	URI uri.URI
	// Path is empty for a document that is no file, such as one that was never saved.
	Path    string
	Version int32
	// File holds the text without a byte-order mark, and with "\n" for every line ending.
	// Offsets count the bytes of that text.
	*source.File

	marked     bool
	lineEnding string
	lineStarts []int
	composites func() []lookup.Composite
}

// New returns a document with the text that the editor sent.
func New(name uri.URI, version int32, text string) *Document {
	d := &Document{URI: name, Path: PathOf(name), Version: version, lineEnding: "\n", lineStarts: []int{0}}
	d.marked = strings.HasPrefix(text, byteOrderMark)
	if strings.Contains(text, "\r\n") {
		d.lineEnding = "\r\n"
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(textfile.WithoutMark(text))
	d.File = source.Parse(text)
	d.composites = sync.OnceValue(d.findComposites)
	for i := range len(text) {
		if text[i] == '\n' {
			d.lineStarts = append(d.lineStarts, i+1)
		}
	}
	return d
}

// line returns where a line starts, and its text. Beyond the last line, that is the end.
func (d *Document) line(number int) (start int, text string) {
	if number >= len(d.lineStarts) {
		return len(d.Text), ""
	}
	start = d.lineStarts[max(number, 0)]
	text, _, _ = strings.Cut(d.Text[start:], "\n")
	return start, text
}

// Offset returns the place of p. A position beyond its line means the end of that line.
func (d *Document) Offset(p protocol.Position) int {
	start, text := d.line(int(p.Line))
	units := d.unitsBefore(int(p.Line))
	for i, r := range text {
		if units >= int(p.Character) {
			return start + i
		}
		units += utf16.RuneLen(r)
	}
	return start + len(text)
}

// OffsetOf returns the place of a diagnostic in this document.
func (d *Document) OffsetOf(p diag.Pos) int {
	start, text := d.line(int(p.Line) - 1)
	column := int32(1)
	for i := range text {
		if column >= p.Col {
			return start + i
		}
		column++
	}
	return start + len(text)
}

// unitsBefore counts what the editor has on a line before the line's text.
func (d *Document) unitsBefore(line int) int {
	if d.marked && line == 0 {
		return 1
	}
	return 0
}

// Position is the inverse of [Document.Offset].
func (d *Document) Position(offset int) protocol.Position {
	line, exact := slices.BinarySearch(d.lineStarts, offset)
	if !exact {
		line--
	}
	units := d.unitsBefore(line)
	for _, r := range d.Text[d.lineStarts[line]:offset] {
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(line), Character: uint32(units)}
}

// Range returns a span as the editor counts.
func (d *Document) Range(s source.Span) protocol.Range {
	return protocol.Range{Start: d.Position(s.Start), End: d.Position(s.End)}
}

// Location returns a span as the editor names it.
func (d *Document) Location(s source.Span) protocol.Location {
	return protocol.Location{URI: d.URI, Range: d.Range(s)}
}

// Edit returns the edit that replaces a span by text, with the document's line endings.
func (d *Document) Edit(s source.Span, text string) protocol.TextEdit {
	return protocol.TextEdit{Range: d.Range(s), NewText: strings.ReplaceAll(text, "\n", d.lineEnding)}
}
