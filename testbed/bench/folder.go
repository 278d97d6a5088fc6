package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// statusChanges is the exit status of a plan that has changes, with -detailed-exitcode.
const statusChanges = 2

// A folder holds one tool's copy of a stack.
type folder struct {
	tool, program string
	dir           string
	env           []string
	cloud         *cloud // nil if the stack needs none
}

// newFolder writes files, which are given by their names in the folder.
func (b *bench) newFolder(tool string, files map[string]string) (*folder, error) {
	dir, err := os.MkdirTemp(b.dir, tool)
	if err != nil {
		return nil, err
	}
	f := &folder{tool: tool, program: b.program(tool), dir: dir, env: slices.Clone(b.env)}
	if strings.HasSuffix(tool, quiet) {
		f.env = append(f.env, "TF_LOG_SDK=off")
	}
	for name, text := range files {
		path := f.path(name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// readyFolder is newFolder after a peer's init, or after a first run that fills the engine's cache.
// The cloud may be nil.
func (b *bench) readyFolder(ctx context.Context, tool string, files map[string]string, c *cloud) (*folder, error) {
	f, err := b.newFolder(tool, files)
	if err != nil {
		return nil, err
	}
	if c != nil {
		c.connect(f)
	}
	switch tool {
	case engine:
		return f, f.run(ctx, "validate")
	case floorTool:
		return f, f.run(ctx, floorCommand, "plan")
	}
	return f, f.run(ctx, "init", "-input=false", "-plugin-dir="+b.getenv("ENGINE_PLUGIN_PATH"))
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) remove(names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(f.path(name)))
	}
	return err
}

// forgetState leaves the folder as if nothing had been applied.
func (f *folder) forgetState() error {
	return f.remove("engine.state", "terraform.tfstate", floorStateFile)
}

// run runs a command that is not timed, and must succeed.
func (f *folder) run(ctx context.Context, args ...string) error {
	_, err := f.command(0, args...).execute(ctx)
	return err
}

func (f *folder) command(status int, args ...string) *command {
	return &command{folder: f, args: args, status: status}
}

// firstPlan plans from nothing, to a file.
func (f *folder) firstPlan(bound string) *command {
	c := f.command(statusChanges, "plan", "-parallelism="+bound, "-no-color", "-detailed-exitcode", "-out=plan.bin")
	c.before = f.forgetState
	return c
}

// apply applies the file of firstPlan.
func (f *folder) apply(bound string) *command {
	return f.command(0, "apply", "-parallelism="+bound, "-no-color", "plan.bin")
}

// noChangePlan fails if the plan has a change, or if any of its steps fails.
func (f *folder) noChangePlan(bound string) *command {
	return f.command(0, "plan", "-parallelism="+bound, "-no-color", "-detailed-exitcode")
}
