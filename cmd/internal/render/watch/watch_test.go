package watch

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

// boardOf returns a board that shows a plan with a step for each decision.
func boardOf(decisions ...runtime.Decision) *Board {
	plan := &runtime.PlanFile{Stack: "prod", Program: &ir.Program{}}
	for i, d := range decisions {
		address := stateref.Address{Kind: stateref.Resource, Type: "a", Name: "n" + strconv.Itoa(i)}
		plan.Steps = append(plan.Steps, &runtime.Step{Address: address, Decision: d, Before: cty.EmptyObjectVal, After: cty.EmptyObjectVal})
	}
	b := NewBoard()
	b.ShowPlan("", plan, cmdline.Scope{})
	return b
}

func (b *Board) tell(events ...runtime.Event) {
	for _, e := range events {
		b.change(func() { b.take("", e) })
	}
}

func serve(t *testing.T, b *Board) *Server {
	t.Helper()
	s, err := Serve(b)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.server.Close() })
	return s
}

func TestGuards(t *testing.T) {
	b := boardOf(runtime.Create)
	b.End(Complete)
	s := serve(t, b)
	own, err := url.Parse(s.URL())
	if err != nil || own.Hostname() != "127.0.0.1" || len(s.token) < 26 || serve(t, b).token == s.token {
		t.Fatalf("%s is not on loopback under a long token of its own: %v", s.URL(), err)
	}
	for _, c := range []struct {
		method, host, path string
		want               int
	}{
		{"GET", own.Host, own.Path, 200},
		{"GET", own.Host, own.Path + "events", 200},
		{"GET", own.Host, "/" + s.token, 200},
		{"GET", "localhost:" + own.Port(), own.Path, 200},
		{"GET", "other.test:" + own.Port(), own.Path, 403},
		{"GET", "other.test:" + own.Port(), own.Path + "events", 403},
		{"GET", "localhost.other.test:" + own.Port(), own.Path, 403},
		{"GET", "127.0.0.1", own.Path, 403},
		{"GET", own.Host, "/", 404},
		{"GET", own.Host, "/events", 404},
		{"GET", own.Host, "//events", 404},
		{"GET", own.Host, "/" + s.token[1:] + "/events", 404},
		{"GET", own.Host, "/" + s.token + "A/", 404},
		{"GET", own.Host, own.Path + "other", 404},
		{"POST", own.Host, own.Path, 405},
		{"DELETE", own.Host, own.Path + "events", 405},
	} {
		// Every request goes to the server itself, whatever its Host header says.
		request, err := http.NewRequest(c.method, "http://"+own.Host+c.path, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != c.want {
			t.Errorf("%v: status %d, %v", c, response.StatusCode, err)
		}
		if c.want != 200 && (strings.Contains(string(body), s.token) || strings.Contains(string(body), "prod")) {
			t.Errorf("%v: the refusal tells too much: %s", c, body)
		}
		policy := response.Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none';") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") ||
			response.Header.Get("Referrer-Policy") != "no-referrer" || response.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%v: headers %v", c, response.Header)
		}
	}
}

// A stalledBrowser never takes what is written to it.
type stalledBrowser struct {
	stalled chan struct{}
	leave   <-chan struct{}
}

func (stalledBrowser) Header() http.Header { return http.Header{} }
func (stalledBrowser) WriteHeader(int)     {}
func (s stalledBrowser) Write([]byte) (int, error) {
	close(s.stalled)
	<-s.leave
	return 0, io.ErrClosedPipe
}

// If the board or Close waited for the browser, this test would never end.
func TestAStalledBrowserHoldsUpNothing(t *testing.T) {
	t.Parallel()
	b := boardOf(runtime.Rerun)
	s := serve(t, b)
	request, err := http.NewRequest(http.MethodGet, s.URL()+"events", nil)
	if err != nil {
		t.Fatal(err)
	}
	browser := stalledBrowser{make(chan struct{}), t.Context().Done()}
	go s.answer(browser, request)
	<-browser.stalled

	events := make(chan runtime.Event)
	go func() {
		defer close(events)
		for range 1000 {
			events <- runtime.Event{Kind: runtime.EventOutput, Phase: runtime.PhaseApply, Text: "line"}
		}
	}()
	passed := 0
	for range b.Follow("", events) {
		passed++
	}
	b.End(Complete)
	s.Close()
	if passed != 1000 {
		t.Errorf("%d events were passed on, want 1000", passed)
	}
}

func TestStatesOfAStep(t *testing.T) {
	start := runtime.Event{Kind: runtime.EventStart}
	only := runtime.Event{Kind: runtime.EventDone, Operations: 1}
	half := runtime.Event{Kind: runtime.EventDone, Operations: 2}
	failure := runtime.Event{Kind: runtime.EventFailed, Text: "summary"}
	itFailed := &runtime.ApplyError{Failures: []runtime.Failure{{Step: 0, Err: errors.New("whole")}}}
	anotherFailed := &runtime.ApplyError{Failures: []runtime.Failure{{Step: 1, Err: errors.New("other")}}}
	for _, c := range []struct {
		name          string
		decision      runtime.Decision
		events        []runtime.Event
		err           error
		during, after state
		problem       string
	}{
		{"done", runtime.Create, []runtime.Event{start, only}, nil, done, done, ""},
		{"failed", runtime.Create, []runtime.Event{start, failure}, itFailed, failed, failed, "whole"},
		{"never reached", runtime.Create, nil, anotherFailed, waiting, skipped, ""},
		{"stopped as it started", runtime.Create, []runtime.Event{start, failure}, anotherFailed, failed, skipped, ""},
		{"replaced", runtime.Replace, []runtime.Event{start, half, start, half}, nil, done, done, ""},
		{"half replaced", runtime.Replace, []runtime.Event{start, half}, anotherFailed, partial, partial, ""},
		{"replaced with the old object left deposed", runtime.Replace, []runtime.Event{start, only}, nil, done, done, ""},
		{"deferred by its provider", runtime.Create, []runtime.Event{start, {Kind: runtime.EventDeferred}}, nil, deferred, deferred, ""},
		{"waiting for a deferred step", runtime.Create, nil, nil, waiting, deferred, ""},
		{"unchanged", runtime.NoOp, nil, nil, "", "", ""},
		{"unchanged, with a condition that fails", runtime.NoOp, nil, itFailed, "", failed, "whole"},
	} {
		b := boardOf(c.decision, runtime.Create)
		s := b.steps.all[0]
		b.tell(c.events...)
		during := s.state
		b.Applied("", &runtime.Result{}, c.err, cmdline.Scope{})
		if during != c.during || s.state != c.after || s.problem != c.problem {
			t.Errorf("%s: %q, then %q with %q; want %q, then %q with %q", c.name, during, s.state, s.problem, c.during, c.after, c.problem)
		}
	}
}

func TestABrowserIsSentOnlyWhatItLacks(t *testing.T) {
	b := boardOf(runtime.Create, runtime.Create)
	var early, late cursor
	b.read(&early)
	b.tell(runtime.Event{Kind: runtime.EventStart, Step: 1})
	if n := b.read(&early); len(n.sheets) != 0 || len(n.report.Steps) != 1 || n.report.Steps[0].State != running {
		t.Errorf("an open page is sent %+v", n)
	}
	if n := b.read(&late); len(n.sheets) != 1 || len(n.report.Steps) != 2 || n.report.Steps[1].State != running {
		t.Errorf("a new page is sent %+v", n)
	}
}

func TestOutputIsBounded(t *testing.T) {
	var chatty tail
	for i := range 1000 {
		chatty.add(strconv.Itoa(i) + "\x1b")
	}
	if chatty.omitted != 800 || len(chatty.lines) != 200 || chatty.lines[199] != `999\x1b` {
		t.Errorf("%d lines are omitted, and these are kept: %q", chatty.omitted, chatty.lines)
	}

	const steps = 300
	b := boardOf(append(make([]runtime.Decision, steps-1), runtime.Rerun)...)
	for i := range steps {
		for range 20 {
			b.tell(runtime.Event{Kind: runtime.EventOutput, Step: i, Text: strings.Repeat("x", longestLine+100)})
		}
		if i == 0 {
			b.tell(runtime.Event{Kind: runtime.EventFailed, Step: i})
		} else {
			b.tell(runtime.Event{Kind: runtime.EventDone, Step: i})
		}
	}
	reports := b.steps.since(0)
	total := 0
	for _, r := range reports {
		total += len(r.Output)
	}
	if total > outputBudget || len(reports[steps-1].Output) > largestTail {
		t.Errorf("%d bytes are kept, and %d of one step", total, len(reports[steps-1].Output))
	}
	if reports[0].Output == "" || reports[1].Output != "" || reports[1].Omitted != 20 || reports[steps-1].Output == "" {
		t.Error("the oldest output of a step that did not fail is not the first to go")
	}
}

func TestFactsTellTheTimeLeftAndThenTheChain(t *testing.T) {
	b := boardOf(runtime.Create)
	b.tell(runtime.Event{Kind: runtime.EventStart, Time: b.opened.Add(time.Second), Left: time.Minute})
	if got := b.course.report().Facts[0]; got != (fact{Label: "Time left", Until: 61_000}) {
		t.Errorf("while it runs: %+v", got)
	}
	b.tell(runtime.Event{Kind: runtime.EventEnd})
	link := runtime.Link{Address: stateref.Address{Kind: stateref.Resource, Type: "a", Name: "n"}, Decision: runtime.Create, Elapsed: 3 * time.Second}
	b.Applied("", &runtime.Result{Chain: []runtime.Link{link, link}}, nil, cmdline.Scope{})
	want := fact{Label: "Longest chain", Value: "2 steps in 6s\n3s     create a.n\n3s     create a.n"}
	if got := b.course.report().Facts; len(got) != 2 || got[1] != want {
		t.Errorf("at the end: %+v", got)
	}
}
