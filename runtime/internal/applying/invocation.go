package applying

import (
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/owed"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/state"
)

// invoke runs an on-demand action, of which state keeps nothing but that it is still owed.
func (op *operator) invoke(i int) error {
	err := op.runOnDemand(i)
	if report.IsDeferral(err) {
		// A later round would not know which of the actions that were asked for have run.
		return report.AsFailure(err)
	}
	return err
}

func (op *operator) runOnDemand(i int) error {
	step := op.steps[i]
	f, err := op.values.finalize(step)
	if err != nil {
		return err
	}
	if err := f.remote.Validate(f.config); err != nil {
		return err
	}
	if err := op.guard.Check(i, cty.NilVal, f.config); err != nil {
		return err
	}
	intent, err := op.journal.announce(f.in, state.Run)()
	if err != nil {
		return err
	}
	ctx, cancel := f.in.Deadline(op.run.Context)
	defer cancel()
	_, err = f.remote.Run(ctx, f.config, op.printer(i))
	record := state.Record{Close: []string{intent}}
	if err != nil {
		return errors.Join(withWayOn(f.in.Overdue(ctx, err), step.Invocation), op.journal.record(record))
	}
	record.Puts = op.repayment(step)
	return op.journal.record(record)
}

// repayment returns the resource that triggered step, without the debts that step has paid.
// The actions of one resource run in turn and after its own step, so nothing else writes it.
func (op *operator) repayment(step *plan.Step) []state.Put {
	paid := plan.WorkOf(step).Debts
	if len(paid) == 0 {
		return nil
	}
	by := plan.TriggeredBy(step)
	debtor := *op.journal.current(by, op.snap)
	left := slices.DeleteFunc(owed.In(debtor.Triggers), func(debt owed.Debt) bool { return slices.Contains(paid, debt) })
	debtor.Triggers = owed.With(debtor.Triggers, left)
	return put(by, &debtor).Puts
}

// withWayOn adds to the failure of a triggered action what becomes of it.
func withWayOn(err error, cause *plan.Invocation) error {
	if cause.By.IsZero() {
		return err
	}
	wayOn := "The change of " + cause.By.String() + " is made, and the next apply runs this action again."
	if cause.Event.Precedes() {
		wayOn = "The change of " + cause.By.String() + " is not made. The next apply runs all the actions before it again."
	}
	problems := diag.From(err)
	last := problems[len(problems)-1]
	last.Hint = strings.TrimSpace(last.Hint + " " + wayOn)
	return problems
}
