package lsp_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp"
	"github.com/engine/engine/cmd/internal/modsource"
	"github.com/engine/engine/testbed/testprovider"
)

func wantCode(t *testing.T, err error, code jsonrpc2.Code) {
	t.Helper()
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); !ok || failure.Code != code {
		t.Errorf("got %v, want the code %d", err, code)
	}
}

func TestBadRequestsLeaveTheSessionWhole(t *testing.T) {
	e := start(t, nil)
	wantCode(t, e.try("textDocument/unheardOf", e.params("a.star", protocol.Position{}), nil), jsonrpc2.MethodNotFound)
	wantCode(t, e.try("textDocument/hover", nil, nil), jsonrpc2.InvalidParams)
	wantCode(t, e.try("textDocument/hover", []int{1}, nil), jsonrpc2.InvalidParams)
	wantCode(t, e.try("initialize", struct{}{}, nil), jsonrpc2.InvalidRequest)
	e.call("textDocument/hover", e.params("never-opened.star", protocol.Position{Line: 9, Character: 9}), nil)
	e.expect("main.star", strings.Repeat("[", 20_000), `error 1 .*nesting limit.*`)
	e.call("shutdown", nil, nil)
	wantCode(t, e.try("textDocument/hover", nil, nil), jsonrpc2.InvalidRequest)
	e.notify("exit", nil)
	e.check(<-e.ended)
}

func TestAnExitWithoutShutdownFails(t *testing.T) {
	e := start(t, nil)
	e.notify("exit", nil)
	if err := <-e.ended; !errors.Is(err, lsp.ErrNoShutdown) {
		t.Errorf("got %v", err)
	}
}

func TestABadFrameEndsTheSession(t *testing.T) {
	frame := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	for _, bad := range []string{"Content-Length: many\r\n\r\n", "Other: 1\r\n\r\n", frame("{no JSON}"), frame("[]")} {
		var out, log strings.Builder
		// The input stays open, as an editor's does.
		rest, open := io.Pipe()
		in := io.MultiReader(strings.NewReader(frame(`{"jsonrpc":"2.0","id":1,"method":"shutdown"}`)+bad), rest)
		err := lsp.Serve(t.Context(), in, &out, lsp.Options{Log: &log})
		open.Close()
		if !errors.Is(err, lsp.ErrNoShutdown) || !strings.Contains(log.String(), "cannot read the editor's message") {
			t.Errorf("%q: got %v, and the log %q", bad, err, &log)
		}
		if want := frame(`{"jsonrpc":"2.0","id":1,"error":{"code":-32002,"message":"the first request must be initialize"}}`); out.String() != want {
			t.Errorf("%q: got the answers %q", bad, &out)
		}
	}
}

func TestAnEditorThatLeavesEndsTheRunningRequests(t *testing.T) {
	e := start(t, nil, cloud{ready: make(chan struct{})})
	e.begin(100, "textDocument/completion", e.params("main.star", e.edit("main.star", withCloud+"cloud.resource.‸")))
	e.check(e.stream.Close())
	if err := <-e.ended; !errors.Is(err, lsp.ErrNoShutdown) {
		t.Errorf("got %v", err)
	}
}

func TestAnswersSpellAURIAsTheEditorDoes(t *testing.T) {
	e := start(t, nil)
	const name = "a@b+c/main.star"
	e.expect(name, "nothing", `error 1 <nothing> .*`)
	var found struct{ URI string }
	e.ask("definition", name, "x = 1\nx‸", &found)
	if !strings.HasSuffix(found.URI, "/"+name) {
		t.Errorf("got %s", found.URI)
	}
}

func TestTextThatIsNotUTF8GetsThrough(t *testing.T) {
	start(t, nil).expect("main.star", `fail("<" + "é"[:1] + ">")`, `error 1 <fail> .*<.+>`)
}

// The provider gives no schemas until the end, so nothing that waits for it can end in
// any other way than by being cancelled.
func TestANewerEditCancelsOlderWork(t *testing.T) {
	slow := cloud{ready: make(chan struct{})}
	e := start(t, nil, slow)
	waitingRequest := func(id any) func(result any) error {
		return e.begin(id, "textDocument/completion", e.params("main.star", e.edit("main.star", withCloud+"cloud.resource.server‸")))
	}
	for _, id := range []any{100, "text"} {
		wait := waitingRequest(id)
		e.notify("$/cancelRequest", map[string]any{"id": id})
		wantCode(t, wait(nil), -32800)
	}

	wait := waitingRequest(101)
	e.expect("main.star", "nothing", `error 1 <nothing> .*`)
	wantCode(t, wait(nil), -32801)

	e.edit("main.star", "for i in range(1 << 30):\n    for j in range(1 << 30):\n        pass\n")
	e.expect("main.star", "", ``)

	close(slow.ready)
	e.expect("main.star", withServer, ``)
}

// filesIn returns the content of all that is below the folders.
func filesIn(t *testing.T, dirs ...string) map[string]string {
	all := map[string]string{}
	for _, dir := range dirs {
		err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(path) // A folder has none.
			all[path] = string(data)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func TestNothingIsDownloadedReadOrWritten(t *testing.T) {
	e := start(t, map[string]string{"main.star": "", "engine.state": "damaged", "other/main.star": "", "other/engine.state": "damaged", "m/main.tf": `
		data "terraform_remote_state" "s" {
		  backend = "local"
		  config  = { path = "other/engine.state" }
		}
		output "a" { value = data.terraform_remote_state.s.outputs.a }`})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a request for %s", r.URL) }))
	defer server.Close()
	t.Setenv("ENGINE_PLUGIN_MIRROR", server.URL)
	before := filesIn(t, e.dir, os.Getenv("ENGINE_CACHE_DIR"))

	const missing = ` is not installed.*engine validate.*`
	e.expect("main.star", "a = provider(\"aws\")\nb = provider(\"aws\", alias=\"b\")\na.resource.vpc(\"a\")\nb.resource.vpc(\"b\")\n", `hint 1 <provider> provider hashicorp/aws`+missing)
	e.expect("main.star", `load("`+server.URL+`/lib.tar.gz//a.star", "a")`, `hint 1 <.*> .*this library`+missing)
	e.expect("main.star", `load("`+server.URL+`/lib.tar.gz//a.star", "a")`+"\nnothing", `error 2 <nothing> undefined.*`)
	e.expect("main.star", `module("m", "`+server.URL+`/module.tar.gz")`, `hint 1 <module> .*this module`+missing)
	e.expect("main.star", `output("a", project("other").a)`, ``)
	const readsState = "s = backend(\"file:other/engine.state\").state()\n"
	e.expect("main.star", readsState+`output("a", s.outputs["a"])`, ``)
	e.expect("main.star", readsState+"if s.outputs[\"a\"]:\n    pass\n", `hint 2 .*checked only in part.*`)

	e.expect("main.star", `output("a", module("m", "./m").a)`, ``)

	// Any other command would lock this provider, and note its hash in the cache.
	mirror := t.TempDir()
	e.check(testprovider.Mirror(mirror))
	t.Setenv("ENGINE_PLUGIN_PATH", mirror)
	e.expect("main.star", `provider("testing/test").resource.thing("a", naame="a")`, `error 1 <naame> .*Did you mean "name"\?`)

	if after := filesIn(t, e.dir, os.Getenv("ENGINE_CACHE_DIR")); !maps.Equal(before, after) {
		t.Errorf("the files were %v, and are %v", before, after)
	}
}

func TestDefinitionInAFetchedLibrary(t *testing.T) {
	e := start(t, map[string]string{"main.star": ""})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		if err := errors.Join(archive.AddFS(fstest.MapFS{"site.star": {Data: []byte(siteFile)}}), archive.Close()); err != nil {
			t.Error(err)
		}
	}))
	source := server.URL + "/lib.zip//site.star"
	name, err := (&modsource.Libraries{Dir: e.dir}).File(t.Context(), source)
	server.Close()
	e.check(err)

	var found protocol.Location
	e.ask("definition", "main.star", `load("`+source+`", "site")`+"\nsi‸te", &found)
	if found.URI == "" || e.place(found) != name+":10 site" {
		t.Errorf("got %v", found)
	}
	e.expect(name, siteFile, ``)
}

// The acceptance tests send every prefix, with real providers.
func TestPrefixesOfTheExamplesGetAnAnswer(t *testing.T) { typeExamples(start(t, nil), 11) }

// typeExamples types each example script, that many characters at a time. Each edit must
// get its diagnostics, and an answer to the next kind of request.
func typeExamples(e *editor, stride int) {
	requests := []string{"completion", "hover", "signatureHelp", "definition", "documentSymbol", "references", "formatting"}
	examples := os.DirFS(filepath.Join("..", "..", "..", "examples"))
	e.check(os.CopyFS(e.dir, examples))
	names, err := doublestar.Glob(examples, "**/*.star")
	if err != nil || len(names) == 0 {
		e.t.Fatalf("no examples: %v", err)
	}
	for _, name := range names {
		text, err := fs.ReadFile(examples, name)
		e.check(err)
		characters := []rune(string(text))
		for end := 0; end <= len(characters); end += stride {
			params := e.params(name, e.edit(name, string(characters[:end])+"‸"))
			e.call("textDocument/"+requests[end%len(requests)], params, nil)
			e.await(name, func(p published) bool { return p.Version == e.version })
		}
		e.notify("textDocument/didClose", e.params(name, protocol.Position{}))
	}
}
