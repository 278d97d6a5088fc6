package main

import (
	"context"
	"fmt"
	"os"
	"slices"
)

// An origin is where every tool takes the provider from.
type origin struct {
	description string
	env         []string
	// initFlags point a peer's init at it.
	initFlags []string
	// slow is set if a whole run has no time to repeat the cold commands.
	slow bool
	// locked is set if the checkout has a lock file, against which the provider must be verified.
	locked bool
}

func unpackedFolder(b *bench) origin {
	return origin{description: "an unpacked folder", initFlags: []string{"-plugin-dir=" + b.getenv("ENGINE_PLUGIN_PATH")}}
}

func timeCold(ctx context.Context, b *bench) (*table, error) {
	return timeFirstPlan(ctx, b, unpackedFolder(b))
}

func timeLocked(ctx context.Context, b *bench) (*table, error) {
	from := unpackedFolder(b)
	from.description += " and in the lock file"
	from.locked = true
	return timeFirstPlan(ctx, b, from)
}

func timeDownload(ctx context.Context, b *bench) (*table, error) {
	m, err := startMirror(b.dir, b.getenv("ENGINE_PLUGIN_PATH"))
	if err != nil {
		return nil, err
	}
	defer m.close()
	return timeFirstPlan(ctx, b, origin{
		description: fmt.Sprintf("a zip of %s MB on a network mirror on loopback", megabytes(m.archiveBytes)),
		env:         m.env,
		slow:        true,
	})
}

// timeFirstPlan times all that a fresh checkout needs for a plan, with no cache, and then
// a second plan.
func timeFirstPlan(ctx context.Context, b *bench, from origin) (*table, error) {
	c, err := startCloud()
	if err != nil {
		return nil, err
	}
	defer c.close()
	type row struct {
		tool string
		cold []*command
		warm *command
	}
	var rows []row
	var commands []*command
	for _, tool := range b.pickTools(shipped, quietPeers...) {
		f, err := b.newFolder(tool, queue().filesFor(tool))
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(f.path(".")) // A downloaded provider is over a gigabyte.
		c.connect(f)
		f.env = slices.Concat(f.env, from.env, []string{"ENGINE_CACHE_DIR=" + f.path(".cache")})
		r := row{tool: tool, warm: f.firstPlan(b.parallelism)}
		if tool != engine {
			r.cold = append(r.cold, f.command(0, append([]string{"init", "-input=false"}, from.initFlags...)...))
		}
		r.cold = append(r.cold, f.firstPlan(b.parallelism))
		if err := startAfresh(ctx, r.cold[0], from.locked); err != nil {
			return nil, err
		}
		if from.slow {
			runOnce(r.cold...)
		}
		// The queue workload has the median of a peer's warm plan.
		r.warm.once = tool != engine
		rows = append(rows, r)
		commands = slices.Concat(commands, r.cold, []*command{r.warm})
	}
	if err := b.takeTurns(ctx, commands); err != nil {
		return nil, err
	}
	t := newTable("First plan of one `aws_sqs_queue`, with a peer's `init`, and the provider in "+from.description,
		[]string{"Tool"}, "Cold s", "Engine's speed-up", "Warm s", "Engine's speed-up")
	ours := slices.IndexFunc(rows, func(r row) bool { return r.tool == engine })
	for i, r := range rows {
		cold := noFigure
		warm := noFigure
		if ours >= 0 && i != ours {
			cold = ratio(totalWall(r.cold), totalWall(rows[ours].cold))
			warm = speedUp(rows[ours].warm, r.warm)
		}
		t.add(label(r.tool), b.wall(r.cold...), cold, b.wall(r.warm), warm)
	}
	return t, nil
}

// startAfresh has each run of first begin in a fresh checkout. If that is to have a lock file,
// first is run once now to write it.
func startAfresh(ctx context.Context, first *command, locked bool) error {
	leftovers := []string{".cache", ".engine", "engine.state", ".terraform"}
	if !locked {
		leftovers = append(leftovers, "engine.lock.toml", ".terraform.lock.hcl")
	}
	first.before = func() error { return first.folder.remove(leftovers...) }
	if !locked {
		return nil
	}
	_, err := first.execute(ctx)
	return err
}
