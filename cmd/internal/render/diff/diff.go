// Package diff turns values, and changes between them, into lines that a
// terminal or a page can show. No line holds a hidden value.
package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/typecheck"
)

// An Op says what happens to the part on a [Line].
type Op string

// The operations, as they are printed.
const (
	Keep   Op = " "
	Add    Op = "+"
	Remove Op = "-"
	Change Op = "~"
)

// What stands for a value that cannot be shown.
const (
	Masked  = "(sensitive value)"
	Unknown = value.Gap
)

// A Line is one line of a diff. Its texts may hold control characters.
type Line struct {
	Op    Op
	Depth int
	Text  string
	// Note is a remark beside Text or, if that is empty, in place of folded lines.
	Note   string
	Forces bool // the change forces a replacement
	Closes Op   // that of the line whose bracket this one closes
}

// Options shape a diff.
type Options struct {
	ShowSensitive bool
	// Forces lists the paths whose change forces a replacement.
	Forces []typecheck.Path
	// Notes holds a remark for some top-level attributes.
	Notes map[string]string
	// FoldBlanks folds changes between null and empty, which the SDKs of providers
	// report for most unset arguments when an object is read or replaced.
	FoldBlanks bool
}

// Attributes compares two versions of an object, either of which may be null.
// The caller has passed them to [value.Conceal].
func Attributes(before, after *value.Value, opts Options) []Line {
	const usual = 8
	d := differ{Options: opts, lines: make([]Line, 0, usual)}
	d.attributes(before, after)
	return d.lines
}

func (d *differ) attributes(before, after *value.Value) {
	at := spot{forces: d.Forces}
	switch {
	case before.IsNull() && after.IsNull():
	case before.IsNull() && d.opens(after):
		d.wholeFields(at, Add, after)
	case after.IsNull() && d.opens(before):
		d.wholeFields(at, Remove, before)
	case d.opens(before) && d.opens(after):
		d.fields(at, before, after)
	default:
		d.change(at, unset(before), unset(after))
	}
}

// Named compares two versions of one value, either of which may be absent.
func Named(label string, before, after *value.Value, opts Options) []Line {
	d := differ{Options: opts, literal: true}
	d.change(spot{label: label}, before, after)
	return d.lines
}

// Show returns the lines of v with nothing left out, the first after label.
func Show(label string, v *value.Value, showSensitive bool) []Line {
	d := differ{Options: Options{ShowSensitive: showSensitive}, literal: true}
	d.whole(spot{label: label}, Keep, v)
	return d.lines
}

// ShowAttributes returns the lines of the attributes that an object has set.
func ShowAttributes(v *value.Value, showSensitive bool) []Line {
	d := differ{Options: Options{ShowSensitive: showSensitive}}
	if d.opens(v) {
		d.wholeFields(spot{}, Keep, v)
	} else {
		d.whole(spot{}, Keep, v)
	}
	return d.lines
}

type differ struct {
	Options
	// literal keeps unset fields, which matter where no schema put them there.
	literal bool
	// anonymous leaves out the unchanged fields, and their count, which differ from object to object.
	anonymous bool

	lines  []Line
	unsaid unsaid
}

// A spot is where in the output a value is written.
type spot struct {
	depth  int
	label  string // what precedes the value
	suffix string // what follows it
	note   string
	forces []typecheck.Path // relative to here
	member bool             // of a set, so only its values say which one it is
	listed bool             // it is an element of a list or set
}

// below returns the spot of the part under a key or index.
func (p spot) below(key string) spot {
	child := spot{depth: p.depth}
	for _, path := range p.forces {
		if len(path) == 0 {
			continue
		}
		if name, ok := value.StepName(path[0]); ok && name == key {
			child.forces = append(child.forces, path[1:])
		}
	}
	return child
}

func (p spot) inside() spot {
	return spot{depth: p.depth + 1, forces: p.forces, member: p.member, listed: p.listed}
}

func (p spot) forcedHere() bool {
	return slices.ContainsFunc(p.forces, func(path typecheck.Path) bool { return len(path) == 0 })
}

func (d *differ) hides(v *value.Value) bool { return v != nil && v.Hidden && !d.ShowSensitive }

func (d *differ) opens(v *value.Value) bool { return v.Keyed() && !d.hides(v) }

// leaf writes a value that takes one line.
func (d *differ) leaf(at spot, op Op, shown string) {
	d.lines = append(d.lines, Line{Op: op, Depth: at.depth, Text: at.label + shown + at.suffix, Note: at.note, Forces: len(at.forces) > 0})
}

// enclose writes what body writes between an opening and a closing line.
func (d *differ) enclose(at spot, op Op, opening, closing string, body func(spot)) {
	first := len(d.lines)
	d.lines = append(d.lines, Line{Op: op, Depth: at.depth, Text: at.label + opening, Note: at.note, Forces: at.forcedHere()})
	body(at.inside())
	// A path may lead to no line, such as one into a set.
	if len(at.forces) > 0 && !slices.ContainsFunc(d.lines[first:], func(l Line) bool { return l.Forces }) {
		d.lines[first].Forces = true
	}
	d.lines = append(d.lines, Line{Op: Keep, Depth: at.depth, Text: closing + at.suffix, Closes: op})
}

func (d *differ) fold(at spot, n int, noun string) {
	if n > 0 {
		d.lines = append(d.lines, Line{Op: Keep, Depth: at.depth, Note: text.Count(n, "unchanged "+noun)})
	}
}

// change writes the difference between two values, either of which may be absent.
func (d *differ) change(at spot, before, after *value.Value) {
	switch {
	case before == nil:
		d.whole(at, Add, after)
	case after == nil:
		d.whole(at, Remove, before)
	case d.hides(before) || d.hides(after):
		d.secret(at, before, after)
	case before.Keyed() && after.Keyed():
		d.enclose(at, Change, "{", "}", func(in spot) { d.fields(in, before, after) })
	case before.Sequence() && after.Sequence():
		d.enclose(at, Change, "[", "]", func(in spot) { d.elements(in, before, after) })
	case value.Equal(before, after):
		at.note = sensitivityNote(before, after, at.note)
		d.whole(at, Change, after)
	case before.Kind == value.String && after.Kind == value.String && d.strings(at, before, after):
	default:
		d.swap(at, before, after)
	}
}

func (d *differ) secret(at spot, before, after *value.Value) {
	shown := d.mask(before, after)
	switch {
	case value.Equal(before, after):
		at.note = sensitivityNote(before, after, at.note)
	case after.Kind == value.Unknown:
		shown += " -> " + Unknown
	}
	d.leaf(at, Change, shown)
}

func sensitivityNote(before, after *value.Value, otherwise string) string {
	switch {
	case after.Secret && !before.Secret:
		return "same value, now sensitive"
	case before.Secret && !after.Secret:
		return "same value, no longer sensitive"
	}
	return otherwise
}

// longChange is the width from which an old and a new value get a line each.
const longChange = 80

// swap writes two values that have no parts in common.
func (d *differ) swap(at spot, before, after *value.Value) {
	old, oldFits := d.inline(before)
	now, nowFits := d.inline(after)
	switch {
	case oldFits && nowFits && (len(old)+len(now) <= longChange || after.Kind == value.Unknown):
		d.leaf(at, Change, old+" -> "+now)
	case after.Kind == value.Unknown:
		// The old value would be long, and says nothing about the new one.
		d.allude(before)
		d.leaf(at, Change, brief(before)+" -> "+now)
	default:
		d.whole(spot{depth: at.depth, label: at.label, suffix: at.suffix}, Remove, before)
		d.whole(at, Add, after)
	}
}

func brief(v *value.Value) string {
	switch {
	case v.Keyed():
		return "{...}"
	case v.Sequence():
		return "[" + text.Count(len(v.Items), "element") + "]"
	}
	return "(" + text.Count(len(text.Lines(v.Text)), "line") + " of text)"
}

// same reports whether there is no change to show, in content or in marks.
func same(a, b *value.Value) bool { return value.Equal(a, b) && sameMarks(a, b) }

func sameMarks(a, b *value.Value) bool {
	if a.IsNull() {
		return true
	}
	return a.Secret == b.Secret && (a.Secret || slices.EqualFunc(a.Items, b.Items, sameMarks))
}

func unset(v *value.Value) *value.Value {
	if v.IsNull() {
		return nil
	}
	return v
}

// A column writes keys with their equals signs aligned.
type column struct {
	width    int
	quoteAll bool
}

func newColumn(keys []string, quoteAll bool) column {
	const widest = 40
	c := column{quoteAll: quoteAll}
	for _, key := range keys {
		if n := text.Width(c.spell(key)); n <= widest {
			c.width = max(c.width, n)
		}
	}
	return c
}

func (c column) spell(key string) string {
	if c.quoteAll || key == "" || strings.ContainsFunc(key, endsName) {
		return strconv.Quote(key)
	}
	return key
}

func (c column) label(key string) string {
	key = c.spell(key)
	return key + strings.Repeat(" ", max(0, c.width-text.Width(key))) + " = "
}

func endsName(r rune) bool {
	return r != '_' && r != '-' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
}
