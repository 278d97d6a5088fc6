package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var fence = regexp.MustCompile("(?ms)^```(\\w+)(?: (\\S+))?\n(.*?)^```$")

// A transcriptStep is one command of a page, with the lines that it must print in
// order. In them "..." stands for anything.
type transcriptStep struct {
	command string
	shown   []string
}

// TestManualSessions follows each page in one shell. It saves every code block
// whose fence names a file, and runs every console block.
func TestManualSessions(t *testing.T) {
	for _, page := range []string{"README.md", "docs/tutorial.md", "docs/console.md", "docs/policies.md", "docs/testing.md", "docs/terraform-tests.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join("..", "..", page))
			if err != nil {
				t.Fatal(err)
			}
			script, steps := transcript(string(text))
			out, err := command(t.TempDir(), "sh", "-c", script).CombinedOutput()
			printed := strings.Split(string(out), "\x01")
			if err != nil || len(steps) == 0 || len(printed) != len(steps)+1 {
				t.Fatalf("%d commands: %v\n%s", len(steps), err, out)
			}
			for i, step := range steps {
				step.check(t, printed[i])
			}
		})
	}
}

func transcript(page string) (script string, steps []transcriptStep) {
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		language, file, body := block[1], block[2], block[3]
		if file != "" {
			script += fmt.Sprintf("cat >%s <<'END'\n%sEND\n", file, body)
		} else if language == "console" {
			for line := range strings.Lines(body) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					script += command + "printf 'status %s\\001' $?\n"
					steps = append(steps, transcriptStep{command: command})
				} else {
					last := &steps[len(steps)-1]
					last.shown = append(last.shown, strings.TrimSpace(line))
				}
			}
		}
	}
	return script, steps
}

func (s transcriptStep) check(t *testing.T, printed string) {
	t.Helper()
	shown := strings.Join(s.shown, "\n")
	pattern := "(?s)" + strings.NewReplacer(`\.\.\.`, ".*", "\n", ".*").Replace(regexp.QuoteMeta(shown))
	failed := !strings.HasSuffix(printed, "status 0")
	if !regexp.MustCompile(pattern).MatchString(printed) || failed != strings.Contains(strings.ToLower(shown), "error") {
		t.Errorf("$ %sThe page shows:\n%s\nIt printed:\n%s", s.command, shown, printed)
	}
}
