package pace

import (
	"slices"
	"time"
)

// A Verb is what a call asks a provider to do with the service behind it.
type Verb uint8

// The verbs. A Read never only waits, and a call with any other verb may.
const (
	Read  Verb = iota // of a resource
	Query             // of a data source
	Import
	Create
	Update
	Delete
	Run
	// Wait is any call that is known only to wait. It takes no place, and its time means nothing.
	Wait
)

// A Kind stands for the calls that take about as long as each other.
type Kind struct {
	Verb Verb
	Type string
}

// batchSize is odd, so that a batch has a median.
const batchSize = 9

// A usualTime is how long the calls of one kind take when nothing holds them up: the lowest
// median of any batch of them. A median ignores outliers, and the lowest does not creep
// up with the load.
type usualTime struct {
	value time.Duration
	known bool
	// batch is sorted. Until the first is complete, its median so far serves as the value.
	batch   []time.Duration
	settled bool
}

func (u *usualTime) add(took time.Duration) {
	at, _ := slices.BinarySearch(u.batch, took)
	u.batch = slices.Insert(u.batch, at, took)
	median := u.batch[(len(u.batch)-1)/2]
	if !u.settled {
		u.value = median
		u.known = true
	}
	if len(u.batch) == batchSize {
		u.value = min(u.value, median)
		u.settled = true
		u.batch = u.batch[:0]
	}
}

// isOver reports whether a call of that age might well have ended.
func (u *usualTime) isOver(age time.Duration) bool { return u.known && age >= u.value*3/4 }

// The fixed margins of isSlow and isLate are for the delays of a busy machine, beside which
// a local call takes no time at all. A retry adds half a second or more to a call of any
// length, so a long call is late well before twice its usual time.

func (u *usualTime) isSlow(age time.Duration) bool {
	return u.known && age > u.value*3/2+20*time.Millisecond
}

func (u *usualTime) isLate(age time.Duration) bool {
	return u.known && age > min(u.value*2+100*time.Millisecond, u.value*5/4+500*time.Millisecond)
}
