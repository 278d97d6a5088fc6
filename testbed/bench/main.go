// Bench times the engine beside OpenTofu, Terraform, Terragrunt and a bare protocol
// client, and prints Markdown tables. It needs Linux and the test bed. See -help, and
// docs/performance.md for the method.
//
// Each kind of workload has a file. It sets up a folder for each tool, lets their
// commands take turns, and makes a table of the medians.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

// A workload measures one thing, and makes one table.
type workload struct {
	name    string
	measure func(context.Context, *bench) (*table, error)
}

// standardWorkloads make up a whole run. The extra ones run only when they are named.
var (
	standardWorkloads = []workload{
		{"latency", timeLatency}, {"chain", timeChain}, {"cold", timeCold}, {"locked", timeLocked}, {"download", timeDownload},
		{"realistic", timeRealistic}, {"throttled", timeThrottled},
		{"wide", timeWide}, {"counted", timeCounted}, {"layered", timeLayered}, {"queue", timeQueue},
		{"edit", timeEdit}, {"projects", timeProjects}, {"growth", timeGrowth},
	}
	extraWorkloads = []workload{{"aws", timeAWSStack}}
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 2 && args[0] == floorCommand {
		return runFloor(ctx, args[1])
	}
	s, err := parseFlags(args)
	if err != nil {
		return err
	}
	b, err := newBench(ctx, s)
	if err != nil {
		return err
	}
	defer b.close()
	fmt.Printf("Medians of %d runs; %s marks a single run (%s).\n", s.runs, singleRun, strings.Join(b.facts(ctx), ", "))

	// One failure does not cost the tables of the workloads after it.
	var failed []string
	for _, w := range s.workloads {
		start := time.Now()
		fmt.Fprintf(os.Stderr, "%s:\n", w.name)
		t, err := w.measure(ctx, b)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s failed: %v\n", w.name, err)
			failed = append(failed, w.name)
			continue
		}
		fmt.Fprintf(os.Stderr, "%s took %s\n", w.name, time.Since(start).Round(time.Second))
		fmt.Printf("\n### %s\n\n%s", w.name, t)
	}
	if len(failed) > 0 {
		return errors.New("these workloads failed: " + strings.Join(failed, ", "))
	}
	return nil
}
