package cli

import (
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/startest"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/internal/textfile"
)

//go:embed starter/main.star
var starterScript []byte

//go:embed starter/main_test.star
var starterTests []byte

const starterStack = `# Each provider gets as many steps at once as it takes without slowing down.
parallelism = "auto"
`

// ignored keeps state and plans, which may hold secrets, out of version control.
var ignored = []string{"engine.state/", ".engine/", "plan.bin", "*.plan", "*.recovery", "/out/"}

func (a *app) newCommand() *cli.Command {
	return &cli.Command{
		Name:      "new",
		Usage:     "Start a project",
		ArgsUsage: "[DIR]",
		Description: describe("Writes a main.star that applies at once, offline, its tests, a stack file, and a .gitignore.",
			"engine new demo"),
		Action: withArgs(0, 1, func(_ context.Context, cmd *cli.Command) error {
			dir := ospath.From(".", cmd.Args().First())
			if err := startProject(dir); err != nil {
				return err
			}
			a.printf("Created %s. Next, in that folder: engine apply", filepath.Join(dir, project.Script))
			return nil
		}),
	}
}

func startProject(dir string) error {
	// A script beside .tf files would take their place, and plan to delete their objects.
	if project.Detect(dir) != project.None {
		return diag.Errorf(diag.Pos{}, "project-exists", "%q already holds a project", dir).
			WithHint("Name a new folder: engine new DIR.")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := extendIgnoreFile(filepath.Join(dir, ".gitignore")); err != nil {
		return err
	}
	if err := writeIfAbsent(filepath.Join(dir, "main"+startest.Suffix), starterTests); err != nil {
		return err
	}
	stack := cfg.Stack{Name: cfg.DefaultStack}
	if err := writeIfAbsent(filepath.Join(dir, stack.FileName()), []byte(starterStack)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, project.Script), starterScript, 0o666)
}

// writeIfAbsent leaves alone a file that the user has written first.
func writeIfAbsent(path string, data []byte) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// extendIgnoreFile appends the patterns that the file lacks.
func extendIgnoreFile(path string) error {
	text, err := textfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var lines []string
	if text != "" {
		lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	for _, pattern := range ignored {
		if !slices.Contains(lines, pattern) {
			lines = append(lines, pattern)
		}
	}
	return os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o666)
}
