package main

import (
	"slices"
	"time"

	"github.com/engine/engine/testbed/slowlink"
)

// A sample is what one command cost. Own is the tool's process, without its providers.
type sample struct {
	wall, ownCPU, providerCPU time.Duration
	ownBytes, providerBytes   int64
	// These are zero for a stack that needs no cloud.
	motoCPU time.Duration
	traffic slowlink.Traffic
}

// median takes the median of each figure on its own.
func (c *command) median() sample {
	return sample{
		wall:          median(c.samples, func(s sample) time.Duration { return s.wall }),
		ownCPU:        median(c.samples, func(s sample) time.Duration { return s.ownCPU }),
		providerCPU:   median(c.samples, func(s sample) time.Duration { return s.providerCPU }),
		ownBytes:      median(c.samples, func(s sample) int64 { return s.ownBytes }),
		providerBytes: median(c.samples, func(s sample) int64 { return s.providerBytes }),
		motoCPU:       median(c.samples, func(s sample) time.Duration { return s.motoCPU }),
		traffic: slowlink.Traffic{
			Served:    median(c.samples, func(s sample) int { return s.traffic.Served }),
			Throttled: median(c.samples, func(s sample) int { return s.traffic.Throttled }),
			Peak:      median(c.samples, func(s sample) int { return s.traffic.Peak }),
			Busy:      median(c.samples, func(s sample) time.Duration { return s.traffic.Busy }),
		},
	}
}

func median[T ~int | ~int64](samples []sample, figure func(sample) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = figure(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// fastest returns the command with the least median time, or nil if there is none.
func fastest(commands []*command) (best *command) {
	for _, c := range commands {
		if best == nil || c.median().wall < best.median().wall {
			best = c
		}
	}
	return best
}
