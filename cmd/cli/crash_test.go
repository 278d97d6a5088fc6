package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// The gate holds back the last files, so that the apply cannot end before it is killed.
const fiveHundredFiles = `
gate = std.action.wait_for("gate", url=%q, interval="10ms")
for i in range(500):
    std.resource.file(("f", i), path="out/%%d" %% i, content=str(i), depends_on=[gate] if i >= 450 else [])
`

func TestKilledApplyLosesNoFile(t *testing.T) {
	t.Parallel()
	var open atomic.Bool
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !open.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer gate.Close()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "main.star"), fmt.Sprintf(fiveHundredFiles, gate.URL))
	files := func() []string {
		names, _ := filepath.Glob(filepath.Join(dir, "out", "[0-9]*")) // the pattern is valid
		return names
	}

	// Each run picks up from the wreck of the one before.
	for _, killAt := range []int{20, 250} {
		apply := command(dir, "engine", "apply", "-auto-approve")
		if err := apply.Start(); err != nil {
			t.Fatal(err)
		}
		reached := eventually(func() bool { return len(files()) >= killAt })
		if err := apply.Process.Kill(); err != nil || apply.Wait() == nil || !reached {
			t.Fatalf("the apply was not killed after %d files: %v", killAt, err)
		}
		recorded, plan := engine(t, dir, "state", "list"), engine(t, dir, "plan")
		for _, file := range files() {
			address := "std_file.f[" + filepath.Base(file) + "]"
			if !strings.Contains(recorded, address) && !strings.Contains(plan, "create of "+address+" was interrupted") {
				t.Errorf("%s exists, but is neither in state nor reported", address)
			}
		}
	}

	open.Store(true)
	engine(t, dir, "apply", "-auto-approve")
	engine(t, dir, "plan", "-detailed-exitcode")
	if made, recorded := len(files()), strings.Count(engine(t, dir, "state", "list"), "std_file."); made != 500 || recorded != 500 {
		t.Errorf("%d files exist and %d are recorded, want 500", made, recorded)
	}
}

// command returns a program to run in dir, with none of the user's settings.
func command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.Env = append(isolatedEnv(dir), "PATH="+os.Getenv("PATH"))
	return cmd
}

// engine runs a command that must succeed, and returns all that it printed.
func engine(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := command(dir, "engine", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("engine %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
