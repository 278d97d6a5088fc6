package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
)

var phaseNames = []string{"plan", "apply", "no-change plan"}

// The workloads of this file wait for nothing, so their time is that of the tools and providers.

func timeWide(ctx context.Context, b *bench) (*table, error) {
	return timePhases(ctx, b, wide(b.size(3000)), nil, phaseNames, engine, floorTool, tofu)
}

func timeCounted(ctx context.Context, b *bench) (*table, error) {
	return timePhases(ctx, b, counted(b.size(3000)), nil, phaseNames, engine, tofu)
}

func timeLayered(ctx context.Context, b *bench) (*table, error) {
	return timePhases(ctx, b, layered(b.size(1000)), nil, phaseNames, engine, floorTool, tofu, tofu+quiet)
}

// timeQueue only plans, since the provider sleeps for most of a queue's apply.
func timeQueue(ctx context.Context, b *bench) (*table, error) {
	c, err := startCloud()
	if err != nil {
		return nil, err
	}
	defer c.close()
	return timePhases(ctx, b, queue(), c, phaseNames[:1], engine, floorTool, tofu)
}

func timeAWSStack(ctx context.Context, b *bench) (*table, error) {
	s, err := awsStack()
	if err != nil {
		return nil, err
	}
	c, err := startCloud()
	if err != nil {
		return nil, err
	}
	defer c.close()
	return timePhases(ctx, b, s, c, phaseNames, shipped...)
}

// timePhases has each tool go through phases, which are the first of phaseNames. The cloud may be nil.
func timePhases(ctx context.Context, b *bench, s stack, c *cloud, phases []string, standardTools ...string) (*table, error) {
	able := slices.Concat(shipped, quietPeers)
	if s.floor != nil {
		able = append(able, floorTool)
	}
	var all []contender
	for _, tool := range b.pickTools(standardTools, able...) {
		commands, err := phaseCommands(ctx, b, tool, s, c)
		if err != nil {
			return nil, err
		}
		if slices.Contains(quietPeers, tool) {
			runOnce(commands...)
		}
		all = append(all, contender{tool, commands[:len(phases)]})
	}
	if err := b.takeTurns(ctx, commandsOf(all)); err != nil {
		return nil, err
	}
	return phaseTable(b.settings, s.title, phases, all), nil
}

// phaseCommands sets a tool up, and returns a command for each of phaseNames.
func phaseCommands(ctx context.Context, b *bench, tool string, s stack, c *cloud) ([]*command, error) {
	files := s.filesFor(tool)
	if tool == floorTool {
		job := *s.floor
		job.Parallelism, _ = strconv.Atoi(b.parallelism) // the flag is a number
		text, _ := json.Marshal(job)
		files = map[string]string{floorJobFile: string(text)}
	}
	f, err := b.readyFolder(ctx, tool, files, c)
	if err != nil {
		return nil, err
	}
	commands := []*command{f.firstPlan(b.parallelism), f.apply(b.parallelism), f.noChangePlan(b.parallelism)}
	if tool == floorTool {
		for i, phase := range phaseNames {
			commands[i] = f.command(0, floorCommand, phase)
		}
	}
	if c != nil {
		commands[0].before = func() error { return errors.Join(f.forgetState(), c.empty()) }
	}
	return commands, nil
}

// phaseTable has a row for each phase: every tool's time, and then what the engine's comes to.
func phaseTable(s settings, title string, phases []string, all []contender) *table {
	t := newTable(title+", at parallelism "+s.parallelism, []string{"Phase"})
	if len(all) == 0 {
		return t
	}
	for _, phase := range phases {
		t.add(phase)
	}
	column := func(heading string, cell func(phase int) string) {
		t.figures = append(t.figures, heading)
		for i := range t.rows {
			t.rows[i] = append(t.rows[i], cell(i))
		}
	}
	for _, c := range all {
		column(label(c.tool)+" s", func(i int) string { return s.wall(c.phases[i]) })
	}
	ours := slices.IndexFunc(all, func(c contender) bool { return c.tool == engine })
	if ours < 0 {
		return t
	}
	own := all[ours].phases
	for _, c := range all {
		if c.tool != engine && c.tool != floorTool {
			column("Speed-up over "+label(c.tool), func(i int) string { return speedUp(own[i], c.phases[i]) })
		}
	}
	column("Own CPU s", func(i int) string { return seconds(own[i].median().ownCPU) })
	column("Providers' CPU s", func(i int) string { return seconds(own[i].median().providerCPU) })
	column("Own MB", func(i int) string { return megabytes(own[i].median().ownBytes) })
	column("Providers' MB", func(i int) string { return megabytes(own[i].median().providerBytes) })
	return t
}
