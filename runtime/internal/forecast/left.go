package forecast

import (
	"slices"
	"time"
)

// A survey is what remained at one time.
type survey struct {
	at time.Time
	// sound says that every operation that remained had an expected duration.
	sound bool
	// path is the longest that remained, and work the sum of all durations.
	path, work time.Duration
}

// surveyEvery, times the size of the graph, is how long a survey serves. Surveys thus
// take a small and fixed share of the time, however many operations there are.
const surveyEvery = 10 * time.Microsecond

// Left returns about how long the apply will still take, or zero if there is no basis for
// a figure. That is the longest remaining path, or the remaining work shared among as many
// operations as run at once, whichever is longer.
func (f *Forecast) Left(now time.Time) time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.upset {
		return 0
	}
	if now.Sub(f.survey.at) >= surveyEvery*time.Duration(len(f.operations)+f.graph.edges) {
		f.survey = f.remaining(now)
	}
	if !f.survey.sound {
		return 0
	}
	// Locks and limits may allow fewer than there are workers, which shows once all have started.
	width := f.peak
	if !f.anyEnded {
		width = max(width, f.workers)
	}
	return max(0, max(f.survey.path, f.survey.work/time.Duration(width))-now.Sub(f.survey.at))
}

func (f *Forecast) remaining(now time.Time) survey {
	s := survey{at: now, sound: true}
	paths := f.graph.paths(func(v int32) time.Duration {
		left, known := f.operations[v].left(now)
		s.sound = s.sound && known
		s.work += left
		return left
	})
	if len(paths) > 0 {
		s.path = slices.Max(paths)
	}
	return s
}

func (op operation) left(now time.Time) (left time.Duration, known bool) {
	if op.kind == nil || !op.ended.IsZero() {
		return 0, true
	}
	expected, known := op.kind.expected()
	if op.began.IsZero() {
		return expected, known
	}
	// One that has taken far longer than its kind may take any time.
	age := now.Sub(op.began)
	return max(0, expected-age), known && age <= 2*expected+time.Second
}
