package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	chainSteps = 5
	stepTime   = time.Second
)

// timeChain times the apply of a chain among steps that depend on nothing. At parallelism 10
// there is room for all 40 of those beside the chain, but only if the chain never waits.
func timeChain(ctx context.Context, b *bench) (*table, error) {
	n := b.size(40)
	type row struct {
		bound string
		apply *command
	}
	var rows []row
	var commands []*command
	for _, tool := range b.pickTools(shipped, quietPeers...) {
		f, err := b.readyFolder(ctx, tool, chainAmong(n), nil)
		if err != nil {
			return nil, err
		}
		for _, bound := range b.pickBounds(tool, "10", auto) {
			plan := f.firstPlan(bound)
			apply := f.apply(bound)
			if tool != engine {
				runOnce(plan, apply)
			}
			rows = append(rows, row{bound, apply})
			commands = append(commands, plan, apply)
		}
	}
	if err := b.takeTurns(ctx, commands); err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("Apply of a chain of %d steps among %d independent ones, each a `time_sleep` of %s", chainSteps, n, stepTime),
		[]string{"Tool"}, "Parallelism", "Wall s", "Times the chain")
	for _, r := range rows {
		t.add(label(r.apply.folder.tool), r.bound, b.wall(r.apply), ratio(r.apply.median().wall, chainSteps*stepTime))
	}
	return t, nil
}

// chainAmong puts the chain after four fifths of n independent steps, both by name and in
// the file. So it is first in neither order, nor in the reverse of either.
func chainAmong(n int) map[string]string {
	var hcl strings.Builder
	hcl.WriteString(requires("time"))
	start := n * 4 / 5
	for i := range n + chainSteps {
		fmt.Fprintf(&hcl, "resource \"time_sleep\" \"s%04d\" {\n  create_duration = %q\n", i, stepTime)
		if i > start && i < start+chainSteps {
			fmt.Fprintf(&hcl, "  depends_on = [time_sleep.s%04d]\n", i-1)
		}
		hcl.WriteString("}\n")
	}
	return map[string]string{"main.tf": hcl.String()}
}
