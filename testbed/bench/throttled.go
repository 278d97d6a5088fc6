package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/engine/engine/testbed/slowlink"
)

var throttling = slowlink.Conditions{Delay: 200 * time.Millisecond, Limit: 8}

// timeThrottled times the engine's no-change plan against a cloud that serves few requests at
// once. The provider backs off and tries again, so the engine sees only that calls take longer.
func timeThrottled(ctx context.Context, b *bench) (*table, error) {
	c, err := startCloud()
	if err != nil {
		return nil, err
	}
	defer c.close()
	n := b.size(200)
	folders, err := c.deploy(ctx, b, layeredUsers(n, n), b.pickTools([]string{engine}, tofu, terraform))
	if err != nil {
		return nil, err
	}
	var bounds []string
	var commands, fixed []*command
	for _, f := range folders {
		for _, bound := range b.pickBounds(f.tool, "4", "8", "10", "16", "64", auto) {
			plan := f.noChangePlan(bound)
			plan.link = throttling
			if bound != auto && f.tool == engine {
				fixed = append(fixed, plan)
			}
			// A bound that is far from the limit only shows what a wrong guess costs.
			if number, err := strconv.Atoi(bound); err == nil && (number <= throttling.Limit/2 || number >= throttling.Limit*2) {
				runOnce(plan)
			}
			bounds = append(bounds, bound)
			commands = append(commands, plan)
		}
	}
	if err := b.takeTurns(ctx, commands); err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("No-change plan of %d IAM users, with a delay of %s and throttling above %d requests at once", n, throttling.Delay, throttling.Limit),
		[]string{"Tool"}, "Parallelism", "Wall s", "Times the best fixed", "Requests throttled")
	best := fastest(fixed)
	for i, plan := range commands {
		m := plan.median()
		times := noFigure
		if best != nil {
			times = ratio(m.wall, best.median().wall)
		}
		t.add(label(plan.folder.tool), bounds[i], b.wall(plan), times, strconv.Itoa(m.traffic.Throttled))
	}
	return t, nil
}
