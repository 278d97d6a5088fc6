package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const growthFactor = 10

// timeGrowth times the engine on each shape at one size and at ten times that, through a
// plugin and through a library in its own process.
func timeGrowth(ctx context.Context, b *bench) (*table, error) {
	t := newTable(fmt.Sprintf("Growth with %d times the resources", growthFactor),
		[]string{"Resources", "Shape", "Plan, apply and no-change plan at the larger size, s", "Their growth"},
		"Of their sum", "Peak MB", "Its growth")
	if len(b.pickTools([]string{engine})) == 0 {
		return t, nil
	}
	// A chain is smaller, since its apply waits for the disk at every step.
	for _, row := range []struct {
		library library
		shape   shape
		size    int
	}{
		{plugin, wideShape, 500}, {plugin, layeredShape, 500}, {plugin, chainShape, 200}, {plugin, allToAllShape, 500},
		{inProcess, wideShape, 2000}, {inProcess, layeredShape, 2000}, {inProcess, chainShape, 500}, {inProcess, allToAllShape, 2000},
	} {
		n := b.size(row.size)
		resources := fmt.Sprintf("%d to %d %s", n, n*growthFactor, row.library.name)
		if !strings.Contains(resources+", "+row.shape.name, b.match) {
			continue
		}
		small, err := phaseCommands(ctx, b, engine, stack{star: row.shape.of(row.library, n)}, nil)
		if err != nil {
			return nil, err
		}
		large, err := phaseCommands(ctx, b, engine, stack{star: row.shape.of(row.library, n*growthFactor)}, nil)
		if err != nil {
			return nil, err
		}
		if err := b.takeTurns(ctx, slices.Concat(small, large)); err != nil {
			return nil, err
		}
		t.add(append([]string{resources, row.shape.name}, growthCells(small, large)...)...)
	}
	return t, nil
}

// growthCells compares the same phases at two sizes.
func growthCells(small, large []*command) []string {
	var times, growths []string
	var smallPeak, largePeak int64
	for i := range large {
		before := small[i].median()
		after := large[i].median()
		times = append(times, seconds(after.wall))
		growths = append(growths, ratio(after.wall, before.wall))
		smallPeak = max(smallPeak, before.ownBytes)
		largePeak = max(largePeak, after.ownBytes)
	}
	return []string{
		strings.Join(times, ", "), strings.Join(growths, ", "), ratio(totalWall(large), totalWall(small)),
		megabytes(largePeak), ratio(largePeak, smallPeak),
	}
}
