package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/engine/engine/testbed"
)

// A bench is a scratch folder, and an environment that holds nothing of the user's.
type bench struct {
	settings
	dir  string
	env  []string
	self string
}

func newBench(ctx context.Context, s settings) (b *bench, err error) {
	b = &bench{settings: s}
	b.env, err = testbed.Install()
	if err != nil {
		return nil, fmt.Errorf("installing the test bed: %w", err)
	}
	b.self, err = os.Executable()
	if err != nil {
		return nil, err
	}
	b.dir, err = os.MkdirTemp("", "engine-bench")
	if err != nil {
		return nil, err
	}
	b.env = append(b.env, "HOME="+b.dir, "ENGINE_CACHE_DIR="+filepath.Join(b.dir, "cache"))
	if err := b.findEngine(ctx); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) findEngine(ctx context.Context) (err error) {
	if b.engine != "" {
		b.engine, err = filepath.Abs(b.engine)
		return err
	}
	b.engine = filepath.Join(b.dir, "engine")
	build := exec.CommandContext(ctx, "go", "build", "-o", b.engine, "./cmd/engine")
	build.Dir = filepath.Dir(testbed.Dir())
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the engine: %w\n%s", err, out)
	}
	return nil
}

func (b *bench) close() { os.RemoveAll(b.dir) }

func (b *bench) getenv(name string) string {
	for _, pair := range b.env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

func (b *bench) program(tool string) string {
	switch tool {
	case engine:
		return b.engine
	case floorTool:
		return b.self
	}
	name := strings.TrimSuffix(tool, quiet)
	for _, dir := range filepath.SplitList(b.getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return name
}

// facts describe the machine and the peers.
func (b *bench) facts(ctx context.Context) []string {
	facts := []string{fmt.Sprintf("%d cores", runtime.NumCPU()), runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	for _, peer := range []string{tofu, terraform} {
		cmd := exec.CommandContext(ctx, b.program(peer), "version")
		cmd.Env = b.env
		out, _ := cmd.Output() // a missing peer is reported when it is first needed
		line, _, _ := strings.Cut(string(out), "\n")
		facts = append(facts, line)
	}
	return append(facts, "Terragrunt "+b.getenv("TERRAGRUNT_VERSION")) // conda-forge's build does not know it
}
