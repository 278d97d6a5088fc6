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

	"github.com/engine/engine/lang"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/std"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
	"github.com/engine/engine/state/local"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: embed FOLDER")
	}
	// An interrupt lets the running steps finish and be recorded.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := converge(ctx, os.Args[1], os.Stdout)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func converge(ctx context.Context, dir string, out io.Writer) error {
	libs := libraries.NewSet(std.New(dir))
	program, err := lang.Compile(ctx, lang.Options{Dir: dir, Libraries: libs})
	if err != nil {
		return err
	}
	store := &state.Store{Backend: local.New(filepath.Join(dir, "engine.state", "default")), Stack: "default"}
	executor := &runtime.Executor{Libraries: libs, Store: store, Dir: dir, Parallelism: 10}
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
