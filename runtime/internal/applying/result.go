package applying

import (
	"fmt"
	"time"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A Result says what an apply did, whether or not it finished.
type Result struct {
	// Done totals the finished steps, and those that the plan or a provider deferred.
	Done plan.Counts
	// Deferred lists the steps of the plan that were not finished, because a provider
	// deferred them or something that they wait for. A replacement that has made its new
	// object is listed as the old one, which is then deposed.
	Deferred []Deferral
	Failed   int
	Skipped  int
	Elapsed  time.Duration
	Warnings diag.List
	// RebasedOver lists the runs that had written since the plan was made, oldest first.
	RebasedOver []state.LoggedRun
	// Chain lists the operations, each waiting for the one before, that decided how long the
	// apply took. It is empty if the apply waited for workers and not for a chain.
	Chain []Link
	// Outputs are the stack's, as state now has them.
	Outputs map[string]state.Output
}

// A Deferral is a step that is left for another plan.
type Deferral struct {
	Address stateref.Address
	Deposed string
	// Reason completes "because ...".
	Reason string
}

// A Failure is one step that failed.
type Failure struct {
	Address  stateref.Address
	Decision plan.Decision
	Elapsed  time.Duration
	Err      error
	// Step is its position among the plan's steps.
	Step int
}

// An Error reports an apply that began and did not finish. Every step that
// finished is recorded.
type Error struct {
	Failures  []Failure
	Succeeded int
	Skipped   int
	// Err is what stopped the run, if no step did: an interrupt or the backend.
	Err error
}

// Diagnostics returns every problem, each with its address.
func (e *Error) Diagnostics() diag.List {
	var all diag.List
	for _, err := range e.Unwrap() {
		all = append(all, diag.From(err)...)
	}
	return all
}

func (e *Error) Error() string {
	text := fmt.Sprintf("apply stopped: %d succeeded, %d failed, %d skipped", e.Succeeded, len(e.Failures), e.Skipped)
	for _, f := range e.Failures {
		text += fmt.Sprintf("\n%s of %s failed after %s: %v", f.Decision, f.Address, f.Elapsed.Round(time.Millisecond), f.Err)
	}
	if e.Err != nil {
		text += "\n" + e.Err.Error()
	}
	return text
}

func (e *Error) Unwrap() []error {
	var errs []error
	for _, f := range e.Failures {
		errs = append(errs, f.Err)
	}
	if e.Err != nil {
		errs = append(errs, e.Err)
	}
	return errs
}
