package runtime

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/inspecting"
	"github.com/engine/engine/runtime/internal/refactor"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// Facts are what a plan foresees, or what an apply has left.
type Facts struct {
	// Objects holds the value of each instance. A data source or ephemeral that it lacks is
	// read if it is needed, and anything else is then unknown.
	Objects map[stateref.Address]cty.Value
	// Results take the place of what these expressions give.
	Results map[ir.ExprID]cty.Value
	// Applied makes functions such as timestamp give a known value.
	Applied bool
	// Partial says that the instances of a count or for_each which Objects lacks do not exist,
	// because the run left them out.
	Partial bool
}

// An Evaluation is the value of one expression, with its marks, or else why it has none.
type Evaluation struct {
	Value    cty.Value
	Problems diag.List
}

// Evaluate computes expressions at the top level of program from facts, as the assertions
// of a test need. It reads no state, and changes nothing.
func (e *Executor) Evaluate(ctx context.Context, program *ir.Program, facts Facts, expressions []ir.ExprID) ([]Evaluation, error) {
	settings := e.settings(program, "")
	settings.Funcs.Applying = facts.Applied
	r := run.Start(ctx, settings)
	defer r.End()
	known := r.Views.Given(facts.Objects, facts.Results)
	if facts.Partial {
		known.OmitUnmade(facts.Objects)
	}
	results := make([]Evaluation, len(expressions))
	err := r.Log.Recover(func() error {
		for i, x := range expressions {
			results[i] = evaluate(known, x)
		}
		return nil
	})
	return results, err
}

func evaluate(in *view.View, x ir.ExprID) Evaluation {
	value, err := in.Evaluator().Value(x, nil)
	return Evaluation{Value: value, Problems: diag.From(err)}
}

// Inspect computes expressions at the top level of program from the objects of snap or, if
// file is not nil, as that plan of the same program will leave them. An instance that neither
// holds is unknown, and so is an input without a value. The results have their marks.
//
// It reads no object or data source, opens no ephemeral, and changes nothing. It configures a
// provider only to upgrade an object that was stored for another schema.
func (e *Executor) Inspect(ctx context.Context, program *ir.Program, snap *state.Snapshot, file *PlanFile, expressions []ir.ExprID) (values []cty.Value, err error) {
	program, _ = refactor.KeepShadowed(program, snap)
	settings := e.settings(program, "")
	settings.MissingInputsAreUnknown = true
	settings.Funcs.Applying = file == nil
	if file != nil {
		settings.Funcs.Files = funcs.NewFiles(file.Files)
		settings.Funcs.PlanTime = file.Created
	}
	r := run.Start(ctx, settings)
	defer r.End()
	err = r.Log.Recover(func() error {
		values, err = inspecting.Values(r, snap, file, expressions)
		return err
	})
	return values, err
}
