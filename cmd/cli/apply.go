package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/group"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/cmd/internal/render/tfcli"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

func (a *app) applyCommand() *cli.Command {
	return &cli.Command{
		Name:      "apply",
		Usage:     "Make the changes",
		ArgsUsage: "[FILE]",
		Description: describe("With a file from `engine plan -out`, applies exactly that plan, without asking and without\n"+
			"reading the program. Otherwise plans, asks and applies, and repeats while deferred work remains.\n"+
			"The first interrupt lets running steps finish; the second asks the providers to stop.",
			"engine apply",
			"engine apply plan.bin",
			`engine apply -rebase -m "Add a cache" plan.bin`,
			"engine apply -all -stack prod",
			"engine apply -ui",
			"engine apply -auto-approve -json"),
		Flags:  append(applyFlags(), destroyFlag(), refreshOnlyFlag(), rebaseFlag()),
		Before: a.chooseEvents,
		Action: watched(a, func(ctx context.Context, cmd *cli.Command) error {
			if cmd.NArg() == 0 && cmd.Bool("rebase") {
				return usageError(cmd, "-rebase needs a saved plan").WithHint("Name a file from `engine plan -out FILE`, or leave -rebase out to plan afresh.")
			}
			if cmd.NArg() == 0 {
				return a.orAll(a.inProject(0, 0, a.converge), (*groupRun).converge)(ctx, cmd)
			}
			if err := a.checkFlagsOfSavedPlan(cmd); err != nil {
				return err
			}
			return a.orGroupFile(a.inProject(0, 1, a.applyFile), (*groupRun).applyFile)(ctx, cmd)
		}),
	}
}

func applyFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.BoolFlag{Name: "auto-approve", Usage: "do not ask first"},
		&cli.BoolFlag{Name: "keep-going", Usage: "after a failure, go on with the steps that do not depend on it"},
		&cli.StringFlag{Name: "m", Usage: "record `TEXT` in the state's history", Validator: runtime.CheckMessage},
		eventsFlag(),
		uiFlag(),
		policyFlag(),
	}, slices.Concat(detailFlags(), planFlags(), allFlags())...)
}

func rebaseFlag() cli.Flag {
	return &cli.BoolFlag{Name: "rebase", Usage: "apply a stale FILE, if nothing that it changes or rests on has changed"}
}

// checkFlagsOfSavedPlan refuses those that shape a plan. Terraform lets a pipeline repeat them,
// so under its name those of one project's plan are left for [checkRepeatedFlags].
func (a *app) checkFlagsOfSavedPlan(cmd *cli.Command) error {
	for _, flag := range append(planFlags(), destroyFlag(), refreshOnlyFlag(), onlyFlag()) {
		name := flag.Names()[0]
		mayRepeat := a.peer != "" && slices.Contains(repeatableForPlan, name) && !group.IsFile(cmd.Args().First())
		if cmd.IsSet(name) && !mayRepeat {
			return a.changesSavedPlan(cmd, name)
		}
	}
	return nil
}

var repeatableForPlan = []string{"refresh", "destroy", "refresh-only", "target", "exclude", "replace"}

// checkRepeatedFlags refuses a flag that says other than the saved plan. -refresh says nothing, as apply reads no object.
func (a *app) checkRepeatedFlags(cmd *cli.Command, saved runtime.PlanOptions) error {
	given, err := planOptions(cmd)
	if err != nil {
		return err
	}
	same := func(x, y []stateref.Address) bool {
		return slices.Equal(slices.SortedFunc(slices.Values(x), stateref.Address.Compare), slices.SortedFunc(slices.Values(y), stateref.Address.Compare))
	}
	differs := map[string]bool{
		"destroy": given.Destroy != saved.Destroy, "refresh-only": given.RefreshOnly != saved.RefreshOnly,
		"target": !same(given.Targets, saved.Targets), "exclude": !same(given.Excludes, saved.Excludes), "replace": !same(given.Replace, saved.Replace),
	}
	for _, name := range repeatableForPlan {
		if cmd.IsSet(name) && differs[name] {
			return a.changesSavedPlan(cmd, name)
		}
	}
	return nil
}

func (a *app) changesSavedPlan(cmd *cli.Command, flag string) error {
	return usageError(cmd, "%s cannot change a saved plan", a.terraformArgs.describe(flag)).WithHint("Give it to `engine plan` instead.")
}

func (a *app) applyFile(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	plan, err := readPlan(ctx, cmd, p)
	if err != nil {
		return err
	}
	if cmd.Bool("all") {
		return usageError(cmd, "%s is the plan of one project", cmd.Args().First()).WithHint("Leave out -all, or give it to `engine plan` too.")
	}
	if err := a.checkRepeatedFlags(cmd, plan.Options); err != nil {
		return err
	}
	a.page.ShowPlan(a.member, plan, a.scope())
	_, err = a.applySaved(ctx, p, plan)
	return err
}

// applySaved applies a plan from a file, in one round.
func (a *app) applySaved(ctx context.Context, p *project.Project, plan *runtime.PlanFile) (*runtime.Result, error) {
	result, err := p.Runner.ApplySaved(ctx, plan)
	a.page.Applied(a.member, result, err, a.scope())
	if err := a.showResult(plan, result, err); err != nil {
		return result, err
	}
	a.showOutputs(result)
	if result.Done.Deferred > 0 {
		a.notef("\nDeferred work remains. Plan and apply again.")
		return result, exitDeferred
	}
	return result, nil
}

// readPlan opens the plan that cmd's argument names. Unless a flag or a variable
// has chosen the stack, the plan does.
func readPlan(ctx context.Context, cmd *cli.Command, p *project.Project) (*runtime.PlanFile, error) {
	return p.ReadPlan(ctx, cmd.Args().First(), !p.StackChosen)
}

// converge plans and applies in rounds.
func (a *app) converge(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	options, err := planOptions(cmd)
	if err != nil {
		return err
	}
	if err := a.checkCanAsk(cmd); err != nil {
		return err
	}
	p.WarnOfForgottenStack(ctx)
	program, release, err := p.Compiler.CompileToApply(ctx, options)
	if err != nil {
		return err
	}
	defer release()
	rounds := &rounds{app: a, cmd: cmd, project: p}
	return rounds.end(p.Runner.Converge(ctx, program, options, rounds.apply(ctx)))
}

func (a *app) checkCanAsk(cmd *cli.Command) error {
	if !cmd.Bool("auto-approve") && !a.canAsk() {
		return usageError(cmd, "cannot ask for approval without a terminal, or with -json").
			WithHint("Add -auto-approve, or apply a plan saved by `engine plan -out FILE`.")
	}
	return nil
}

var errPlanUnseen = errors.New("the plan could not be shown, so it cannot be approved")

// approve shows a plan, and fails unless it may be applied.
func (a *app) approve(ctx context.Context, cmd *cli.Command, p *project.Project, plan *runtime.PlanFile) error {
	a.page.ShowPlan(a.member, plan, a.scope())
	a.showPlan(cmd, plan)
	if plan.HasChanges() && !cmd.Bool("auto-approve") {
		if a.stdout.err != nil {
			return errPlanUnseen
		}
		question := "Apply these changes to the stack " + p.Stack.Name + "?"
		if plan.Options.Destroy {
			question = "Destroy these objects of the stack " + p.Stack.Name + "?"
		}
		ask := func() (bool, error) { return a.ask(ctx, question) }
		if yes, err := a.page.whileAsking(a.notef, ask); err != nil {
			return err
		} else if !yes {
			a.notef("Not approved, so this plan was not applied.")
			return exitFailed
		}
	}
	return nil
}

func (a *app) applyRound(ctx context.Context, p *project.Project, plan *runtime.PlanFile) (*runtime.Result, error) {
	// A plan without changes is applied too: it may have drift to record.
	result, err := p.Runner.Apply(ctx, plan)
	a.page.Applied(a.member, result, err, a.scope())
	if result != nil {
		result.Warnings = withoutRepeats(result.Warnings, plan.Warnings)
		if err == nil && !plan.HasChanges() && !a.events && a.peer == "" {
			a.report(result.Warnings)
			return result, nil
		}
	}
	return result, a.showResult(plan, result, err)
}

func withoutRepeats(warnings, shown diag.List) diag.List {
	seen := map[string]bool{}
	for _, d := range shown {
		seen[d.Error()] = true
	}
	return slices.DeleteFunc(warnings, func(d *diag.Diagnostic) bool { return seen[d.Error()] })
}

// showResult ends an apply with its problems and then its totals.
func (a *app) showResult(plan *runtime.PlanFile, result *runtime.Result, err error) error {
	if result == nil {
		return err
	}
	if runs := result.RebasedOver; len(runs) > 0 && !a.events {
		a.notef("Rebased over the runs up to serial %d. Merge their work before the next plan, or it will undo them.", runs[len(runs)-1].Serial)
	}
	if !a.events {
		_ = render.Chain(a.stderr, result, a.stderrStyle())
	}
	a.report(append(result.Warnings, withoutInterrupt(diag.From(err))...))
	switch {
	case a.events:
		_ = a.stream().Result(plan, result, err)
	case a.peer != "" && err == nil:
		a.printf("")
		a.printf("%s", tfcli.ApplySummary(plan, result))
	default:
		_ = render.Result(a.stdout, result, err, a.style())
	}
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	} else if err != nil {
		return exitFailed
	}
	return nil
}

func (a *app) showOutputs(result *runtime.Result) {
	if a.events || len(result.Outputs) == 0 {
		return
	}
	a.printf("")
	a.printf("Outputs:")
	if a.peer != "" {
		a.printf("")
		_ = tfcli.Outputs(a.stdout, result.Outputs, false)
		return
	}
	_ = render.Outputs(a.stdout, result.Outputs, a.style())
}
