package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/engine/engine/testbed/slowlink"
)

//go:embed realistic
var realisticModules embed.FS

// These count the objects of the modules in the folder realistic.
const (
	networkObjects = 20
	serviceObjects = 14
)

const realisticDelay = 200 * time.Millisecond

// timeRealistic times the no-change plan of a network and its services, at several settings.
func timeRealistic(ctx context.Context, b *bench) (*table, error) {
	services := max(1, (b.size(300)-networkObjects)/serviceObjects)
	files, err := realisticFiles(services)
	if err != nil {
		return nil, err
	}
	c, err := startCloud()
	if err != nil {
		return nil, err
	}
	defer c.close()
	folders, err := c.deploy(ctx, b, files, b.pickTools(shipped, quietPeers...))
	if err != nil {
		return nil, err
	}
	var bounds []string
	var commands, ours, theirs []*command
	for _, f := range folders {
		standard := []string{"10", "32", "64", "256"}
		if f.tool == engine {
			standard = []string{"10", "64", "256", auto}
		}
		for _, bound := range b.pickBounds(f.tool, standard...) {
			plan := f.noChangePlan(bound)
			plan.link = slowlink.Conditions{Delay: realisticDelay}
			if f.tool == engine {
				plan.once = bound == "10"
				ours = append(ours, plan)
			} else {
				plan.once = bound != "64"
				theirs = append(theirs, plan)
			}
			bounds = append(bounds, bound)
			commands = append(commands, plan)
		}
	}
	if err := b.takeTurns(ctx, commands); err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("No-change plan of %d aws objects in modules, with a delay of %s", networkObjects+services*serviceObjects, realisticDelay),
		[]string{"Tool"}, "Parallelism", "Wall s", "Speed-up over the peers' best", "Own CPU s", "Provider's CPU s", "Moto's CPU s", "Requests", "Most at once")
	for i, plan := range commands {
		m := plan.median()
		t.add(label(plan.folder.tool), bounds[i], b.wall(plan), speedUp(plan, fastest(theirs)),
			seconds(m.ownCPU), seconds(m.providerCPU), seconds(m.motoCPU), strconv.Itoa(m.traffic.Served), strconv.Itoa(m.traffic.Peak))
	}
	if best := fastest(ours); best != nil {
		m := best.median()
		t.note("Moto can use one core. During the engine's best plan it used %s of one.", ratio(m.motoCPU, m.wall))
	}
	return t, nil
}

func realisticFiles(services int) (map[string]string, error) {
	files := map[string]string{
		"provider.tf":         awsProvider(),
		"network/provider.tf": requires("aws"),
		"service/provider.tf": requires("aws"),
		"terraform.tfvars":    fmt.Sprintf("services = %d\n", services),
	}
	err := fs.WalkDir(realisticModules, "realistic", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := realisticModules.ReadFile(path)
		files[strings.TrimPrefix(path, "realistic/")] = string(text)
		return err
	})
	return files, err
}
