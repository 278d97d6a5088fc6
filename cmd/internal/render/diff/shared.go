package diff

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/engine/engine/cmd/internal/render/value"
)

// A Shared diff says what changes in an object, and nothing of which object that is.
type Shared struct {
	Lines []Line
	// Whole says that the lines are those of [Attributes].
	Whole bool
	// Digest covers the lines, and the values to which they only allude. Objects with one
	// digest change in the same way.
	Digest [sha256.Size]byte
	// Secret says that the change involves a secret, which the digest does not cover. To show
	// two such diffs as the same would either be wrong, or tell that two secrets are equal.
	Secret bool
}

// unsaid is what the lines of a diff do not show.
type unsaid struct {
	values  []*value.Value // that a line only alludes to, as in {...}
	gaps    []bool         // for each string that reads as if it had a gap, whether it has
	secret  bool
	context bool // unchanged fields, or their count
}

// Share is [Attributes] for a change that several objects may have in common.
func Share(before, after *value.Value, opts Options) Shared {
	d := differ{Options: opts, anonymous: true}
	d.attributes(before, after)
	shared := Shared{Lines: d.lines, Whole: !d.unsaid.context, Secret: d.unsaid.secret}
	var e encoding
	e.number(len(d.lines))
	for _, l := range d.lines {
		e.line(l)
	}
	for _, v := range d.unsaid.values {
		e.value(v)
	}
	for _, isGap := range d.unsaid.gaps {
		e.texts(strconv.FormatBool(isGap))
	}
	shared.Digest = sha256.Sum256(e)
	return shared
}

// allude notes values that a line does not spell out.
func (d *differ) allude(values ...*value.Value) {
	for _, v := range values {
		if v.Any(d.hides) {
			d.unsaid.secret = true
		} else {
			d.unsaid.values = append(d.unsaid.values, v)
		}
	}
}

// noteGaps tells a string with an unknown part from one that spells out the same words.
func (d *differ) noteGaps(v *value.Value) {
	if d.anonymous && strings.Contains(v.Text, value.Gap) {
		d.unsaid.gaps = append(d.unsaid.gaps, v.Sketch != value.NoSketch)
	}
}

// mask returns what stands for hidden values. One that is unknown holds no secret yet.
func (d *differ) mask(values ...*value.Value) string {
	for _, v := range values {
		if v.Kind != value.Unknown {
			d.unsaid.secret = true
		}
	}
	return Masked
}

// An encoding gives different lines and values different bytes: each part starts with its length.
type encoding []byte

func (e *encoding) number(n int) { *e = binary.AppendVarint(*e, int64(n)) }

func (e *encoding) texts(texts ...string) {
	e.number(len(texts))
	for _, s := range texts {
		e.number(len(s))
		*e = append(*e, s...)
	}
}

func (e *encoding) line(l Line) {
	e.number(l.Depth)
	if l.Forces {
		e.texts(string(l.Op), l.Text, l.Note, "forces")
	} else {
		e.texts(string(l.Op), l.Text, l.Note)
	}
}

func (e *encoding) value(v *value.Value) {
	e.number(int(v.Kind))
	e.texts(v.Text)
	e.texts(v.Keys...)
	e.number(len(v.Items))
	for _, item := range v.Items {
		e.value(item)
	}
}
