package diff

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/engine/engine/cmd/internal/render/text"
)

// The sizes, in bytes of text, from which a value is abridged, and how much of it is then kept.
// They are far above what anyone reads, so that a policy or a manifest is shown whole.
const (
	hugeLine         = 8 << 10
	hugeBlock        = 64 << 10
	excerpt          = 80      // of a line: at its start, at its end and where it changes
	opening          = 1 << 10 // of a block
	mostOpeningLines = 20
)

// Abridge shortens the huge values among lines. Each keeps its name and its sign, and gets a note
// that counts what is left out and ends with remedy. Inner values are abridged first, so a huge
// one does not take its small neighbours with it.
func Abridge(lines []Line, remedy string) []Line {
	if size(lines) <= hugeLine {
		return lines
	}
	out := make([]Line, 0, len(lines))
	// opener holds, for each depth, the place in out of its latest line.
	opener := map[int]int{}
	for i, l := range lines {
		if len(l.Text) > hugeLine {
			l = clip(l, firstDifference(lines, i), remedy)
		}
		if l.Closes != "" {
			start := opener[l.Depth] + 1
			out = append(out[:start], abridgeBlock(out[start:], remedy)...)
		}
		opener[l.Depth] = len(out)
		out = append(out, l)
	}
	// A copy lets go of the lines that were cut off.
	return slices.Clone(out)
}

// size counts a line break for each line, since a text may consist of nothing else.
func size(lines []Line) int {
	n := len(lines)
	for _, l := range lines {
		n += len(l.Text)
	}
	return n
}

// firstDifference returns the offset at which line i departs from its other version, which is
// the added line below it or the removed one above. It is 0 if there is no such line.
func firstDifference(lines []Line, i int) int {
	if lines[i].Op == Add {
		i--
	}
	if i < 0 || i+1 == len(lines) || lines[i].Op != Remove || lines[i+1].Op != Add {
		return 0
	}
	old := lines[i].Text
	now := lines[i+1].Text
	n := 0
	for n < min(len(old), len(now)) && old[n] == now[n] {
		n++
	}
	return n
}

// clip keeps both ends of a line, and what lies around the offset of interest.
func clip(l Line, interest int, remedy string) Line {
	var kept strings.Builder
	end := 0
	omitted := 0
	for _, from := range []int{0, interest - excerpt/2, len(l.Text) - excerpt} {
		from = min(max(from, 0), len(l.Text)-excerpt)
		to := runeStart(l.Text, from+excerpt)
		from = max(runeStart(l.Text, from), end)
		if from > end {
			kept.WriteString(" ... ")
			omitted += from - end
		}
		kept.WriteString(l.Text[from:to])
		end = to
	}
	l.Text = kept.String()
	if l.Note != "" {
		l.Note += "; "
	}
	l.Note += fmt.Sprintf("%d bytes left out; %s", omitted, remedy)
	return l
}

// runeStart moves an offset back to the start of its character.
func runeStart(s string, offset int) int {
	for i := offset; i > max(0, offset-utf8.UTFMax) && i < len(s); i-- {
		if utf8.RuneStart(s[i]) {
			return i
		}
	}
	return offset
}

// abridgeBlock takes the lines between two brackets. If they are huge it keeps the first few
// elements, and one line for the rest.
func abridgeBlock(body []Line, remedy string) []Line {
	if size(body) <= hugeBlock {
		return body
	}
	depth := body[0].Depth
	cut := 0
	for i, used := 0, 0; used <= opening && i < mostOpeningLines; i++ {
		if body[i].Depth == depth && body[i].Closes == "" {
			cut = i
		}
		used += size(body[i : i+1])
	}
	rest := Line{Op: Keep, Depth: depth}
	count := map[Op]int{}
	for _, l := range body[cut:] {
		count[l.Op]++
		rest.Forces = rest.Forces || l.Forces
	}
	var changes []string
	for _, kind := range []struct {
		op   Op
		word string
	}{{Add, "added"}, {Remove, "removed"}, {Change, "changed"}} {
		if count[kind.op] > 0 {
			changes = append(changes, fmt.Sprintf("%d %s", count[kind.op], kind.word))
		}
	}
	rest.Note = text.Count(len(body)-cut, "line") + " left out"
	if len(changes) > 0 {
		rest.Note += " (" + strings.Join(changes, ", ") + ")"
	}
	rest.Note += "; " + remedy
	return append(body[:cut], rest)
}
