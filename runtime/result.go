package runtime

import (
	"github.com/engine/engine/runtime/internal/applying"
	"github.com/engine/engine/runtime/internal/forecast"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/sched"
)

// The types of an outcome. Their fields are described where they are defined.
type (
	// A Result says what an apply did, whether or not it finished.
	Result = applying.Result
	// A Link is one operation of the chain that an apply waited for.
	Link = applying.Link
	// Timings remember how long operations took in earlier applies.
	Timings = forecast.Timings
	// A Work stands for the operations that take about as long as each other.
	Work = forecast.Work
	// A Deferral is a step that is left for another plan.
	Deferral = applying.Deferral
	// A Failure is one step that failed.
	Failure = applying.Failure
	// An ApplyError reports an apply that began and did not finish. Every step that
	// finished is recorded.
	ApplyError = applying.Error
	// A PanicError is a panic in the engine or in a library. [errors.As] finds it in the
	// error of the call that it ended.
	PanicError = sched.PanicError
)

// ErrInterrupted matches, with [errors.Is], the error of a call whose context ended, or
// that was told to stop, before its work was done.
var ErrInterrupted = report.ErrInterrupted
