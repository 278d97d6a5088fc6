package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

func (a *app) planCommand() *cli.Command {
	return &cli.Command{
		Name:  "plan",
		Usage: "Show the changes that the program calls for",
		Description: describe("Reads the objects and compares them with the program. It takes no lock and writes no\n"+
			"state, so read access is enough.",
			"engine plan",
			"engine plan -stack prod -var replicas=3 -out plan.bin",
			"engine plan -all -stack prod -out plan.bin",
			`engine plan -replace 'aws_instance.web["a"]'`),
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "save the plan in `FILE`, for engine apply", TakesFile: true},
			&cli.StringFlag{Name: generateFlag, Usage: "write a resource for each import block that has none to the new `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "detailed-exitcode", Usage: "exit with status 2 if there are changes"},
			destroyFlag(),
			refreshOnlyFlag(),
			eventsFlag(),
			policyFlag(),
			showSensitiveFlag(),
		}, slices.Concat(detailFlags(), planFlags(), allFlags())...),
		Before: a.chooseEvents,
		Action: a.orAll(a.onStack(0, 0, a.plan), (*groupRun).plan),
	}
}

func (a *app) plan(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	options, err := planOptions(cmd)
	if err != nil {
		return err
	}
	out, err := outFile(cmd)
	if err != nil {
		return err
	}
	program, err := a.compileToPlan(ctx, cmd, p, options)
	if err != nil {
		return err
	}
	plan, err := p.Runner.Plan(ctx, program, options)
	if err != nil {
		return err
	}
	a.showPlan(cmd, plan)
	if out != "" {
		if err := p.WritePlan(ctx, out, plan); err != nil {
			return err
		}
		a.notef("\nSaved the plan. To apply exactly these changes: %s", a.applyLine(out, plan))
	}
	if cmd.Bool("detailed-exitcode") && plan.HasChanges() {
		return exitChanges
	}
	return nil
}

// outFile returns the value of -out, which is empty if no plan is to be saved.
func outFile(cmd *cli.Command) (string, error) {
	out := cmd.String("out")
	switch {
	case !cmd.IsSet("out"):
		return "", nil
	case out == "":
		return "", usageError(cmd, "-out needs a file name")
	}
	return out, project.CheckPlanPath(out)
}

// applyLine returns the command that applies plan, which is saved in file.
func (a *app) applyLine(file string, plan *runtime.PlanFile) string {
	line := "engine"
	scope := a.scope()
	if scope.Dir != "" {
		line += " -C " + cmdline.Word(scope.Dir)
	}
	if scope.Stack != "" {
		line += " -stack " + scope.Stack
	}
	if strings.HasPrefix(file, "-") {
		file = "./" + file // or it would be read as a flag
	}
	line += " apply " + cmdline.Word(file)
	// A plan holds every input but the ephemeral ones.
	if slices.ContainsFunc(plan.Program.Inputs, func(in *ir.Input) bool { return in.Ephemeral }) {
		for _, varFile := range scope.VarFiles {
			line += " -var-file " + cmdline.Word(varFile)
		}
	}
	return line
}

func (a *app) showPlan(cmd *cli.Command, plan *runtime.PlanFile) {
	if a.events {
		_ = a.stream().Plan(plan)
	} else {
		_ = render.Plan(a.stdout, plan, a.valueStyle(cmd))
	}
	a.report(plan.Warnings)
}

func destroyFlag() cli.Flag {
	return &cli.BoolFlag{Name: "destroy", Usage: "plan to delete every object"}
}

func refreshOnlyFlag() cli.Flag {
	return &cli.BoolFlag{Name: "refresh-only", Usage: "plan only to record what changed outside the engine"}
}

func eventsFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print events as JSON, one a line"}
}

func policyFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "policy", Usage: "hold the plan to the rules in `FILE`, beside the stack's own; repeatable", TakesFile: true}
}

// planFlags shape a plan, whichever command makes it.
func planFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "target", Usage: "change only `ADDRESS` and what it needs; repeatable"},
		&cli.StringSliceFlag{Name: "exclude", Usage: "leave alone `ADDRESS` and what needs it; repeatable"},
		&cli.StringSliceFlag{Name: "replace", Usage: "replace or rerun `ADDRESS` even if it is unchanged; repeatable"},
		&cli.StringSliceFlag{Name: "invoke", Usage: "run the action `ADDRESS`, and change nothing else; repeatable"},
		&cli.StringSliceFlag{Name: "allow-destroy", Usage: "lift prevent_destroy from `ADDRESS`; repeatable"},
		&cli.StringFlag{
			Name: "refresh", Value: string(runtime.RefreshAll), Validator: checkRefreshMode,
			Usage: "which objects to read again: `MODE` is all (the default), changed or none",
		},
	}
}

// refreshModes has the values of -refresh, with the two of Terraform's.
var refreshModes = map[string]runtime.RefreshMode{
	"all": runtime.RefreshAll, "changed": runtime.RefreshChanged, "none": runtime.RefreshNone,
	"true": runtime.RefreshAll, "false": runtime.RefreshNone,
}

func checkRefreshMode(mode string) error {
	if refreshModes[mode] == "" {
		return errors.New("it takes all, changed or none")
	}
	return nil
}

func destroys(cmd *cli.Command) bool { return cmd.Name == "destroy" || cmd.Bool("destroy") }

func planOptions(cmd *cli.Command) (runtime.PlanOptions, error) {
	return planOptionsWith(cmd, cmd.StringSlice)
}

// planOptionsWith takes the values of the flags that name addresses from addressesOf.
func planOptionsWith(cmd *cli.Command, addressesOf func(flag string) []string) (o runtime.PlanOptions, err error) {
	o.Destroy = destroys(cmd)
	o.Refresh = refreshModes[cmd.String("refresh")]
	o.RefreshOnly = cmd.Bool("refresh-only")
	for _, flag := range []struct {
		name string
		into *[]stateref.Address
	}{{"target", &o.Targets}, {"exclude", &o.Excludes}, {"replace", &o.Replace}, {"invoke", &o.Invoke}, {"allow-destroy", &o.AllowDestroy}} {
		*flag.into, err = stateref.ParseAll(addressesOf(flag.name))
		if err != nil {
			return o, usageError(cmd, "-%s: %v", flag.name, err)
		}
	}
	if o.Destroy && len(o.Replace) > 0 {
		return o, usageError(cmd, "-replace cannot be used while destroying")
	}
	if o.RefreshOnly && (o.Destroy || len(o.Replace) > 0 || o.Refresh != runtime.RefreshAll) {
		return o, usageError(cmd, "-refresh-only reads the objects and changes none, so it cannot be used with -destroy, -replace or another -refresh")
	}
	return o, nil
}
