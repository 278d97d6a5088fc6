package main

import (
	"context"
	"fmt"
)

// timeEdit compares two ways in which the engine plans one edit.
func timeEdit(ctx context.Context, b *bench) (*table, error) {
	n := b.size(10_000)
	t := newTable(fmt.Sprintf("One edit among %d %s", n, plugin.name), []string{"Plan"}, "Wall s", "Speed-up")
	if len(b.pickTools([]string{engine})) == 0 {
		return t, nil
	}
	f, err := b.readyFolder(ctx, engine, map[string]string{"main.star": editShape.of(plugin, n)}, nil)
	if err != nil {
		return nil, err
	}
	if err := f.run(ctx, "apply", "-auto-approve", "-no-color"); err != nil {
		return nil, err
	}
	plan := func(flags ...string) *command {
		return f.command(statusChanges, append([]string{"plan", "-parallelism=" + b.parallelism, "-no-color", "-detailed-exitcode", "-var=first=new"}, flags...)...)
	}
	full := plan()
	changed := plan("-refresh=changed")
	if err := b.takeTurns(ctx, []*command{full, changed}); err != nil {
		return nil, err
	}
	t.add("Full", b.wall(full), noFigure)
	t.add("`-refresh=changed`", b.wall(changed), speedUp(changed, full))
	return t, nil
}
