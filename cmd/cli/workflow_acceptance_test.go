//go:build acceptance

package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/engine/engine/testbed"
)

// documentedWorkflow returns the GitHub Actions workflow in the manual.
func documentedWorkflow(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "ci.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## GitHub Actions\n")
	block := fence.FindStringSubmatch(section)
	if block == nil || block[1] != "yaml" {
		t.Fatal("the page has no workflow")
	}
	return block[3]
}

func TestWorkflowPassesActionlint(t *testing.T) {
	actionlint := testbed.Tool(t, "actionlint")
	shellcheck := testbed.Tool(t, "shellcheck")
	lint := func(workflow string) (string, error) {
		cmd := command(t.TempDir(), actionlint, "-shellcheck", shellcheck, "-")
		cmd.Stdin = strings.NewReader(workflow)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	workflow := documentedWorkflow(t)
	if out, err := lint(workflow); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	// Each of the two tools must be able to object.
	for finding, mistake := range map[string]string{"potentially untrusted": "${{ github.head_ref }}", "SC2086": "$NUMBER"} {
		if out, err := lint(strings.Replace(workflow, `"$NUMBER"`, mistake, 1)); err == nil || !strings.Contains(out, finding) {
			t.Errorf("%s passes: %s", mistake, out)
		}
	}
}

func TestWorkflowPlansAppliesAndFindsDrift(t *testing.T) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(documentedWorkflow(t)), &workflow); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("main.star", "std.resource.file(\"f\", path=\"f.txt\", content=\"planned\")\n")
	write("prod.stack.toml", "[encryption]\ntype = \"key\"\n")
	key := strings.TrimSpace(engine(t, dir, "keygen"))

	// run runs the engine's commands of a job, and expects that exit status.
	run := func(job string, want int) {
		t.Helper()
		var script strings.Builder
		for _, step := range workflow.Jobs[job].Steps {
			if strings.Contains(step.Run, "${{") {
				t.Errorf("an expression is pasted into a script: %s", step.Run)
			}
			for line := range strings.Lines(step.Run) {
				if strings.HasPrefix(strings.TrimPrefix(line, "exec "), "engine ") {
					script.WriteString(line + "\n")
				}
			}
		}
		cmd := command(dir, "bash", "-ec", script.String())
		cmd.Env = append(cmd.Env, "ENGINE_STACK=prod", "ENGINE_KEY="+key, "GITHUB_SHA=abc")
		out, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != want {
			t.Fatalf("%s: %v, want status %d\n%s", job, err, want, out)
		}
	}
	holds := func(name, want string) {
		t.Helper()
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(got), want) {
			t.Fatalf("%s lacks %q: %v\n%s", name, want, err, got)
		}
	}
	run("plan", 0)
	holds("comment.md", "**Plan: 1 to create.**")
	run("apply", 0)
	holds("f.txt", "planned")
	run("drift", 0)
	write("f.txt", "by hand")
	run("drift", 2)
}
