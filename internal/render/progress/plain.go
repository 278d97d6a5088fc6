package progress

import (
	"bufio"
	"io"
	"time"

	"github.com/engine/engine/internal/render/review"
	"github.com/engine/engine/internal/render/text"
	"github.com/engine/engine/runtime"
)

const (
	// flushEvery bounds the writes of a fast run, and how long a line waits.
	flushEvery = 50 * time.Millisecond
	// remindEvery keeps a log from falling silent, which some CI systems punish.
	remindEvery = 10 * time.Second
)

// Plain writes a line when a change starts, while it is slow and when it ends.
// Progress is no reason to stop a run, so errors of w are ignored.
func Plain(w io.Writer, events <-chan runtime.Event, paint text.Painter) {
	t, out := tracker{Painter: paint}, bufio.NewWriter(w)
	write := func(lines ...string) {
		for _, line := range lines {
			_, _ = out.WriteString(line + "\n")
		}
	}
	reminded := time.Now()
	follow(events, flushEvery, func(e runtime.Event) {
		write(t.take(e)...)
		if e.Kind == runtime.EventStart && reported(e) {
			write(t.about(e, text.Plain, verbs(e).doing))
		}
	}, func(now time.Time) {
		if now.Sub(reminded) >= remindEvery {
			write(t.reminders(now)...)
			reminded = now
		}
		_ = out.Flush()
	})
	_ = out.Flush()
}

func (t *tracker) reminders(now time.Time) []string {
	if t.phase == "" {
		return nil
	}
	var lines []string
	for _, e := range t.oldestFirst() {
		if waited := now.Sub(e.Time); waited >= slow {
			lines = append(lines, t.about(e, review.For(e.Decision).Tone, "still "+verbs(e).doing)+" after "+text.Duration(waited))
		}
	}
	if t.phase != runtime.PhaseApply {
		lines = append(lines, t.title()+": "+t.fraction()+" done")
	}
	return lines
}

// follow calls take for each event, and tick at each interval, until events is closed.
func follow(events <-chan runtime.Event, interval time.Duration, take func(runtime.Event), tick func(time.Time)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case e, open := <-events:
			if !open {
				return
			}
			take(e)
		case now := <-ticker.C:
			tick(now)
		}
	}
}
