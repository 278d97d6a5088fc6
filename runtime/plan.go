package runtime

import (
	"context"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/runtime/internal/plan"
)

// The types of a plan. Their fields are described where they are defined.
type (
	// A PlanFile is a reviewed change, with all that applying it needs.
	PlanFile = plan.File
	// PlanOptions shape a plan. Their addresses are selectors.
	PlanOptions = plan.Options
	// A RefreshMode says which objects a plan reads again.
	RefreshMode = plan.RefreshMode
	// A Step is the plan for one object.
	Step = plan.Step
	// A Decision is what a plan will do about one object.
	Decision = plan.Decision
	// A Cause is the reason of a [Step], for programs.
	Cause = plan.Cause
	// An Invocation says what asks for one run of an on-demand action.
	Invocation = plan.Invocation
	// A PendingCheck is a condition that the plan leaves for apply to decide.
	PendingCheck = plan.PendingCheck
	// A Sketch is what is known of a string that is not known yet.
	Sketch = plan.Sketch
	// A CheckResult is what planning found for one instance of a check.
	CheckResult = plan.CheckResult
	// An OutputChange is the plan for one output.
	OutputChange = plan.OutputChange
	// A DAG lists, for each vertex, the vertices that it waits for.
	DAG = plan.DAG
	// Counts totals the steps of a plan, or those that an apply finished.
	Counts = plan.Counts
)

// The refresh modes. The zero value means RefreshAll.
const (
	RefreshAll     = plan.RefreshAll
	RefreshChanged = plan.RefreshChanged // those whose arguments or provider changed, and all they reach
	RefreshNone    = plan.RefreshNone
)

// The decisions of a [Step].
const (
	Create   = plan.Create
	Update   = plan.Update
	Replace  = plan.Replace
	Destroy  = plan.Destroy
	Forget   = plan.Forget   // dropped from state; nothing is deleted
	NoOp     = plan.NoOp     // also a data source that was read while planning
	Read     = plan.Read     // a data source that is read during apply
	Rerun    = plan.Rerun    // an action runs, for the first time or again
	Skip     = plan.Skip     // an action keeps its stored outputs
	Eval     = plan.Eval     // a check or ephemeral, which is never stored
	Deferred = plan.Deferred // left for a later plan
)

// The causes of replacements, deletes and late reads.
const (
	CauseTainted        = plan.CauseTainted
	CauseRequested      = plan.CauseRequested
	CauseInvoked        = plan.CauseInvoked
	CauseTriggered      = plan.CauseTriggered
	CauseCannotUpdate   = plan.CauseCannotUpdate
	CauseUndeclared     = plan.CauseUndeclared
	CauseDroppedKey     = plan.CauseDroppedKey
	CauseDisabled       = plan.CauseDisabled
	CauseUnknownConfig  = plan.CauseUnknownConfig
	CausePendingChanges = plan.CausePendingChanges
)

// OpenPlan reads what the Seal method of a [PlanFile] wrote.
func OpenPlan(ctx context.Context, data []byte, enc encrypt.Encrypter) (*PlanFile, error) {
	return plan.Open(ctx, data, enc)
}

// OpenPlanInPlace is [OpenPlan] with less memory for an encrypted plan. It writes to data
// while it runs, so nothing else may use that meanwhile.
func OpenPlanInPlace(ctx context.Context, data []byte, enc encrypt.Encrypter) (*PlanFile, error) {
	return plan.OpenInPlace(ctx, data, enc)
}
