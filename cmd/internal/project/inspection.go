package project

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/inputs"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
)

// An Inspection computes a program's values from the state as it was when the inspection
// began, or from a plan. It takes no lock, and writes no state.
type Inspection struct {
	// Options compile the program, which is known to have no errors. They do not repeat its warnings.
	Options lang.Options
	// Stateless says that the stack has no state, and that there is no plan either.
	Stateless bool

	executor runtime.Executor
	snapshot *state.Snapshot
	plan     *runtime.PlanFile
}

// NewInspection checks p's program, and reads its state. plan may be nil. Otherwise it
// gives the inputs, and the program must be the one from which it was made.
func NewInspection(ctx context.Context, p *Project, plan *runtime.PlanFile) (*Inspection, error) {
	in := &Inspection{executor: p.Runner.settings, plan: plan}
	if plan != nil && plan.Stack != p.Stack.Name {
		return nil, diag.Errorf(diag.Pos{}, "plan-elsewhere", "the plan is for stack %q, not %q", plan.Stack, p.Stack.Name).
			WithHint("Add -stack %s.", plan.Stack)
	}
	if err := p.Compiler.checkTerraformBackend(ctx); err != nil {
		return nil, err
	}
	var err error
	if plan == nil {
		err = in.compileForState(ctx, p.Compiler)
	} else {
		err = in.compileForPlan(ctx, p.Compiler)
	}
	if err != nil {
		return nil, err
	}
	in.snapshot, err = p.State.AtRest(ctx)
	if err != nil {
		return nil, err
	}
	in.Stateless = plan == nil && in.snapshot.Revision == ""
	if plan != nil && plan.State != in.snapshot.Position {
		p.opts.UI.Warn(diag.List{{
			Warning: true, Code: "stale-plan", Summary: "the state has changed since the plan was made",
			Detail: "The values are still the plan's. What it left out is unknown.",
		}})
	}
	return in, nil
}

// Evaluate computes expressions of a program that was compiled with in.Options.
func (in *Inspection) Evaluate(ctx context.Context, program *ir.Program, expressions []ir.ExprID) ([]cty.Value, error) {
	return in.executor.Inspect(ctx, program, in.snapshot, in.plan, expressions)
}

// compile keeps the options with which it compiled. adjust may change them first.
func (in *Inspection) compile(ctx context.Context, c *Compiler, without leniency, adjust func(*lang.Options)) (*ir.Program, error) {
	without.adjust = func(o *lang.Options) {
		adjust(o)
		// What the script itself prints would come before the values that it stands for.
		o.Print = nil
		in.Options = *o
		in.Options.Warn = nil
	}
	return c.compile(ctx, without)
}

func (in *Inspection) compileForState(ctx context.Context, c *Compiler) error {
	_, err := in.compile(ctx, c, leniency{}, func(*lang.Options) {})
	otherFault := func(d *diag.Diagnostic) bool { return d.Code != "missing-input" }
	if err == nil || Detect(c.dir) != Terraform || slices.ContainsFunc(diag.From(err), otherFault) {
		return err
	}
	// Terraform's console takes a variable without a value as unknown. A script cannot do
	// that, since it may need the value plain.
	var missing diag.List
	for _, d := range diag.From(err) {
		warning := *d
		warning.Warning = true
		warning.Detail = "Its value is unknown here, and so is any remote state."
		missing = append(missing, &warning)
	}
	c.ui.Warn(missing)
	_, err = in.compile(ctx, c, leniency{inputs: true}, func(o *lang.Options) { o.Warn = nil })
	return err
}

func (in *Inspection) compileForPlan(ctx context.Context, c *Compiler) error {
	sealed := in.plan.Program
	ephemeral, err := c.given.forSavedPlan(sealed)
	if err != nil {
		return err
	}
	given := inputs.Map{}
	for _, input := range sealed.Inputs {
		if value, ok := ephemeral[input.Name]; ok {
			given[input.Name] = inputs.Given{Value: value}
		} else if !input.Value.IsZero() {
			given[input.Name] = inputs.Given{Value: input.Value.Value}
		}
	}
	destroy := in.plan.Options.Destroy
	program, err := in.compile(ctx, c, leniency{files: destroy, upstreams: destroy}, func(o *lang.Options) { o.Inputs = given })
	if program == nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(program.Sources)) {
		if program.Sources[name] != sealed.Sources[name] {
			return otherProgram(name + " has changed")
		}
	}
	if err != nil {
		return err
	}
	return checkSameValues(program, sealed)
}

// checkSameValues finds what the same text has made otherwise than it did for the plan.
func checkSameValues(program, sealed *ir.Program) error {
	type values struct {
		Exprs     []ir.Expr
		Upstreams []*ir.Upstream
	}
	now, err := json.Marshal(values{program.Exprs, program.Upstreams})
	if err != nil {
		return err
	}
	// Planning adds the remote states whose place only it can tell.
	compiled := sealed.Upstreams[:min(len(sealed.Upstreams), len(program.Upstreams))]
	then, err := json.Marshal(values{sealed.Exprs, append([]*ir.Upstream(nil), compiled...)})
	if err != nil {
		return err
	}
	if !bytes.Equal(now, then) {
		return otherProgram("a file or stack that the program reads, or the engine's version, has changed")
	}
	return nil
}

func otherProgram(why string) error {
	return diag.Errorf(diag.Pos{}, "other-program", "the program's variables are not those of the plan: %s since it was made", why).
		WithHint("Make the plan again, or go back to the files from which it was made.")
}
