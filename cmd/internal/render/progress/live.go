package progress

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
)

const (
	frameEvery = 100 * time.Millisecond
	spinner    = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	mostRows   = 10
	barWidth   = 20
)

// Live keeps a status block below the lines of finished steps, and removes it at
// the end. It changes no mode of the terminal, so a killed run leaves none behind.
func Live(w io.Writer, events <-chan runtime.Event, paint text.Painter, size func() (columns, rows int)) {
	s := screen{w: w}
	t := tracker{Painter: paint, print: func(line string) { s.finished = append(s.finished, line) }}
	follow(events, frameEvery, t.take, func(now time.Time) {
		columns, rows := size()
		// The last column stays free, since some terminals wrap on reaching it.
		s.draw(t.status(now, columns-1, rows))
	})
	s.draw(nil)
}

// status returns the totals and the longest-running steps, cut to fit.
func (t *tracker) status(now time.Time, columns, rows int) []string {
	if t.phase == "" || rows < 2 {
		return nil
	}
	lines := []string{t.headline(now, columns)}
	running := t.oldestFirst()
	shown := running[:min(len(running), mostRows, max(rows-3, 0))]
	for _, e := range shown {
		lines = append(lines, t.row(e, now, columns))
	}
	if rest := len(running) - len(shown); rest > 0 && len(shown) > 0 {
		lines = append(lines, t.Paint(text.Faint, text.Cut(fmt.Sprintf("  and %d more", rest), columns)))
	}
	return lines
}

func (t *tracker) headline(now time.Time, columns int) string {
	elapsed := now.Sub(t.began)
	title := spin(elapsed) + " " + t.title()
	counts := t.fraction() + " done"
	if more := review.Totals(review.Total{N: len(t.running), What: "running"}, review.Total{N: t.failed, What: "failed"}); more != "" {
		counts += ", " + more
	}
	counts += "  " + clock(elapsed)
	if left := t.left(now); text.Width(title+"  "+counts+left) <= columns {
		counts += left
	}
	room := columns - text.Width(title+"  "+counts)
	switch {
	case room < 0:
		return text.Cut(title+" "+t.fraction()+" "+clock(elapsed), columns)
	case room >= barWidth+2 && t.total > 0:
		counts = bar(t.Painter, int64(t.done), int64(t.total)) + "  " + counts
	}
	return t.Paint(text.Bold, title) + "  " + counts
}

func spin(elapsed time.Duration) string {
	frames := []rune(spinner)
	return string(frames[int(max(elapsed, 0)/frameEvery)%len(frames)])
}

func bar(p text.Painter, done, total int64) string {
	filled := int(min(done, total) * barWidth / total)
	return p.Paint(text.Green, strings.Repeat("█", filled)) + p.Paint(text.Faint, strings.Repeat("░", barWidth-filled))
}

// row gives up the verb, and then the start of the address, as room runs out.
func (t *tracker) row(e runtime.Event, now time.Time, columns int) string {
	action := review.For(e.Decision)
	name := text.Clean(nameOf(e))
	waited := " " + clock(now.Sub(e.Time))
	lead := "  " + verbs(e).doing + " "
	if text.Width(lead+name+waited) > columns {
		lead = "  " + strings.TrimLeft(action.Symbol+" ", " ")
	}
	room := columns - text.Width(lead+waited)
	if room < 1 {
		return text.CutLeft(name, columns)
	}
	return t.Paint(action.Tone, lead) + text.CutLeft(name, room) + t.Paint(text.Faint, waited)
}

func (t *tracker) title() string {
	switch {
	case t.draining:
		return "Stopping"
	case t.phase == runtime.PhaseApply:
		return "Applying"
	case t.phase == runtime.PhaseRefresh:
		return "Refreshing"
	case t.phase == runtime.PhaseDiscover:
		return "Discovering"
	}
	return "Planning"
}

// fraction allows for a plan's total, which is only an estimate.
func (t *tracker) fraction() string {
	if t.total == 0 {
		return strconv.Itoa(t.done)
	}
	return fmt.Sprintf("%d/%d", t.done, max(t.total, t.done+t.failed+len(t.running)))
}

func clock(d time.Duration) string { return max(d, 0).Truncate(time.Second).String() }
