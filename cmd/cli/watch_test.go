package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// newGate returns a URL that std.action.wait_for waits for until open is called.
func newGate(t testing.TB) (url string, open func()) {
	var opened atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !opened.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func() { opened.Store(true) }
}

func gateStep(url string) string {
	return fmt.Sprintf("gate = std.action.wait_for(\"gate\", url=%q, interval=\"20ms\")\n", url)
}

// A watchedRun is a command with -ui that has printed its URL.
type watchedRun struct {
	*exec.Cmd
	url    string
	stdout strings.Builder
}

var pageURL = regexp.MustCompile(`Watch this run at (\S+)\n`)

func startWatched(t testing.TB, dir string, args ...string) *watchedRun {
	t.Helper()
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer stderr.Close()
	run := &watchedRun{Cmd: command(dir, "engine", slices.Insert(args, 1, "-ui")...)}
	run.Stdout = &run.stdout
	run.Stderr = stderr
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = run.Process.Kill() // Unless the test has failed, it has ended already.
		_ = run.Wait()
	})
	var said []byte
	if !eventually(func() bool {
		said, _ = os.ReadFile(stderr.Name())
		return pageURL.Match(said)
	}) {
		t.Fatalf("no URL in %q", said)
	}
	run.url = string(pageURL.FindSubmatch(said)[1])
	return run
}

func (r *watchedRun) wantStatus(t testing.TB, want int) {
	t.Helper()
	if err := r.Wait(); r.ProcessState.ExitCode() != want {
		t.Fatalf("%v, want exit status %d\n%s", err, want, &r.stdout)
	}
}

// A pageReader follows the stream of a page, as its script would.
type pageReader struct {
	lines    *bufio.Reader
	raw      strings.Builder
	names    []string
	states   map[int]string
	headline string
}

func readPage(t *testing.T, url string) *pageReader {
	t.Helper()
	response, err := http.Get(url + "events")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	p := &pageReader{states: map[int]string{}}
	p.lines = bufio.NewReader(io.TeeReader(response.Body, &p.raw))
	return p
}

// until reads on until the page would show that headline, and those steps among others.
func (p *pageReader) until(t *testing.T, headline string, steps ...string) {
	t.Helper()
	for {
		var shown []string
		for vertex, state := range p.states {
			shown = append(shown, p.names[vertex]+" "+state)
		}
		if p.headline == headline && !slices.ContainsFunc(steps, func(step string) bool { return !slices.Contains(shown, step) }) {
			return
		}
		line, err := p.lines.ReadString('\n')
		if err != nil {
			t.Fatalf("the stream ends with %q %q, want %q %q", p.headline, shown, headline, steps)
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			p.take(t, data)
		}
	}
}

func (p *pageReader) take(t *testing.T, data string) {
	var message struct {
		Sheet struct{ Vertices []struct{ Name string } }
		Run   struct{ Headline string }
		Steps []struct {
			Vertex int
			State  string
		}
	}
	if err := json.Unmarshal([]byte(data), &message); err != nil {
		t.Fatal(err)
	}
	p.headline = message.Run.Headline
	for _, v := range message.Sheet.Vertices {
		p.names = append(p.names, v.Name)
	}
	for _, s := range message.Steps {
		p.states[s.Vertex] = s.State
	}
}

func TestWatchingASavedPlanWithJSON(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gate, open := newGate(t)
	writeFile(t, filepath.Join(dir, "main.star"), gateStep(gate)+`
password = input("password", sensitive=True)
std.resource.file("key", path="key", content=password)
bad = std.action.exec("bad", argv=["engine", password], depends_on=[gate])
std.resource.file("after", path="after", content="", depends_on=[bad])
`)
	engine(t, dir, "plan", "-var", "password=hunter2", "-out", "plan.bin")
	run := startWatched(t, dir, "apply", "-json", "plan.bin")
	page := readPage(t, run.url)
	page.until(t, "Applying", "action.std_wait_for.gate running", "std_file.key done", "std_file.after waiting")
	open()
	page.until(t, "Apply failed", "action.std_wait_for.gate done", "action.std_exec.bad failed", "std_file.after skipped")
	run.wantStatus(t, 1)

	if sent := page.raw.String(); strings.Contains(sent, "hunter2") || !strings.Contains(sent, "(sensitive value)") {
		t.Errorf("the secret is not masked in:\n%s", sent)
	}
	for line := range strings.Lines(run.stdout.String()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, run.url) {
			t.Errorf("among the events is %q", line)
		}
	}
}

// twoProjects makes a folder whose first project waits for a gate, and then needs a second round.
func twoProjects(t *testing.T) (dir string, open func()) {
	dir = t.TempDir()
	gate, open := newGate(t)
	for name, program := range map[string]string{
		"first": gateStep(gate) + `
name = std.resource.value("name", input="key", depends_on=[gate])
std.resource.file("named", for_each=[name.output], path=each.key, content="")
output("name", name.output)
`,
		"second": `std.resource.file("copy", path="copy", content=project("../first").name)`,
	} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Join(dir, name, "main.star"), program)
	}
	return dir, open
}

func TestWatchingRoundsOfSeveralProjects(t *testing.T) {
	t.Parallel()
	dir, open := twoProjects(t)
	run := startWatched(t, dir, "apply", "-all", "-auto-approve")
	page := readPage(t, run.url)
	page.until(t, "Applying", "first: action.std_wait_for.gate running", "first: std_file.named deferred", "second: std_file.copy waiting")
	open()
	page.until(t, "Apply complete", "first: std_file.named replanned", `first: std_file.named["key"] done`, "second: std_file.copy done")
	run.wantStatus(t, 0)

	// The run needs no browser.
	if out := engine(t, dir, "destroy", "-ui", "-all", "-auto-approve"); !pageURL.MatchString(out) {
		t.Errorf("no URL in:\n%s", out)
	}
}

func TestWatchingAReplacementAndAFailingCondition(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const file = `
path = input("path")
file = std.resource.file("file", path=path, content="", lifecycle=dict(create_before_destroy=True))
`
	writeFile(t, filepath.Join(dir, "main.star"), file+`std.resource.value("user", input=file.path)`)
	engine(t, dir, "apply", "-auto-approve", "-var", "path=old")

	// The old file stays until its user has changed, and that waits for the gate.
	gate, open := newGate(t)
	writeFile(t, filepath.Join(dir, "main.star"), gateStep(gate)+file+`
user = std.resource.value("user", input=file.path, depends_on=[gate])
require(user.output == "other", "it is not the other")
`)
	run := startWatched(t, dir, "apply", "-auto-approve", "-keep-going", "-var", "path=new")
	page := readPage(t, run.url)
	page.until(t, "Applying", "std_file.file partial")
	open()
	page.until(t, "Apply failed", "std_file.file done", "std_value.user done", "check at main.star:7:8 failed")
	run.wantStatus(t, 1)
}

func TestWatchingAnInterruptedRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to another process")
	}
	t.Parallel()
	dir := t.TempDir()
	gate, open := newGate(t)
	writeFile(t, filepath.Join(dir, "main.star"), gateStep(gate)+`std.resource.file("after", path="after", content="", depends_on=[gate])`)
	run := startWatched(t, dir, "apply", "-auto-approve")
	page := readPage(t, run.url)
	page.until(t, "Applying", "action.std_wait_for.gate running")
	if err := run.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	page.until(t, "Stopping")
	open()
	page.until(t, "Interrupted", "std_file.after skipped")
	run.wantStatus(t, 130)
}
