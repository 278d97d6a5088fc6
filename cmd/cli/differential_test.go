//go:build acceptance

package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/engine/engine/testbed"
)

// TestDifferential runs each configuration in testdata/differential through
// OpenTofu and the engine, each with a state of its own: plan and apply, edit,
// plan and apply. The plans must agree, and so must log.txt, where provisioners write.
// The configuration that was applied last is then converted to a script.
//
// «before¦after» in a file is the edit. Lines above the files may say:
//
//	env: NAME=value   set for both
//	service: NAME     started for each
//	unlisted: ADDRESS only OpenTofu's plan lists it, as docs/terraform.md says
//	differs: PREFIX   these [configurationFacts] differ, as docs/output.md says
//	error: TEXT       both refuse the edit, and we say TEXT
//	warning: TEXT     we say TEXT when we plan the edit
func TestDifferential(t *testing.T) {
	files, err := filepath.Glob("testdata/differential/*.txtar")
	if err != nil || len(files) < 40 {
		t.Fatalf("found %d configurations: %v", len(files), err)
	}
	overrides := "TF_CLI_CONFIG_FILE=" + providerOverrides(t)
	env := append(testbed.Env(t), "TF_CLI_CONFIG_FILE="+os.DevNull, "ENGINE_REGISTRY=127.0.0.1:1", "ENGINE_CACHE_DIR="+t.TempDir())
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			if err != nil || !edit.Match(txtar.Format(&txtar.Archive{Files: archive.Files})) {
				t.Fatalf("no configuration with an edit: %v", err)
			}
			newPeer := func(program string, own ...string) peer {
				env := slices.Concat(env, own, directives(archive, "env"))
				for _, service := range directives(archive, "service") {
					env = append(env, testbed.Start(t, service).Env...)
				}
				return peer{t, program, t.TempDir(), env}
			}
			compareEngines(t, archive, newPeer(testbed.Tool(t, "tofu"), overrides), newPeer(ownProgram(t)))
		})
	}
}

// providerOverrides writes the settings with which OpenTofu runs the test bed's
// providers in place, without installing and hashing them.
func providerOverrides(t *testing.T) string {
	folders, err := filepath.Glob(filepath.Join(testbed.PluginPath(t), "*", "hashicorp", "*", "*", "*"))
	text := "provider_installation {\n  dev_overrides {\n"
	for _, folder := range folders {
		text += fmt.Sprintf("    %q = %q\n", "hashicorp/"+filepath.Base(filepath.Dir(filepath.Dir(folder))), folder)
	}
	file := filepath.Join(t.TempDir(), "tofurc")
	if err := errors.Join(err, os.WriteFile(file, []byte(text+"  }\n}\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	return file
}

func compareEngines(t *testing.T, archive *txtar.Archive, tofu, engine peer) {
	for _, version := range []string{"$1", "$2"} {
		edited := version == "$2"
		tofu.write(archive, version)
		engine.write(archive, version)
		_, _, theirErr := tofu.try("get")
		if theirErr == nil {
			_, _, theirErr = tofu.try("plan", "-out=plan")
		}
		_, said, ourErr := engine.try("plan", "-out=plan")
		refused := edited && len(directives(archive, "error")) > 0
		if (theirErr != nil) != refused || (ourErr != nil) != refused {
			t.Fatalf("edited %v, want refused %v\nOpenTofu: %v\nengine: %v", edited, refused, theirErr, ourErr)
		}
		for _, text := range slices.Concat(directives(archive, "error"), directives(archive, "warning")) {
			if strings.Contains(said, text) != edited {
				t.Errorf("edited %v: want %q only after the edit, got:\n%s", edited, text, said)
			}
		}
		if refused {
			engine.write(archive, "$1")
			engine.convert()
			return
		}
		theirPlan := tofu.run("show", "-json", "plan")
		ourPlan := engine.run("show", "-json", "-show-sensitive", "plan")
		theirs := changeFacts(t, theirPlan)
		for _, address := range directives(archive, "unlisted") {
			maps.DeleteFunc(theirs, func(name, _ string) bool { return strings.HasPrefix(name, address+" ") })
		}
		compareFacts(t, edited, theirs, changeFacts(t, ourPlan))
		compareConfigurations(t, edited, configurationFacts(t, theirPlan), configurationFacts(t, ourPlan), directives(archive, "differs"))
		apply := []string{"apply", "plan"}
		if len(directives(archive, "service")) > 0 {
			// Moto takes no locks, so a create can fail halfway beside another change. Its retry then meets its own object.
			apply = []string{"apply", "-parallelism=1", "plan"}
		}
		tofu.run(apply...)
		engine.run(apply...)
		if theirs, ours := tofu.log(), engine.log(); theirs != ours {
			t.Errorf("edited %v: provisioners wrote %q, and under OpenTofu %q", edited, ours, theirs)
		}
	}
	engine.run("plan", "-detailed-exitcode")
	engine.convert()
}

// convert requires that the script made from the configuration plans what that does, which is
// nothing, and keeps its order.
func (p peer) convert() {
	stdout, warnings, err := p.try("convert", "-out", filepath.Join(p.t.TempDir(), "star"))
	if err != nil || strings.Contains(warnings, "does not wait for") {
		p.t.Fatalf("converting: %v\n%s", err, warnings)
	}
	said := string(stdout)
	// A configuration that has removed all its objects leaves no state to compare against.
	if !strings.Contains(said, "neither has changes") && !strings.Contains(said, "there is no state: 0 objects") {
		p.t.Errorf("the converted script does not plan empty:\n%s", said)
	}
}

func compareFacts(t *testing.T, edited bool, theirs, ours map[string]string) {
	if len(theirs) == 0 {
		t.Errorf("edited %v: OpenTofu's plan holds nothing to compare", edited)
	}
	all := maps.Clone(theirs)
	maps.Copy(all, ours)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if theirs[name] != ours[name] {
			t.Errorf("edited %v: %s\n  engine: %s\nOpenTofu: %s", edited, name, ours[name], theirs[name])
		}
	}
}

var edit = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

func directives(archive *txtar.Archive, name string) (texts []string) {
	for line := range strings.Lines(string(archive.Comment)) {
		if text, ok := strings.CutPrefix(line, name+": "); ok {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

// ownProgram returns the `engine` that TestMain put on the path.
func ownProgram(t *testing.T) string {
	path, err := exec.LookPath("engine")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// A peer is one of the two programs, with its own folder.
type peer struct {
	t            *testing.T
	program, dir string
	env          []string
}

func (p peer) write(archive *txtar.Archive, version string) {
	chosen := &txtar.Archive{}
	for _, f := range archive.Files {
		_ = os.Remove(filepath.Join(p.dir, f.Name)) // txtar.Write overwrites nothing
		chosen.Files = append(chosen.Files, txtar.File{Name: f.Name, Data: edit.ReplaceAll(f.Data, []byte(version))})
	}
	if err := txtar.Write(chosen, p.dir); err != nil {
		p.t.Fatal(err)
	}
}

func (p peer) try(args ...string) (stdout []byte, stderr string, err error) {
	var said bytes.Buffer
	cmd := exec.CommandContext(p.t.Context(), p.program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = p.dir, append(os.Environ(), p.env...), &said
	if stdout, err = cmd.Output(); err != nil {
		err = fmt.Errorf("%s %q: %w\n%s%s", filepath.Base(p.program), args, err, stdout, &said)
	}
	return stdout, said.String(), err
}

func (p peer) run(args ...string) []byte {
	out, _, err := p.try(args...)
	if err != nil {
		p.t.Fatal(err)
	}
	return out
}

func (p peer) log() string {
	text, err := os.ReadFile(filepath.Join(p.dir, "log.txt"))
	if err != nil && !os.IsNotExist(err) {
		p.t.Fatal(err)
	}
	return string(text)
}

// generated matches what differs from one apply to the next: IDs and key material.
var generated = regexp.MustCompile(`"([0-9a-f]{8}-[0-9a-f-]{27}|[0-9]{15,19}|[0-9a-f]{40}|[^"]*\b(vpc|subnet|sg|acl|rtb|dopt)-[0-9a-f]{8,17}|-----BEGIN [^"]*|ssh-ed25519 [^"]*|SHA256:[^"]*|([0-9a-f]{2}:){15}..)"`)

// changeFacts returns what a JSON plan says of each resource and output, by name.
func changeFacts(t *testing.T, document []byte) map[string]string {
	var plan tfjson.Plan
	if err := json.Unmarshal(document, &plan); err != nil {
		t.Fatal(err)
	}
	facts := map[string]string{}
	add := func(name string, c *tfjson.Change) {
		for part, v := range map[string]any{
			"actions": c.Actions, "before": c.Before, "after": c.After, "importing": c.Importing,
			"unknown": flagged("", c.AfterUnknown), "sensitive": flagged("", c.AfterSensitive),
		} {
			text, err := json.Marshal(v)
			if err != nil {
				t.Fatal(err)
			}
			facts[name+" "+part] = generated.ReplaceAllString(string(text), "generated")
		}
	}
	for _, r := range plan.ResourceChanges {
		add(r.Address, r.Change)
		facts[r.Address+" previous address"] = r.PreviousAddress
	}
	for name, c := range plan.OutputChanges {
		add("output."+name, c)
	}
	return facts
}

// flagged lists the paths that are true in a tree of flags.
func flagged(path string, tree any) (paths []string) {
	switch tree := tree.(type) {
	case bool:
		if tree {
			paths = append(paths, path)
		}
	case []any:
		for i, below := range tree {
			paths = append(paths, flagged(fmt.Sprint(path, "/", i), below)...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(tree)) {
			paths = append(paths, flagged(path+"/"+name, tree[name])...)
		}
	}
	return paths
}
