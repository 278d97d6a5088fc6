// Command embed plans and applies the script in a folder without the engine's
// command line: go run ./examples/embed examples/site
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/diagnostics"
	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/install"
	"github.com/engine/engine/libraries/std"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
	"github.com/engine/engine/state/local"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: embed FOLDER [NAME=VALUE...]")
	}
	// An interrupt lets the running steps finish and be recorded.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := converge(ctx, os.Args[1], os.Args[2:], os.Stdout)
	if stop(); err != nil {
		report(os.Stderr, err)
		os.Exit(1)
	}
}

func converge(ctx context.Context, dir string, vars []string, out io.Writer) error {
	options := install.FromEnv(dir)
	options.Builtin = []libraries.Library{std.New(dir)}
	libs := install.New(options)
	defer libs.Close()

	inputs, err := cfg.LoadInputs(cfg.InputOptions{Vars: vars})
	if err != nil {
		return err
	}
	program, err := lang.Compile(ctx, lang.Options{Dir: dir, Libraries: libs, Inputs: inputs})
	if err != nil {
		return err
	}

	encrypter, err := encrypt.New(ctx, encrypt.Config{}) // ENGINE_KEY, ENGINE_PASSPHRASE or none
	if err != nil {
		return err
	}
	backend := local.New(filepath.Join(dir, "engine.state", "default"))
	store := &state.Store{Backend: backend, Encrypter: encrypter, Stack: "default", RecoveryDir: dir}

	executor := &runtime.Executor{Libraries: libs, Store: store, Dir: dir}
	plan, err := executor.Plan(ctx, program, runtime.PlanOptions{})
	if err != nil {
		return err
	}
	for _, step := range plan.Steps {
		fmt.Fprintln(out, step.Decision, step.Address)
	}
	_, err = executor.ApplyPlan(ctx, plan)
	return err
}

func report(out io.Writer, err error) {
	for _, d := range diagnostics.From(err) {
		fmt.Fprintf(out, "%s [%s] %s\n", d.Pos, d.Code, d.Summary)
		if d.Hint != "" {
			fmt.Fprintln(out, d.Hint)
		}
	}
}
