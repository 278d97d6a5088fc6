package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/engine/engine/cmd/cli"
	"github.com/engine/engine/examples/library/flags"
	v1 "github.com/engine/engine/examples/library/flags/v1"
	"github.com/engine/engine/libraries"
)

// brokenFlag is the flag resource with a bug.
type brokenFlag struct{ flags.Flag }

func (b brokenFlag) Create(ctx context.Context, c flags.Config, in flags.Inputs) (flags.Outputs, error) {
	if in.Name == "cursed" {
		in.Percent /= in.Percent
	}
	return b.Flag.Create(ctx, c, in)
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"engine":    main,
		"engine-v1": func() { cli.Main(v1.Library) },
		"engine-broken": func() {
			cli.Main(libraries.New[flags.Config]("flags", "2.0.0", libraries.MakeResource("flag", brokenFlag{})))
		},
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		example, err := filepath.Abs(".")
		env.Vars = append(env.Vars, "EXAMPLE="+example, "GORACE=atexit_sleep_ms=0",
			"ENGINE_CACHE_DIR="+filepath.Join(env.WorkDir, ".cache"), "ENGINE_PLUGIN_PATH="+env.WorkDir)
		return err
	}})
}

// The guide's Go is taken from files that the tests compile and run.
func TestGuideQuotesTheExamples(t *testing.T) {
	root := filepath.Join("..", "..")
	page, err := os.ReadFile(filepath.Join(root, "docs", "libraries.md"))
	blocks := regexp.MustCompile("(?ms)^```go ?(\\S*)\n(.*?)^```$").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(blocks) == 0 {
		t.Fatalf("no Go in the guide: %v", err)
	}
	for _, block := range blocks {
		if source, err := os.ReadFile(filepath.Join(root, block[1])); err != nil || !strings.Contains(string(source), block[2]) {
			t.Errorf("%q does not hold this block of the guide (%v):\n%s", block[1], err, block[2])
		}
	}
}
