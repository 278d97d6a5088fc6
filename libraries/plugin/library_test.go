package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/stateref"
	"github.com/engine/engine/testbed/testprovider"
	"github.com/engine/engine/typecheck"
)

func TestSchemas(t *testing.T) {
	bothProtocols(t, func(t *testing.T, f *fixture) {
		c, err := f.newLibrary().Catalog(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if got := c.Types(stateref.Resource); !slices.Equal(got, []string{"test_legacy", "test_other", thing}) {
			t.Errorf("types = %q", got)
		}
		if missing, err := c.Schema(stateref.Data, thing); missing != nil || err != nil {
			t.Errorf("schema of a missing type = %v, %v", missing, err)
		}
		s, err := c.Schema(stateref.Resource, thing)
		if err != nil {
			t.Fatal(err)
		}
		attrs := s.Block.Attributes
		blocks := s.Block.Blocks
		for what, holds := range map[string]bool{
			"versions":   s.Version == 1 && s.IdentityVersion == 1 && s.Identity.Attributes["id"].Required,
			"flags":      attrs["name"].Required && attrs["size"].Optional && attrs["size"].Computed && attrs["secret"].Sensitive,
			"write-only": attrs["password"].WriteOnly && !attrs["secret"].WriteOnly,
			"types":      attrs["tags"].Type.Equals(cty.Map(cty.String)) && attrs["data"].Type == cty.DynamicPseudoType,
			"blocks":     blocks["rule"].MaxItems == 100 && blocks["label"].Nesting == typecheck.NestSet && blocks["options"].Nesting == typecheck.NestSingle,
			"nested":     f.opts.Info.Version == "5.0.0" || attrs["endpoints"].Nested.Nesting == typecheck.NestMap,
			"provider":   c.Config().Attributes["token"].Sensitive && c.Meta() == nil,
			"functions":  c.Functions()["join"].Variadic.Name == "parts",
		} {
			if !holds {
				t.Errorf("the schema's %s came out wrong", what)
			}
		}
	})
}

func TestDamagedSchemaCacheIsRebuilt(t *testing.T) {
	t.Setenv("TEST_SCHEMA", "large")
	f := newFixture(t, "6.0.0").open()
	if n := len(f.library.running); n != 1 {
		t.Errorf("%d processes ran, want the one that gave the schemas", n)
	}
	f.library.Close() // which waits for the cache to be written
	path := cacheFile(f.opts)
	good, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"whole": good, "empty": nil, "cut": good[:len(good)/2], "header only": []byte(cacheHeader),
		"altered": bytes.Replace(good, []byte("revision"), []byte("revisiom"), 1),
	} {
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		l := f.newLibrary()
		if _, err := l.Catalog(t.Context()); err != nil {
			t.Fatal(err)
		}
		started := len(l.running) > 0
		l.Close()
		if started != (name != "whole") || readCache(path) == nil {
			t.Errorf("%s: started = %v, cache usable = %v", name, started, readCache(path) != nil)
		}
	}
}

func TestProgramsThatAreNotProviders(t *testing.T) {
	for script, want := range map[string]string{
		"#!/bin/sh\necho 'libfoo.so is missing' >&2; exit 3":            "exit status 3. It printed:\n\nlibfoo.so is missing",
		"#!/bin/sh\necho '[DEBUG] body:' >&2; echo hunter2 >&2; exit 1": "without offering a connection",
		"#!/bin/sh\necho hello; sleep 600":                              "hello",
		"#!/bin/sh\necho '1|4|unix|/none|grpc'; sleep 600":              "incompatible API version",
		"not a program": "exec format error",
	} {
		f := newFixture(t, "6.0.0")
		f.writeProgram(script)
		_, err := f.newLibrary().Open(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: error = %v, want %q", script, err, want)
		}
	}
}

func TestInterruptedStart(t *testing.T) {
	f := newFixture(t, "6.0.0")
	f.writeProgram("#!/bin/sh\nmkdir ledger; echo start > ledger/calls.log; sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		f.awaitCall("start")
		cancel()
	}()
	if _, err := f.newLibrary().Open(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, want cancellation", err)
	}
}

type syncBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}

func TestLogsAreOffUnlessAsked(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("TF_LOG_SDK", "trace")
	for level, want := range map[string]string{"": "400 off off off", "trace": "400 trace trace trace"} {
		f := newFixture(t, "6.0.0")
		log := &syncBuffer{}
		_, script, _ := testprovider.Program("6.0.0")
		f.writeProgram("#!/bin/sh\nmkdir ledger; echo $GOGC $TF_LOG_SDK $TF_LOG_SDK_FRAMEWORK $TF_LOG_PROVIDER_TEST > ledger/env\n" + string(script))
		f.opts.LogLevel = level
		f.opts.Log = log
		f.open().library.Close()
		if got := f.Lines("env")[0]; got != want || strings.Contains(log.String(), "ConfigureProvider") != (level != "") {
			t.Errorf("level %q: environment %q, %d bytes logged", level, got, log.Len())
		}
	}
}

func TestReattach(t *testing.T) {
	f := newFixture(t, "5.0.0")
	cmd := exec.CommandContext(t.Context(), f.opts.Path)
	cmd.Dir = f.opts.Dir
	cmd.Env = append(os.Environ(), "TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2")
	out, err := cmd.StdoutPipe()
	err = errors.Join(err, cmd.Start())
	if err != nil {
		t.Fatal(err)
	}
	var handshake string
	if _, err := fmt.Fscan(out, &handshake); err != nil {
		t.Fatal(err)
	}
	socket := strings.Split(handshake, "|")[3]
	t.Cleanup(func() {
		_ = cmd.Wait() // killed with the test's context
		os.Remove(socket)
	})
	for range 2 { // closing the first must leave the provider running
		found, err := Reattach(fmt.Sprintf(`{"registry.terraform.io/testing/test":{"Protocol":"grpc","Addr":{"Network":"unix","String":%q}}}`, socket))
		if err != nil {
			t.Fatal(err)
		}
		p, err := found[testprovider.Source].Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		joined, diags := p.Call(t.Context(), "join", []cty.Value{cty.StringVal("-"), cty.StringVal("x")})
		f.ok(diags)
		f.equal(joined, "x")
		p.Close()
	}
	for _, bad := range []string{"{", `{"a/b/c/d":{}}`, `{"a/b":{"Protocol":"grpc","ProtocolVersion":7,"Addr":{"String":"x"}}}`} {
		if _, err := Reattach(bad); err == nil || !strings.Contains(err.Error(), "TF_REATTACH_PROVIDERS") {
			t.Errorf("Reattach(%s) = %v", bad, err)
		}
	}
}

func TestLongTemporaryFolder(t *testing.T) {
	f := newFixture(t, "6.0.0")
	long := filepath.Join(f.opts.Dir, strings.Repeat("x", 120))
	if err := os.Mkdir(long, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", long)
	f.open() // fails if the socket's path is too long
}
