package pace

import (
	"sync"
	"time"
)

// lookEvery is how often a Gate looks at the calls that are under way.
const lookEvery = 50 * time.Millisecond

// A Gate holds the calls of one provider to the bound of a [Controller]. It is safe for
// concurrent use, and has nothing to close.
type Gate struct {
	resize func(places int)

	mu         sync.Mutex
	room       sync.Cond
	controller *Controller
	places     int
	watching   bool
}

// NewGate returns a Gate with [First] places. It calls resize whenever that number changes,
// so that steps can be kept from starting and need not wait here. crowded is that of [NewController].
func NewGate(resize func(places int), crowded func() bool) *Gate {
	g := &Gate{resize: resize, controller: NewController(crowded), places: First}
	g.room.L = &g.mu
	return g
}

// Pass makes a call, which reports whether it succeeded. A call that only looks waits for a
// place. One that changes something does not: its step had a place when it started, and has
// since recorded its intent and begun to spend its timeout.
func (g *Gate) Pass(kind Kind, call func() (succeeded bool)) {
	begun := g.begin(kind)
	succeeded := false
	defer func() { g.end(begun, succeeded) }()
	succeeded = call()
}

func (g *Gate) begin(kind Kind) *Call {
	g.mu.Lock()
	defer g.mu.Unlock()
	onlyLooks := kind.Verb == Read || kind.Verb == Query || kind.Verb == Import
	for onlyLooks && g.controller.Running() >= g.places {
		g.room.Wait()
	}
	if !g.watching {
		g.watching = true
		time.AfterFunc(lookEvery, g.look)
	}
	call := g.controller.Begin(kind, time.Now())
	g.follow()
	return call
}

func (g *Gate) end(call *Call, succeeded bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.controller.End(call, succeeded, time.Now())
	g.follow()
	g.room.Signal()
}

func (g *Gate) look() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.controller.Look(time.Now())
	g.follow()
	g.watching = g.controller.Running() > 0
	if g.watching {
		time.AfterFunc(lookEvery, g.look)
	}
}

// follow passes on a change in the number of places.
func (g *Gate) follow() {
	if places := g.controller.Places(); places != g.places {
		g.places = places
		g.resize(places)
		g.room.Broadcast()
	}
}
