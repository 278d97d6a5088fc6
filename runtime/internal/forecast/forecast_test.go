package forecast

import (
	"maps"
	"slices"
	"testing"
	"time"
)

const s = time.Second

var (
	a, b, c, d = Work{Type: "a"}, Work{Type: "b"}, Work{Type: "c"}, Work{Type: "d"}
	usual      = map[Work]time.Duration{a: 2 * s, b: s, c: 4 * s, d: 5 * s}
)

// example is that of the package comment, with a join between b and c.
func example(usual map[Work]time.Duration, workers int) *Forecast {
	return New([][]int32{nil, {0}, {4}, nil, {1}}, []Work{a, b, c, d, {}}, usual, workers)
}

func at(seconds time.Duration) time.Time { return time.Unix(1000, 0).Add(seconds * s) }

func TestRanksByPath(t *testing.T) {
	for name, test := range map[string]struct {
		usual map[Work]time.Duration
		want  []time.Duration
	}{
		"history":    {usual, []time.Duration{7 * s, 5 * s, 4 * s, 5 * s}},
		"no history": {nil, []time.Duration{3 * s, 2 * s, s, s}},
	} {
		f := example(test.usual, 2)
		for v, want := range test.want {
			if got := time.Duration(f.Rank(v)); got != want {
				t.Errorf("%s: vertex %d has the rank %v, want %v", name, v, got, want)
			}
		}
	}
}

func TestOnlyALongChainPresses(t *testing.T) {
	for others, want := range map[int]bool{10: true, 100: false} {
		after := append([][]int32{nil, {0}, {1}}, make([][]int32, others)...)
		f := New(after, slices.Repeat([]Work{a}, len(after)), nil, 10)
		if got := f.Start(0, at(0)); got != want {
			t.Errorf("beside %d others: pressing is %v", others, got)
		}
		if f.Start(3, at(0)) {
			t.Error("an operation that nothing waits for is pressing")
		}
	}
}

func TestLeft(t *testing.T) {
	expect := func(f *Forecast, now, want time.Duration, why string) {
		t.Helper()
		if got := f.Left(at(now)); got != want*s {
			t.Errorf("%s: %v left, want %ds", why, got, want)
		}
	}
	expect(example(usual, 1), 0, 12, "one worker does all the work")
	f := example(usual, 2)
	expect(f, 0, 7, "two wait for the chain")
	f.Start(0, at(0))
	f.Start(3, at(0))
	expect(f, 1, 6, "time passes")
	expect(f, 4, 5, "a is overdue")
	expect(f, 6, 0, "a is far overdue")
	f.End(0, true, at(7))
	expect(f, 7, 5, "a has ended")
	f.End(3, false, at(8))
	expect(f, 8, 0, "d has failed")

	f = New([][]int32{nil, {0}, {1}}, []Work{a, a, a}, nil, 2)
	f.Start(0, at(0))
	expect(f, 1, 0, "nothing is known")
	f.End(0, true, at(3))
	expect(f, 3, 6, "this apply has timed the work")

	f = example(map[Work]time.Duration{a: s, b: s, c: s}, 2)
	expect(f, 0, 0, "one work is unknown")
}

func TestChainAndMeasures(t *testing.T) {
	run := func(dBegins time.Duration) *Forecast {
		f := example(nil, 2)
		for v, span := range [][2]time.Duration{{0, 2}, {2, 3}, {3, 7}, {dBegins, dBegins + 5}} {
			f.Start(v, at(span[0]))
			f.End(v, true, at(span[1]))
		}
		return f
	}
	f := run(0)
	if got, want := f.Chain(), []Link{{0, 2 * s}, {1, s}, {2, 4 * s}}; !slices.Equal(got, want) {
		t.Errorf("the chain is %v, want %v", got, want)
	}
	if got := f.Measured(); !maps.Equal(got, usual) {
		t.Errorf("measured %v", got)
	}
	if got := run(7).Chain(); got != nil {
		t.Errorf("d waited for a worker, and yet %v is blamed", got)
	}
	if got := example(nil, 2).Chain(); got != nil {
		t.Errorf("nothing ran, and yet the chain is %v", got)
	}
}
