package value

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Gap stands for what is unknown: a whole value, or a part of a string.
const Gap = "(known after apply)"

// A Sketch says whether a string has a [Gap] in its text for each part that is unknown.
type Sketch uint8

// The kinds of [Sketch].
const (
	NoSketch Sketch = iota
	TextSketch
	// JSONSketch is JSON in which each gap is one value, or lies within a string.
	JSONSketch
)

// Draw gives the unknown string at path its known parts, between each two of which lies a gap.
// A path to a set means one of its unknown elements. Nothing happens where anything is hidden,
// or if a part spells out [Gap], which could then not be told from a real one.
func (v *Value) Draw(path cty.Path, parts []string, kind Sketch) {
	switch {
	case v == nil || v.Hidden:
	case len(path) > 0:
		v.Step(path[0]).Draw(path[1:], parts, kind)
	case v.Kind == Set:
		v.At(slices.IndexFunc(v.Items, func(item *Value) bool { return item.Kind == Unknown })).Draw(nil, parts, kind)
	case v.Kind == Unknown && !slices.ContainsFunc(parts, spellsGap):
		*v = Value{Kind: String, Text: strings.Join(parts, Gap), Sketch: kind}
	}
}

func spellsGap(part string) bool { return strings.Contains(part, Gap) }

// Document is [ParseJSON] for a string, whose gaps stay unknown.
func (v *Value) Document() *Value {
	switch v.Sketch {
	case NoSketch:
		return ParseJSON(v.Text)
	case TextSketch:
		return nil
	}
	document := ParseJSON(quoteGaps(v.Text))
	if document != nil {
		document.reopenGaps()
	}
	return document
}

// quoteGaps makes a string of each gap that stands for a whole value.
func quoteGaps(text string) string {
	var out strings.Builder
	inString := false
	escaped := false
	for i, part := range strings.Split(text, Gap) {
		if i > 0 && inString {
			out.WriteString(Gap)
		} else if i > 0 {
			out.WriteString(`"` + Gap + `"`)
		}
		out.WriteString(part)
		for _, c := range part {
			if c == '"' && !escaped {
				inString = !inString
			}
			escaped = c == '\\' && !escaped
		}
	}
	return out.String()
}

func (v *Value) reopenGaps() {
	if v.Text == Gap {
		*v = Value{Kind: Unknown}
	}
	if strings.Contains(v.Text, Gap) {
		v.Sketch = TextSketch
	}
	for _, item := range v.Items {
		item.reopenGaps()
	}
}
