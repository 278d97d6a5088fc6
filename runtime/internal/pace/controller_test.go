package pace

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"
)

const ms = time.Millisecond

// A job is a call, as a provider carries it out: some requests, one after the other.
type job struct {
	kind     Kind
	requests int
	each     time.Duration

	call    *Call
	left    time.Duration // of the request that the server has, if any
	retryAt time.Duration
	retries int
}

// A server takes a number of requests at once. It refuses or shares itself beyond that.
type server struct {
	refusesAbove, sharedAbove int
	// perSecond, if set, is how many requests it takes in each second.
	perSecond int
	// stallAt, if set, is when it does nothing for a second, as on a busy machine.
	stallAt time.Duration
	// vary, if set, gives the factor by which a request takes longer than is usual.
	vary func(*rand.Rand) float64
}

type outcome struct {
	took        time.Duration
	ended       map[string]time.Duration // by type, when its last call ended
	peak, bound int
	mostRetries int
}

// simulate runs the jobs in order on a simulated clock, with a fixed bound or else a Controller.
func simulate(s server, jobs []job, fixed int, seed uint64) outcome {
	const tick = 10 * ms
	rng := rand.New(rand.NewPCG(seed, 1))
	c := NewController(func() bool { return false })
	out := outcome{ended: map[string]time.Duration{}}
	jobs = slices.Clone(jobs)
	var running []*job
	serving, thisSecond := 0, 0
	for now := time.Duration(0); len(jobs)+len(running) > 0; now += tick {
		clock := time.Time{}.Add(now)
		if now%time.Second == 0 {
			thisSecond = 0
		}
		if now%lookEvery == 0 {
			c.Look(clock)
		}
		for len(jobs) > 0 && (len(running) < fixed || fixed == 0 && len(running) < c.Places()) {
			jobs[0].call = c.Begin(jobs[0].kind, clock)
			running = append(running, &jobs[0])
			jobs = jobs[1:]
		}
		out.peak = max(out.peak, len(running))
		for _, j := range running {
			switch {
			case j.left > 0 || now < j.retryAt:
			case s.refusesAbove > 0 && serving >= s.refusesAbove, s.perSecond > 0 && thisSecond >= s.perSecond:
				j.retryAt = now + time.Duration(float64(500*ms<<j.retries)*(1+rng.Float64()))
				j.retries++
				out.mostRetries = max(out.mostRetries, j.retries)
			default:
				serving++
				thisSecond++
				j.retries = 0
				j.left = j.each
				if s.vary != nil {
					j.left = time.Duration(float64(j.each) * s.vary(rng))
				}
			}
		}
		progress := tick
		if s.sharedAbove > 0 && serving > s.sharedAbove {
			progress = tick * time.Duration(s.sharedAbove) / time.Duration(serving)
		}
		if s.stallAt > 0 && now >= s.stallAt && now < s.stallAt+time.Second {
			progress = 0
		}
		running = slices.DeleteFunc(running, func(j *job) bool {
			if j.left <= 0 {
				return false
			}
			j.left -= progress
			if j.left <= 0 {
				serving--
				j.requests--
			}
			if j.requests == 0 {
				c.End(j.call, true, clock.Add(tick))
				out.took = now + tick
				out.ended[j.kind.Type] = out.took
			}
			return j.requests == 0
		})
	}
	out.bound = c.bound
	return out
}

func many(n int, jobs ...job) []job { return slices.Repeat(jobs, n) }

var (
	read   = job{kind: Kind{Read, "user"}, requests: 1, each: 200 * ms}
	create = job{kind: Kind{Create, "user"}, requests: 3, each: 200 * ms}
	bucket = job{kind: Kind{Read, "bucket"}, requests: 12, each: 200 * ms}
	local  = job{kind: Kind{Read, "file"}, requests: 1, each: 10 * ms}
)

// services returns the reads of n modules, whose types take from one to four requests.
func services(n int) []job {
	var module []job
	for i, requests := range []int{3, 3, 3, 1, 2, 1, 3, 2, 1, 4, 2, 2, 2, 1} {
		module = append(module, job{kind: Kind{Read, strconv.Itoa(i)}, requests: requests, each: 200 * ms})
	}
	return many(n, module...)
}

func spread(rng *rand.Rand) float64 { return math.Exp(0.3 * rng.NormFloat64()) }

func stragglers(share float64) func(*rand.Rand) float64 {
	return func(rng *rand.Rand) float64 {
		if rng.Float64() < share {
			return 5
		}
		return 1
	}
}

func TestKeepsUpWithTheBestFixedBound(t *testing.T) {
	for name, c := range map[string]struct {
		server server
		jobs   []job
		best   int
		within float64
	}{
		"flat, short":         {server{}, many(300, read), Most, 1.45},
		"flat, mixed":         {server{}, many(75, bucket, read, read, local), Most, 1.4},
		"flat, many kinds":    {server{}, services(20), Most, 1.4},
		"throttled kinds":     {server{refusesAbove: 8}, services(20), 8, 1.3},
		"throttled at 12":     {server{refusesAbove: 12}, services(20), 12, 1.4},
		"throttled, short":    {server{refusesAbove: 8}, many(200, read), 8, 1.3},
		"throttled, long":     {server{refusesAbove: 8}, many(1000, read), 8, 1.15},
		"throttled creates":   {server{refusesAbove: 8}, many(100, create), 8, 1.3},
		"throttled, mixed":    {server{refusesAbove: 8}, many(60, bucket, read, read, create), 8, 1.3},
		"throttled and noisy": {server{refusesAbove: 8, vary: spread}, many(500, read), 8, 1.3},
		"throttled at 3":      {server{refusesAbove: 3}, many(300, read), 3, 1.3},
		"throttled at 25":     {server{refusesAbove: 25}, many(1500, read), 25, 1.3},
		"a rate":              {server{perSecond: 60}, many(600, read), 12, 1.35},
		"a stall":             {server{stallAt: 2 * time.Second}, many(1000, read), Most, 1.5},
		"queueing at 30":      {server{sharedAbove: 30}, many(600, read), 30, 1.2},
		"queueing":            {server{sharedAbove: 4}, many(300, read), 4, 1.05},
		"noisy":               {server{vary: spread}, many(1000, read), Most, 1.5},
		"a few stragglers":    {server{vary: stragglers(0.02)}, many(1000, read), Most, 2.6},
		"many of them":        {server{vary: stragglers(0.25)}, many(1000, read), First, 1.1},
		"some of them":        {server{vary: stragglers(0.1)}, many(1000, read), First, 0.8},
	} {
		t.Run(name, func(t *testing.T) {
			const seeds = 3
			var ratio float64
			for seed := range uint64(seeds) {
				auto, fixed := simulate(c.server, c.jobs, 0, seed), simulate(c.server, c.jobs, c.best, seed)
				ratio += auto.took.Seconds() / fixed.took.Seconds() / seeds
				if auto.mostRetries > 5 {
					t.Errorf("seed %d: a request was refused %d times in a row", seed, auto.mostRetries)
				}
			}
			t.Logf("%.2f times a bound of %d", ratio, c.best)
			if ratio > c.within {
				t.Errorf("want at most %.2f", c.within)
			}
		})
	}
}

func TestBoundFollowsTheServer(t *testing.T) {
	for name, c := range map[string]struct {
		server      server
		least, most int
	}{
		"flat":      {server{}, Most, Most},
		"throttled": {server{refusesAbove: 8}, 7, 9},
		"two cores": {server{sharedAbove: 2}, 2, 20},
	} {
		if got := simulate(c.server, many(600, read), 0, 1); got.bound < c.least || got.bound > c.most || got.peak > max(First, c.most) {
			t.Errorf("%s: the bound ends at %d, and %d ran at once; want %d to %d", name, got.bound, got.peak, c.least, c.most)
		}
	}
}

func TestCallsThatWaitLeaveRoom(t *testing.T) {
	database := job{kind: Kind{Create, "database"}, requests: 1, each: time.Minute}
	got := simulate(server{}, append(many(20, database), many(100, create)...), 0, 1)
	if got.ended["user"] > 8*time.Second {
		t.Errorf("the short calls ended after %v", got.ended["user"])
	}
	short, long := job{kind: Kind{Wait, "sleep"}, requests: 1, each: 10 * ms}, job{kind: Kind{Wait, "sleep"}, requests: 1, each: time.Minute}
	alone := simulate(server{}, many(100, create), 0, 1)
	if got := simulate(server{}, append(many(30, short, long), many(100, create)...), 0, 1); got.ended["user"] > alone.took+50*ms {
		t.Errorf("beside calls that are known to wait, the rest took %v and not %v", got.ended["user"], alone.took)
	}
	if got := simulate(server{}, many(200, database), 0, 1); got.peak > Most+MostLent {
		t.Errorf("%d ran at once", got.peak)
	}
}
