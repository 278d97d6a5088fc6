package lang_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/inputs"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

var update = flag.Bool("update", false, "rewrite what the scripts in testdata expect")

// TestScripts compiles each project in testdata. Its file "want" holds what it
// prints, and then its errors or what it declares; "inputs" holds NAME=VALUE lines.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no scripts: ", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got, want := runProject(t, archive), &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got != string(want.Data) {
				t.Error(udiff.Unified("want", "got", string(want.Data), got))
			}
		})
	}
}

func runProject(t *testing.T, archive *txtar.Archive) string {
	var out strings.Builder
	opts, given := options(t, ""), inputs.Map{}
	opts.Inputs, opts.Print = given, func(line string) { fmt.Fprintln(&out, "print:", line) }
	opts.AllowMissingInputs = strings.Contains(string(archive.Comment), "AllowMissingInputs")
	if err := txtar.Write(archive, opts.Dir); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(opts.Dir, "inputs"))
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		given[name] = inputs.Given{Text: value, Origin: diag.Pos{File: "-var " + name}}
	}
	p, err := lang.Compile(t.Context(), opts)
	if err == nil {
		return out.String() + describe(t, p)
	}
	for _, d := range diag.From(err) {
		fmt.Fprintln(&out, d)
		for i := len(d.Stack) - 2; i >= 0; i-- {
			fmt.Fprintln(&out, "  called from", d.Stack[i].Pos)
		}
	}
	return out.String()
}

// options returns those of a new project, whose main.star holds script unless that is empty.
func options(t testing.TB, script string) lang.Options {
	dir := t.TempDir()
	if script != "" {
		if err := os.WriteFile(filepath.Join(dir, lang.MainFile), []byte(script), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return lang.Options{Dir: dir, Libraries: resolver{}, ReadState: readState}
}

// readState has state for the stack "net" only.
func readState(_ context.Context, _, stack string) (*state.Snapshot, error) {
	if stack != "net" {
		return nil, nil
	}
	s := state.NewSnapshot(stack)
	s.Outputs["vpc_id"] = state.Output{Value: typecheck.Value{Value: cty.StringVal("vpc-1")}}
	s.Outputs["token"] = state.Output{Value: typecheck.Value{Value: cty.StringVal("hunter2").Mark(typecheck.Sensitive)}}
	address := stateref.Address{Kind: stateref.Resource, Type: "cloud_box", Name: "db", Key: stateref.StringKey("a")}
	s.Entries[address] = &state.Entry{Address: address, Current: &state.Object{
		Attributes: []byte(`{"id": "db-1", "password": "hunter3", "any": {"type": ["list", "number"], "value": [1, 2]}}`),
		Sensitive:  []typecheck.Path{{cty.GetAttrStep{Name: "password"}}},
	}}
	return s, nil
}
