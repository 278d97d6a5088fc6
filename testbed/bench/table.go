package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// singleRun follows a time that is not a median.
	singleRun = "†"
	noFigure  = "-"
)

// A table is a workload's result, as Markdown.
type table struct {
	caption string
	// words and figures head the columns. Those of figures come last, and align to the right.
	words, figures []string
	rows           [][]string
	notes          []string
}

func newTable(caption string, words []string, figures ...string) *table {
	return &table{caption: caption, words: words, figures: figures}
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

func (t *table) String() string {
	if len(t.rows) == 0 {
		return "The flags chose nothing that this workload can run.\n"
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	var text strings.Builder
	text.WriteString(t.caption + ".\n\n")
	text.WriteString(line(slices.Concat(t.words, t.figures)))
	text.WriteString("|" + strings.Repeat("---|", len(t.words)) + strings.Repeat("--:|", len(t.figures)) + "\n")
	for _, row := range t.rows {
		text.WriteString(line(row))
	}
	if len(t.notes) > 0 {
		text.WriteString("\n" + strings.Join(t.notes, "\n") + "\n")
	}
	return text.String()
}

func seconds(d time.Duration) string {
	if d >= 10*time.Second {
		return fmt.Sprintf("%.1f", d.Seconds())
	}
	return fmt.Sprintf("%.2f", d.Seconds())
}

func megabytes(bytes int64) string { return strconv.FormatInt(bytes/1e6, 10) }

// ratio gives a as a multiple of b.
func ratio[T ~int | ~int64](a, b T) string {
	if b == 0 {
		return noFigure
	}
	times := float64(a) / float64(b)
	if times < 3 {
		return fmt.Sprintf("%.2f", times)
	}
	return fmt.Sprintf("%.1f", times)
}

// wall gives the time of commands that are run one after the other.
func (s settings) wall(commands ...*command) string {
	if len(commands[0].samples) < s.runs {
		return seconds(totalWall(commands)) + singleRun
	}
	return seconds(totalWall(commands))
}

func totalWall(commands []*command) (total time.Duration) {
	for _, c := range commands {
		total += c.median().wall
	}
	return total
}

// speedUp says how many times as fast ours is as theirs. Either may be nil.
func speedUp(ours, theirs *command) string {
	if ours == nil || theirs == nil || ours == theirs {
		return noFigure
	}
	return ratio(theirs.median().wall, ours.median().wall)
}
