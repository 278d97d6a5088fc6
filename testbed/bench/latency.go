package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/engine/engine/testbed/slowlink"
)

const (
	userLayers = 12
	// latencyDelay is long, so that the noise in a tool's own time is a small part of a round trip.
	latencyDelay = 500 * time.Millisecond
)

// timeLatency counts the round trips for which a no-change plan waits: the time that a
// delay adds, divided by that delay. No tool can do with fewer than one object's read takes.
// The same difference in the time for which the link was busy leaves out the noise in a tool's start.
func timeLatency(ctx context.Context, b *bench) (*table, error) {
	c, err := startCloud()
	if err != nil {
		return nil, err
	}
	defer c.close()
	n := b.size(48)
	width := (n-1)/userLayers + 1
	folders, err := c.deploy(ctx, b, layeredUsers(n, width), b.pickTools(shipped, quietPeers...))
	if err != nil {
		return nil, err
	}
	type row struct {
		bound     string
		near, far *command
	}
	var rows []row
	var commands []*command
	for _, f := range folders {
		for _, bound := range b.pickBounds(f.tool, "64", auto) {
			r := row{bound, f.noChangePlan(bound), f.noChangePlan(bound)}
			r.far.link = slowlink.Conditions{Delay: latencyDelay}
			if f.tool != engine {
				runOnce(r.near, r.far)
			}
			rows = append(rows, r)
			commands = append(commands, r.near, r.far)
		}
	}
	if err := b.takeTurns(ctx, commands); err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("No-change plan of %d IAM users in %d layers, with a delay of %s", n, (n-1)/width+1, latencyDelay),
		[]string{"Tool"}, "Parallelism", "No delay, s", "Delayed, s", "Round trips", "At the link", "Requests a user", "Most at once")
	for _, r := range rows {
		near := r.near.median()
		far := r.far.median()
		t.add(label(r.far.folder.tool), r.bound, b.wall(r.near), b.wall(r.far),
			ratio(far.wall-near.wall, latencyDelay), ratio(far.traffic.Busy-near.traffic.Busy, latencyDelay),
			ratio(far.traffic.Served, n), fmt.Sprint(far.traffic.Peak))
	}
	return t, nil
}

// layeredUsers has layers of a given width. A tag of each user refers to the user above it.
func layeredUsers(n, width int) map[string]string {
	var hcl strings.Builder
	hcl.WriteString(awsProvider())
	for i := range n {
		above := `"nobody"`
		if i >= width {
			above = fmt.Sprintf("aws_iam_user.u%d.unique_id", i-width)
		}
		fmt.Fprintf(&hcl, "resource \"aws_iam_user\" \"u%d\" {\n  name = \"u%[1]d\"\n  tags = { above = %s }\n}\n", i, above)
	}
	return map[string]string{"main.tf": hcl.String()}
}
