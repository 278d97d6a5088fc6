package forecast

import (
	"slices"
	"time"
)

// A Link is one operation of a chain.
type Link struct {
	Vertex int
	Took   time.Duration
}

// Chain returns the operations, each waiting for the one before, that took longest together.
// It returns nil if they fill less than three quarters of the time from the first start to
// the last end, since the apply then waited for workers and not for a chain.
func (f *Forecast) Chain() []Link {
	f.mu.Lock()
	defer f.mu.Unlock()
	const none = -1
	// upTo is the longest chain that ends in a vertex, and before the vertex that it comes by.
	upTo := make([]time.Duration, len(f.operations))
	before := make([]int32, len(f.operations))
	last := int32(none)
	for _, v := range slices.Backward(f.graph.lastFirst) {
		before[v] = none
		for _, need := range f.graph.after[v] {
			if upTo[need] > upTo[v] {
				upTo[v] = upTo[need]
				before[v] = need
			}
		}
		upTo[v] += f.operations[v].took()
		if last == none || upTo[v] > upTo[last] {
			last = v
		}
	}
	if last == none || upTo[last] < f.span()*3/4 {
		return nil
	}
	var chain []Link
	for v := last; v != none; v = before[v] {
		if op := f.operations[v]; !op.ended.IsZero() {
			chain = append(chain, Link{int(v), op.took()})
		}
	}
	slices.Reverse(chain)
	return chain
}

func (op operation) took() time.Duration {
	if op.ended.IsZero() {
		return 0
	}
	return op.ended.Sub(op.began)
}

// span returns the time from the first start to the last end.
func (f *Forecast) span() time.Duration {
	var first, last time.Time
	for _, op := range f.operations {
		if op.ended.IsZero() {
			continue
		}
		if first.IsZero() || op.began.Before(first) {
			first = op.began
		}
		if op.ended.After(last) {
			last = op.ended
		}
	}
	return last.Sub(first)
}
