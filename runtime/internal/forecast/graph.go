package forecast

import "time"

// A graph is acyclic.
type graph struct {
	// after lists, for each vertex, those that it waits for.
	after [][]int32
	// lastFirst has each vertex before all that it waits for.
	lastFirst []int32
	edges     int
}

func newGraph(after [][]int32) graph {
	g := graph{after: after, lastFirst: make([]int32, 0, len(after))}
	waiters := make([]int32, len(after))
	for _, needs := range after {
		g.edges += len(needs)
		for _, need := range needs {
			waiters[need]++
		}
	}
	for v, n := range waiters {
		if n == 0 {
			g.lastFirst = append(g.lastFirst, int32(v))
		}
	}
	for i := 0; i < len(g.lastFirst); i++ {
		for _, need := range after[g.lastFirst[i]] {
			waiters[need]--
			if waiters[need] == 0 {
				g.lastFirst = append(g.lastFirst, need)
			}
		}
	}
	return g
}

// paths returns the path of each vertex. It asks once for each duration.
func (g graph) paths(duration func(v int32) time.Duration) []time.Duration {
	paths := make([]time.Duration, len(g.after))
	for _, v := range g.lastFirst {
		paths[v] += duration(v)
		for _, need := range g.after[v] {
			paths[need] = max(paths[need], paths[v])
		}
	}
	return paths
}
