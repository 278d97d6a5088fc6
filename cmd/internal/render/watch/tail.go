package watch

import (
	"strings"

	"github.com/engine/engine/cmd/internal/render/text"
)

// The bounds of one step's output.
const (
	mostLines   = 200
	longestLine = 2 << 10
	largestTail = 32 << 10
	// lineCost is what a line takes beside its text, so that empty ones count too.
	lineCost = 16
)

// A tail holds the last lines that a step has printed.
type tail struct {
	lines   []string
	size    int
	omitted int
}

func (t *tail) add(printed string) {
	lines := text.Lines(printed)
	if lines == nil {
		lines = []string{""}
	}
	for _, line := range lines {
		// Without a copy, a short line would keep all the text that it was cut from.
		line = strings.Clone(shorten(text.Clean(line), longestLine))
		t.lines = append(t.lines, line)
		t.size += len(line) + lineCost
		for len(t.lines) > mostLines || t.size > largestTail {
			t.size -= len(t.lines[0]) + lineCost
			t.lines[0] = ""
			t.lines = t.lines[1:]
			t.omitted++
		}
	}
}

// drop keeps only the number of lines.
func (t *tail) drop() { *t = tail{omitted: t.omitted + len(t.lines)} }

// shorten cuts s after at most that many bytes, and marks the cut.
func shorten(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "… (the rest is in the terminal)"
}
