package progress

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

func applying(kind runtime.EventKind, name string, d runtime.Decision) runtime.Event {
	a := stateref.Address{Kind: stateref.Resource, Type: "db", Name: name}
	return runtime.Event{Kind: kind, Phase: runtime.PhaseApply, Time: time.Now(), Address: a, Decision: d}
}

// play sends a run of 12 seconds, and calls midway while one step is still running.
func play(midway func()) <-chan runtime.Event {
	events := make(chan runtime.Event)
	go func() {
		defer close(events)
		events <- runtime.Event{Kind: runtime.EventBegin, Phase: runtime.PhaseApply, Total: 3}
		events <- applying(runtime.EventStart, "slow", runtime.Create)
		events <- applying(runtime.EventStart, "quick", runtime.Destroy)
		events <- applying(runtime.EventDone, "quick", runtime.Destroy)
		events <- applying(runtime.EventStart, "bad", runtime.Rerun)
		output := applying(runtime.EventOutput, "bad", runtime.Rerun)
		output.Text = "no such table"
		events <- output
		events <- applying(runtime.EventFailed, "bad", runtime.Rerun)
		events <- runtime.Event{Kind: runtime.EventDraining, Phase: runtime.PhaseApply, Text: "a step failed"}
		time.Sleep(12*time.Second + frameEvery/4)
		midway()
		done := applying(runtime.EventDone, "slow", runtime.Create)
		done.Elapsed = 12 * time.Second
		events <- done
		events <- runtime.Event{Kind: runtime.EventEnd, Phase: runtime.PhaseApply}
	}()
	return events
}

func TestPlain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		Plain(&out, play(func() {}), false)
		const want = `db.slow: creating
db.quick: destroying
db.quick: destroyed in 0ms
db.bad: running
db.bad | no such table
db.bad: failed after 0ms
Stopping: a step failed. Waiting for 1 running step.
db.slow: still creating after 10s
db.slow: created in 12s
Slowest steps:
  12s    db.slow
`
		if out.String() != want {
			t.Errorf("got:\n%s", &out)
		}
	})
}

// A terminal acts on the codes that a screen writes.
type terminal struct {
	rows []string
	row  int
}

func (m *terminal) Write(p []byte) (int, error) {
	for _, token := range regexp.MustCompile("\x1b\\[\\d*[A-Z]|[\r\n]|[^\x1b\r\n]+").FindAllString(string(p), -1) {
		for len(m.rows) <= m.row {
			m.rows = append(m.rows, "")
		}
		var up int
		if _, err := fmt.Sscanf(token, "\x1b[%dA", &up); err == nil {
			m.row -= up
			continue
		}
		switch token {
		case "\r", eraseLine:
		case "\n":
			m.row++
		case eraseBelow:
			m.rows = m.rows[:m.row]
		default:
			m.rows[m.row] = token
		}
	}
	return len(p), nil
}

func (m *terminal) String() string { return strings.TrimSpace(strings.Join(m.rows, "\n")) }

func TestLiveLeavesOnlyFinishedLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const before = "db.quick: destroyed in 0ms\ndb.bad | no such table\ndb.bad: failed after 0ms\nStopping: a step failed. Waiting for 1 running step.\n"
		var m terminal
		var during string
		events := play(func() { synctest.Wait(); during = m.String() })
		Live(&m, events, false, func() (int, int) { return 80, 24 })
		if want := before + "⠋ Stopping  ██████░░░░░░░░░░░░░░  1/3 done, 1 running, 1 failed  12s\n  creating db.slow 12s"; during != want {
			t.Errorf("during the run:\n%s", during)
		}
		if want := before + "db.slow: created in 12s\nSlowest steps:\n  12s    db.slow"; m.String() != want {
			t.Errorf("after it:\n%s", &m)
		}
	})
}

func TestStatusFitsEveryTerminal(t *testing.T) {
	var tr tracker
	tr.take(runtime.Event{Kind: runtime.EventBegin, Phase: runtime.PhaseApply, Total: 1000})
	for i := range 30 {
		tr.take(applying(runtime.EventStart, strings.Repeat("名前", i), runtime.Create))
	}
	for columns := range 130 {
		rows := columns%15 + 2
		lines := tr.status(time.Now(), columns, rows)
		if len(lines) == 0 || len(lines) >= rows {
			t.Errorf("%d lines in %d rows", len(lines), rows)
		}
		for _, line := range lines {
			if text.Width(line) > columns {
				t.Errorf("%q is wider than %d columns", line, columns)
			}
		}
	}
}

func TestJSONLinesCarryTheirVersion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := JSON(&out, play(func() {})); err != nil {
			t.Fatal(err)
		}
		var types []string
		for line := range strings.Lines(out.String()) {
			var e event
			if err := json.Unmarshal([]byte(line), &e); err != nil || e.Version != 1 {
				t.Errorf("%s: %v", line, err)
			}
			types = append(types, e.Type)
		}
		const done = `{"version":1,"type":"done","time":"2000-01-01T00:00:12.025Z","phase":"apply","address":"db.slow","action":"create","elapsed_seconds":12}`
		if strings.Join(types, " ") != "begin start start done start output failed draining done end" || !strings.Contains(out.String(), done) {
			t.Errorf("got:\n%s", &out)
		}
	})
}

func TestDownloads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m terminal
		var log strings.Builder
		live, plain := Downloads(&m, false, func() (int, int) { return 80, 24 }), Downloads(&log, false, nil)
		report := func(d Download) {
			live(d)
			plain(d)
			time.Sleep(time.Second)
		}
		report(Download{Name: "aws", Total: 4e6})
		report(Download{Name: "aws", Bytes: 1e6, Total: 4e6})
		if want := "⠋ Downloading aws  1.0 MB of 4.0 MB  1s  █████░░░░░░░░░░░░░░░"; m.String() != want {
			t.Errorf("midway: %s", &m)
		}
		report(Download{Name: "aws", Bytes: 4e6, Total: 4e6, Done: true})
		if last := "Downloaded aws: 4.0 MB in 2s"; m.String() != last || log.String() != "Downloading aws\n"+last+"\n" {
			t.Errorf("terminal: %s\nlog: %s", &m, &log)
		}
	})
}

// BenchmarkStep measures the two events of one change.
func BenchmarkStep(b *testing.B) {
	for name, show := range map[string]func(<-chan runtime.Event){
		"plain": func(events <-chan runtime.Event) { Plain(io.Discard, events, false) },
		"json":  func(events <-chan runtime.Event) { _ = JSON(io.Discard, events) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			start, done := applying(runtime.EventStart, "a", runtime.Create), applying(runtime.EventDone, "a", runtime.Create)
			events := make(chan runtime.Event, 64)
			go func() {
				defer close(events)
				for range b.N {
					events <- start
					events <- done
				}
			}()
			show(events)
		})
	}
}

func TestTimeLeftRunsDownAndOut(t *testing.T) {
	var lines []string
	tr := tracker{print: func(line string) { lines = append(lines, line) }}
	start := applying(runtime.EventStart, "a", runtime.Create)
	start.Left = 42 * time.Second
	tr.take(runtime.Event{Kind: runtime.EventBegin, Phase: runtime.PhaseApply, Total: 3})
	tr.take(start)
	tr.take(applying(runtime.EventOutput, "a", runtime.Create))
	soon := start.Time.Add(2 * time.Second)
	if got := tr.headline(soon, 80); !strings.HasSuffix(got, ", about 40s left") {
		t.Errorf("the headline is %q", got)
	}
	tr.remind(soon)
	if got := lines[len(lines)-1]; got != "Applying: 0/3 done, about 40s left" {
		t.Errorf("the reminder is %q", got)
	}
	if got := tr.left(start.Time.Add(time.Minute)); got != "" {
		t.Errorf("once it has run out: %q", got)
	}
	tr.take(applying(runtime.EventFailed, "a", runtime.Create))
	if got := tr.left(soon); got != "" {
		t.Errorf("after an event without a figure: %q", got)
	}
}

func TestOnlyAChainThatMattersIsNamed(t *testing.T) {
	for _, c := range []struct {
		links   int
		each    time.Duration
		summary string
		lines   int
	}{
		{4, time.Second, "", 0}, {1, time.Minute, "", 0},
		{5, time.Second, "5 steps in 5s", 5}, {13, time.Second, "13 steps in 13s", 13}, {40, time.Second, "40 steps in 40s", 13},
	} {
		var result runtime.Result
		for i := range c.links {
			result.Chain = append(result.Chain, runtime.Link{Address: applying("", fmt.Sprint("n", i+1), "").Address, Decision: runtime.Create, Elapsed: c.each})
		}
		got := ChainOf(&result)
		if got.Summary != c.summary || len(got.Links) != c.lines || c.lines > 0 && got.Links[c.lines-1] != fmt.Sprint("1s     create db.n", c.links) {
			t.Errorf("%d links: %q", c.links, got)
		}
		var out strings.Builder
		if err := ResultJSON(&out, &result, nil); err != nil || strings.Contains(out.String(), `"chain":[{"address":"db.n1","action":"create"`) != (c.lines > 0) {
			t.Errorf("%d links: %s (%v)", c.links, &out, err)
		}
	}
}
