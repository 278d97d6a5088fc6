package lsp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/zclconf/go-cty/cty"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/engine/engine/cmd/internal/lsp"
	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/workspace"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/testbed/testprovider"
	"github.com/engine/engine/typecheck"
)

// TestMain makes the test binary serve as the provider "testing/test".
func TestMain(m *testing.M) {
	testprovider.Main()
	os.Exit(m.Run())
}

// An editor is a client of a server of its own. Files are named from its folder.
type editor struct {
	t   testing.TB
	dir string
	*client
	// ended takes the result of Serve.
	ended chan error

	version int32
	texts   map[string]string

	mu        sync.Mutex
	arrived   *sync.Cond
	published map[uri.URI]published
}

type published struct {
	// URI is a string, so that decoding does not respell it.
	URI         string
	Version     int32
	Diagnostics []diagnostic
}

type diagnostic struct {
	Range              protocol.Range                          `json:"range"`
	Severity           int                                     `json:"severity"`
	Code               string                                  `json:"code"`
	Message            string                                  `json:"message"`
	RelatedInformation []protocol.DiagnosticRelatedInformation `json:"relatedInformation,omitempty"`
}

// isolate keeps the server from the user's providers, settings and registries.
func isolate(t testing.TB) {
	t.Setenv("ENGINE_CACHE_DIR", t.TempDir())
	t.Setenv("ENGINE_REGISTRY", "127.0.0.1:1")
	for _, name := range []string{"ENGINE_PLUGIN_PATH", "ENGINE_PLUGIN_MIRROR", "ENGINE_STACK", "TF_CLI_CONFIG_FILE", "TF_REATTACH_PROVIDERS"} {
		t.Setenv(name, "")
	}
}

// start writes files, and begins a session in their folder.
func start(t testing.TB, files map[string]string, libs ...libraries.Library) *editor {
	isolate(t)
	e := &editor{t: t, dir: t.TempDir(), ended: make(chan error, 1), texts: map[string]string{}, published: map[uri.URI]published{}}
	e.arrived = sync.NewCond(&e.mu)
	for name, text := range files {
		e.write(name, text)
	}
	if libs == nil {
		libs = []libraries.Library{cloud{}}
	}
	ours, theirs := net.Pipe()
	go func() {
		e.ended <- lsp.Serve(context.Background(), theirs, theirs, lsp.Options{Options: workspace.Options{Libraries: libs}, Log: e})
		close(e.ended)
	}()
	e.client = newClient(ours, e.receive)
	t.Cleanup(func() {
		ours.Close()
		<-e.ended
	})
	e.call("initialize", map[string]any{"rootUri": document.URIOf(e.dir)}, nil)
	return e
}

// Write takes the server's log, which tells only of its own failures.
func (e *editor) Write(p []byte) (int, error) {
	if !strings.Contains(string(p), "closed pipe") {
		e.t.Errorf("the server logged: %s", p)
	}
	return len(p), nil
}

func (e *editor) receive(params []byte) {
	var p published
	if err := json.Unmarshal(params, &p); err != nil {
		e.t.Error(err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.published[uri.URI(p.URI)] = p
	e.arrived.Broadcast()
}

func (e *editor) write(name, text string) {
	path := filepath.Join(e.dir, name)
	e.check(os.MkdirAll(filepath.Dir(path), 0o700))
	e.check(os.WriteFile(path, []byte(text), 0o600))
}

func (e *editor) check(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) uri(name string) uri.URI { return document.URIOf(filepath.Join(e.dir, name)) }

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	e.check(e.try(method, params, result))
}

func (e *editor) notify(method string, params any) {
	e.t.Helper()
	e.check(e.send(nil, method, params))
}

// edit opens or changes a file, without saving it. It returns the place of the ‸ in
// text, which it leaves out.
func (e *editor) edit(name, text string) protocol.Position {
	before, after, _ := strings.Cut(text, "‸")
	text = before + after
	e.version++
	id := map[string]any{"uri": e.uri(name), "version": e.version}
	if _, open := e.texts[name]; open {
		e.notify("textDocument/didChange", map[string]any{"textDocument": id, "contentChanges": []any{map[string]any{"text": text}}})
	} else {
		id["text"] = text
		e.notify("textDocument/didOpen", map[string]any{"textDocument": id})
	}
	e.texts[name] = text
	lastLine := before[strings.LastIndexByte(before, '\n')+1:]
	return protocol.Position{Line: uint32(strings.Count(before, "\n")), Character: uint32(len(utf16.Encode([]rune(lastLine))))}
}

func (e *editor) params(name string, at protocol.Position) map[string]any {
	return map[string]any{"textDocument": map[string]any{"uri": e.uri(name)}, "position": at}
}

// ask makes an edit, and a request at its ‸.
func (e *editor) ask(method, name, text string, result any) {
	e.t.Helper()
	e.call("textDocument/"+method, e.params(name, e.edit(name, text)), result)
}

// await waits for a file's diagnostics to be as wanted.
func (e *editor) await(name string, wanted func(published) bool) []diagnostic {
	e.mu.Lock()
	defer e.mu.Unlock()
	for !wanted(e.published[e.uri(name)]) {
		e.arrived.Wait()
	}
	return e.published[e.uri(name)].Diagnostics
}

// diagnose makes an edit, and waits for its diagnostics.
func (e *editor) diagnose(name, text string) []diagnostic {
	e.edit(name, text)
	return e.await(name, func(p published) bool { return p.Version == e.version })
}

// split cuts a text at a range. It counts by itself, to check how the server does.
func split(text string, r protocol.Range) (before, inside, after string) {
	offset := func(p protocol.Position) int {
		lines := strings.SplitAfter(text, "\n")
		units := utf16.Encode([]rune(lines[p.Line]))
		return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(units[:p.Character])))
	}
	return text[:offset(r.Start)], text[offset(r.Start):offset(r.End)], text[offset(r.End):]
}

func applied(text string, edit protocol.TextEdit) string {
	before, _, after := split(text, edit.Range)
	return before + edit.NewText + after
}

// place names a location as "file:line word".
func (e *editor) place(l protocol.Location) string {
	name, err := filepath.Rel(e.dir, document.PathOf(l.URI))
	e.check(err)
	name = filepath.ToSlash(name)
	text, open := e.texts[name]
	if !open {
		data, err := os.ReadFile(document.PathOf(l.URI))
		e.check(err)
		text = string(data)
	}
	_, word, _ := split(text, l.Range)
	return strings.TrimSpace(fmt.Sprintf("%s:%d %s", name, l.Range.Start.Line+1, word))
}

// cloud is the library builtin/cloud, which has schemas and nothing else.
type cloud struct {
	// ready, if set, holds the schemas back until it is closed.
	ready chan struct{}
}

const withCloud = "cloud = provider(\"builtin/cloud\")\n"

func (cloud) Info() libraries.Info { return libraries.Info{Source: "builtin/cloud"} }

func (c cloud) Catalog(ctx context.Context) (libraries.Catalog, error) {
	if c.ready != nil {
		select {
		case <-c.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return c, nil
}

func (cloud) Open(context.Context) (libraries.Provider, error) { panic("the provider was opened") }

func (cloud) Meta() *typecheck.Block { return nil }

func (cloud) Config() *typecheck.Block {
	return &typecheck.Block{Attributes: map[string]*typecheck.Attribute{"region": {Type: cty.String, Optional: true}}}
}

func (cloud) Functions() map[string]*libraries.Function {
	return map[string]*libraries.Function{"parse_id": {Params: []libraries.Param{{Name: "id", Type: cty.String}}, Returns: cty.String}}
}

func (cloud) Types(kind stateref.Kind) []string {
	if kind == stateref.Resource {
		return []string{"cloud_server"}
	}
	return nil
}

func (cloud) Schema(kind stateref.Kind, name string) (*libraries.Schema, error) {
	if kind != stateref.Resource || name != "cloud_server" {
		return nil, nil
	}
	type attributes = map[string]*typecheck.Attribute
	type blocks = map[string]*typecheck.Nested
	backup := &typecheck.Block{Attributes: attributes{"days": {Type: cty.Number, Optional: true}}}
	disk := &typecheck.Block{
		Attributes: attributes{"size": {Type: cty.Number, Required: true}, "from": {Type: cty.String, Optional: true}},
		Blocks:     blocks{"backup": {Block: backup, Nesting: typecheck.NestList, MaxItems: 1}},
	}
	return &libraries.Schema{Block: &typecheck.Block{
		Description: "A machine.",
		Attributes: attributes{
			"image":    {Type: cty.String, Required: true, Description: "What it boots."},
			"cores":    {Type: cty.Number, Required: true},
			"password": {Type: cty.String, Optional: true, Sensitive: true},
			"address":  {Type: cty.String, Computed: true},
			"cards":    {Type: cty.List(cty.Object(map[string]cty.Type{"mac": cty.String})), Computed: true},
		},
		Blocks: blocks{"disk": {Block: disk, Nesting: typecheck.NestList}},
	}}, nil
}
