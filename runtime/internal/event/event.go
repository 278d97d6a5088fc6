// Package event reports the progress of a run.
package event

import (
	"time"

	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/stateref"
)

// A Kind says what an [Event] reports.
type Kind string

// The kinds of [Event].
const (
	Begin    Kind = "begin"    // a phase starts; Total is set
	Start    Kind = "start"    // a step starts
	Done     Kind = "done"     // it succeeded; Elapsed is set
	Failed   Kind = "failed"   // it failed; Elapsed is set and Text says why
	Deferred Kind = "deferred" // its provider left it for another plan; likewise
	Output   Kind = "output"   // an action printed the line Text
	Draining Kind = "draining" // no more steps start; Text says why
	Warning  Kind = "warning"  // a provider is in trouble that cannot wait; Text says what
	Note     Kind = "note"     // Text says how far a discovery has got
	End      Kind = "end"      // the phase is over; Elapsed is set
)

// A Phase is one call of the Executor.
type Phase string

// The phases of a run.
const (
	PhasePlan     Phase = "plan"
	PhaseApply    Phase = "apply"
	PhaseRefresh  Phase = "refresh"
	PhaseDiscover Phase = "discover"
)

// An Event reports progress. It holds no secret.
type Event struct {
	Kind    Kind
	Phase   Phase
	Time    time.Time
	Address stateref.Address
	Deposed string
	// TriggeredBy is the resource for which an action runs, if there is one.
	TriggeredBy stateref.Address
	// Decision is set while applying. A replacement is reported as its two
	// operations, Destroy and Create, each with Replacing set.
	Decision  plan.Decision
	Replacing bool
	// Step is the position among the plan's steps of the one that is being applied.
	Step int
	// Operations is how many that step has. It is set where one of them starts or ends.
	Operations int
	// Total is the number of operations while applying, and else an estimate of the steps.
	Total   int
	Elapsed time.Duration
	Text    string
	// Left is about how long the apply will still take, or zero if that cannot be told. It is
	// set where an operation starts or ends.
	Left time.Duration
}
