package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/render"
)

// detailFlags say how much of a plan is written, whichever command shows it.
func detailFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "full", Usage: "show each step on its own, and leave nothing out", Action: checkDetail},
		&cli.BoolFlag{Name: "summary", Usage: "show one line for each step", Action: checkDetail},
	}
}

func checkDetail(_ context.Context, cmd *cli.Command, given bool) error {
	switch {
	case cmd.Bool("full") && cmd.Bool("summary"):
		return usageError(cmd, "give either -full or -summary")
	case given && (cmd.Bool("json") || cmd.Bool("html")):
		return usageError(cmd, "-full and -summary cannot be used with -json or -html, which hold every step")
	}
	return nil
}

// detail returns how much of a plan cmd shows. Terraform's wrappers pass on every step, so
// under a peer's name nothing is folded.
func (a *app) detail(cmd *cli.Command) render.Detail {
	switch {
	case cmd.Bool("summary"):
		return render.Brief
	case cmd.Bool("full"), a.peer != "" && !cmd.Bool("markdown"):
		return render.Full
	}
	return render.Folded
}
