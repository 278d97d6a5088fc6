// Package pace finds how many calls one provider should be given at once.
//
// A [Controller] is the rule, as a pure function of when calls begin and end. A [Gate] runs
// one against the clock.
//
// The rule works in rounds of about as many calls as the bound. Each call is compared with
// the usual time of its [Kind], since kinds differ a thousandfold. If a round's calls were
// prompt, the bound rises. If most were slow, something queues them, and it stays. If some
// were late, it falls by their share: a provider retries a throttled request inside the
// call, so a late call is all that shows of throttling. Against a server that takes 25:
//
//	bound   10  20  40  25  25  25  26  25
//	late     0   0  15   0   0   0   1   0
//
// A late call keeps its place. If another took it, the retry would be throttled again.
package pace

import (
	"math"
	"time"
)

const (
	// First is the bound before anything is known, and Most the highest.
	First = 10
	Most  = 64
	least = 2

	// MostLent is how many calls may wait without counting towards the bound.
	MostLent = 64
	// A call is taken to be waiting once it has lasted for patience. A late one may be
	// between retries, and gets longer.
	patience     = 2 * time.Second
	latePatience = 15 * time.Second

	// A call that is late by starvation counts a second time. If the others keep the server
	// full, its retries go on failing at ever longer intervals, and nothing else shows it.
	starvation = 3 * time.Second

	// smallestRound keeps one odd call from deciding a round.
	smallestRound = 8
	// tolerance is the share of late calls that is put down to chance.
	tolerance = 0.04
	// longestRest is the most rounds between two tries of a bound that was too high.
	longestRest = 16
)

// A Call is one that has begun.
type Call struct {
	usual *usualTime
	verb  Verb
	began time.Time
	// round is the round that is to judge the call. It is nil if that is the next one.
	round          *round
	lent, starving bool
}

// A round counts the verdicts on the calls that began under one bound.
type round struct {
	prompt, slow, late int
	// peak is the most places that were taken at once.
	peak int
	// full says that it has verdicts enough, and takes no more calls.
	full bool
}

// past is the round of a call that no round is to judge any more.
var past = &round{}

func (r *round) verdicts() int { return r.prompt + r.slow + r.late }

// A Controller holds the bound of one provider. It is not safe for concurrent use.
type Controller struct {
	crowded func() bool
	bound   int
	usual   map[Kind]*usualTime
	running map[*Call]struct{}
	lent    int
	round   *round

	// stride is how far the next rise may go.
	stride int
	// rest is how many rounds must pass before it, and nextRest what the next fall makes that.
	rest, nextRest int
	// fellFor is the share of late calls for which the last round lowered the bound, or zero.
	fellFor float64
	// noise is the share of calls that are late whatever the bound.
	noise float64
}

// NewController returns a Controller whose bound is [First]. crowded says whether steps
// have taken all places. They may have while few are in a call, since a step does other
// things too, such as writing to state.
func NewController(crowded func() bool) *Controller {
	return &Controller{
		crowded: crowded, bound: First, stride: Most, nextRest: 2,
		usual: map[Kind]*usualTime{}, running: map[*Call]struct{}{}, round: &round{},
	}
}

// Places returns how many calls may be under way: the bound, and one for each that only waits.
func (c *Controller) Places() int { return c.bound + c.lent }

// Running returns how many calls are under way.
func (c *Controller) Running() int { return len(c.running) }

// Begin notes the start of a call.
func (c *Controller) Begin(kind Kind, now time.Time) *Call {
	if c.usual[kind] == nil {
		c.usual[kind] = &usualTime{}
	}
	call := &Call{usual: c.usual[kind], verb: kind.Verb, began: now}
	c.running[call] = struct{}{}
	if !c.round.full {
		call.round = c.round
	}
	c.lend(call, 0)
	c.round.peak = max(c.round.peak, len(c.running)-c.lent)
	return call
}

// End notes the end of a call. The time of one that failed says nothing about its kind.
func (c *Controller) End(call *Call, succeeded bool, now time.Time) {
	delete(c.running, call)
	if call.lent {
		c.lent--
	}
	if !succeeded || call.verb == Wait {
		return
	}
	took := now.Sub(call.began)
	call.usual.add(took)
	if call.round == c.round {
		switch {
		case call.usual.isLate(took):
			c.round.late++
		case call.usual.isSlow(took):
			c.round.slow++
		default:
			c.round.prompt++
		}
	}
	if c.hasEnough() {
		c.Look(now)
	}
}

// Look judges the calls that are under way by their age. It must be called now and then,
// since a call that is late or waits does not say so by ending.
func (c *Controller) Look(now time.Time) {
	inDoubt := false
	stuck := 0
	for call := range c.running {
		age := now.Sub(call.began)
		c.lend(call, age)
		switch {
		case call.lent:
		case call.usual.isLate(age):
			stuck++
			if call.round == c.round {
				c.round.late++
				call.round = past
			}
			if !call.starving && call.usual.isLate(age-starvation) {
				c.round.late++
				call.starving = true
			}
		case call.round == c.round && call.usual.isOver(age):
			inDoubt = true
		case call.round == c.round && c.hasEnough():
			// It has only just begun, and the round would wait for all of its time. The next one judges it.
			call.round = nil
		}
	}
	// Prompt calls end first, so a round that did not wait for the doubtful would always look good.
	c.round.full = c.hasEnough()
	if c.round.full && !inDoubt {
		c.decide(c.round, stuck)
		c.nextRound()
	}
}

// nextRound takes over the calls that have no verdict yet, unless the bound has fallen: they
// began under the higher one, and so say nothing of the lower.
func (c *Controller) nextRound() {
	c.round = &round{peak: len(c.running) - c.lent}
	for call := range c.running {
		if call.round == past || c.fellFor > 0 {
			call.round = past
		} else {
			call.round = c.round
		}
	}
}

func (c *Controller) hasEnough() bool { return c.round.verdicts() >= max(smallestRound, c.bound/2) }

// lend gives away the place of a call that seems only to wait.
func (c *Controller) lend(call *Call, age time.Duration) {
	if !call.lent && c.lent < MostLent && call.waits(age) {
		call.lent = true
		c.lent++
	}
}

func (call *Call) waits(age time.Duration) bool {
	switch call.verb {
	case Wait:
		return true
	case Read:
		return false
	case Run:
		return age >= patience // One type of action runs any command, so its usual time says little.
	default:
		return age >= latePatience || age >= patience && !call.usual.isLate(age)
	}
}

// decide ends a round. stuck is the number of late calls, of any round, that still hold a place.
func (c *Controller) decide(r *round, stuck int) {
	if c.crowded() {
		r.peak = max(r.peak, c.bound)
	}
	share := float64(r.late) / float64(r.verdicts())
	if c.fellFor > 0 {
		c.reviewFall(share)
	}
	switch {
	case share > c.noise+tolerance && r.peak > least:
		c.fall(share, r.peak, stuck)
	case c.rest > 0:
		c.rest--
	case r.prompt > r.slow && float64(stuck) <= float64(c.bound)*2*(c.noise+tolerance):
		c.rise(r.peak)
	}
}

// reviewFall takes the share of late calls in the round after a fall. If the fall has not
// halved it, the bound was not the cause: some objects of a type are just slower than others.
func (c *Controller) reviewFall(share float64) {
	helped := share < c.fellFor/2
	c.fellFor = 0
	if helped {
		c.noise *= 0.75
		return
	}
	c.noise = (c.noise + share) / 2
	c.stride = Most
	c.rest = 0
	c.nextRest = 1
	if share > 0.5 {
		// What most calls exceed is no longer usual.
		for _, usual := range c.usual {
			*usual = usualTime{}
		}
	}
}

// fall lowers the bound to the number of calls that were served in time, but to no less than a quarter.
func (c *Controller) fall(share float64, peak, stuck int) {
	used := min(peak, c.bound)
	late := max(1, stuck, int(math.Round(float64(used)*share)))
	c.bound = max(least, c.bound/4, used-late)
	c.fellFor = share
	// A deep fall may be for a passing stall, and is made good in a few rounds.
	c.stride = max(1, (used-c.bound)/4)
	c.rest = c.nextRest
	c.nextRest = min(2*c.nextRest, longestRest)
}

// rise at most doubles the number of calls that the round has shown to be harmless.
func (c *Controller) rise(peak int) {
	c.bound = max(c.bound, min(Most, c.bound+c.stride, 2*peak))
	c.stride = min(2*c.stride, Most)
}
