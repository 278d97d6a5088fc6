package main

import (
	"slices"
	"testing"
	"time"
)

// timed returns a command whose runs took these numbers of seconds.
func timed(ownBytes int64, runs ...time.Duration) *command {
	c := &command{}
	for _, s := range runs {
		c.samples = append(c.samples, sample{wall: s * time.Second, ownCPU: time.Second, ownBytes: ownBytes})
	}
	return c
}

func TestPhasesCompareMediansAndMarkSingleRuns(t *testing.T) {
	got := phaseTable(settings{runs: 3, parallelism: "10"}, "Work", phaseNames[:1], []contender{
		{engine, []*command{timed(5e6, 9, 1, 2)}},
		{floorTool, []*command{timed(0, 1, 1, 1)}},
		{tofu + quiet, []*command{timed(0, 30)}},
	}).String()
	want := `Work, at parallelism 10.

| Phase | Engine s | Floor s | OpenTofu, quiet s | Speed-up over OpenTofu, quiet | Own CPU s | Providers' CPU s | Own MB | Providers' MB |
|---|--:|--:|--:|--:|--:|--:|--:|--:|
| plan | 2.00 | 1.00 | 30.0† | 15.0 | 1.00 | 0.00 | 5 | 0 |
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestGrowthIsRelativeToTheSmallerSize(t *testing.T) {
	got := growthCells([]*command{timed(10e6, 2), timed(20e6, 1)}, []*command{timed(55e6, 21), timed(30e6, 9)})
	if want := []string{"21.0, 9.00", "10.5, 9.0", "10.0", "55", "2.75"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheFastestHasTheLeastMedian(t *testing.T) {
	steady := timed(0, 4, 4, 4)
	if got := fastest([]*command{timed(0, 1, 5, 6), steady, timed(0, 2, 8)}); got != steady {
		t.Errorf("the fastest took %v", got.samples)
	}
}
