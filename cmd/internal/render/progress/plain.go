package progress

import (
	"bufio"
	"io"
	"time"

	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
)

const (
	// flushEvery bounds the writes of a fast run, and how long a line waits.
	flushEvery = 50 * time.Millisecond
	// remindEvery keeps a log from falling silent, which some CI systems punish.
	remindEvery = 10 * time.Second
	bufferSize  = 32 << 10
)

// Plain writes a line when a change starts, while it is slow and when it ends.
// Progress is no reason to stop a run, so errors of w are ignored.
func Plain(w io.Writer, events <-chan runtime.Event, paint text.Painter) {
	out := bufio.NewWriterSize(w, bufferSize)
	write := func(line string) {
		_, _ = out.WriteString(line)
		_ = out.WriteByte('\n')
	}
	t := tracker{Painter: paint, print: write}
	reminded := time.Now()
	follow(events, flushEvery, func(e runtime.Event) {
		t.take(e)
		if e.Kind == runtime.EventStart && reported(e) {
			write(t.about(e, text.Plain, verbs(e).doing))
		}
	}, func(now time.Time) {
		if now.Sub(reminded) >= remindEvery {
			t.remind(now)
			reminded = now
		}
		_ = out.Flush()
	})
	_ = out.Flush()
}

func (t *tracker) remind(now time.Time) {
	if t.phase == "" {
		return
	}
	for _, e := range t.oldestFirst() {
		if waited := now.Sub(e.Time); waited >= slow {
			t.print(t.about(e, review.For(e.Decision).Tone, "still "+verbs(e).doing) + " after " + text.Duration(waited))
		}
	}
	if left := t.left(now); t.phase != runtime.PhaseApply || left != "" {
		t.print(t.title() + ": " + t.fraction() + " done" + left)
	}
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
