package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/internal/project"
	"github.com/engine/engine/internal/render"
)

func (a *app) showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "Show a saved plan, or the state",
		ArgsUsage: "[FILE]",
		Description: describe("Secrets are masked unless -show-sensitive is given.",
			"engine show",
			"engine show plan.bin"),
		Flags:  []cli.Flag{showSensitiveFlag()},
		Action: a.inProject(0, 1, a.show),
	}
}

func (a *app) show(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	if cmd.NArg() == 0 {
		snapshot, err := p.State(ctx)
		if err != nil {
			return err
		}
		return render.State(a.stdout, snapshot, a.valueStyle(cmd))
	}
	plan, err := readPlan(ctx, cmd, p)
	if err == nil {
		a.showPlan(cmd, plan)
	}
	return err
}
