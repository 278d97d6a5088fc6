package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/state"
)

func (a *app) showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "Show a saved plan, or the state",
		ArgsUsage: "[FILE]",
		Description: describe("Secrets are masked unless -show-sensitive is given.",
			"engine show",
			"engine show plan.bin",
			"engine show -json plan.bin > plan.json",
			"engine show -html plan.bin > plan.html",
			"engine show -markdown plan.bin > comment.md"),
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print Terraform's JSON format"},
			&cli.BoolFlag{Name: "html", Usage: "print one self-contained page"},
			&cli.BoolFlag{Name: "markdown", Usage: "print the plan as a comment for a pull request"},
			&cli.IntFlag{Name: "max-bytes", Value: render.MarkdownBytes, Usage: "shorten the Markdown to `N` bytes"},
			showSensitiveFlag(),
		}, detailFlags()...),
		Action: a.orGroupFile(a.inProject(0, 1, a.show), (*groupRun).show),
	}
}

func checkShowFormat(cmd *cli.Command) error {
	json, html, markdown := cmd.Bool("json"), cmd.Bool("html"), cmd.Bool("markdown")
	detailed := cmd.Bool("full") || cmd.Bool("summary")
	switch {
	case json && html:
		return usageError(cmd, "give either -json or -html")
	case markdown && (json || html):
		return usageError(cmd, "-markdown cannot be used with -json or -html")
	case cmd.IsSet("max-bytes") && !markdown:
		return usageError(cmd, "-max-bytes needs -markdown")
	case cmd.Int("max-bytes") < 1:
		return usageError(cmd, "-max-bytes must be positive")
	case (markdown || detailed) && cmd.NArg() == 0:
		return usageError(cmd, "-markdown, -full and -summary need a saved plan").WithHint("Name a file from `engine plan -out FILE`.")
	}
	return nil
}

// projectName returns the name by which a reviewer knows a project: its place in its
// repository, or else the name of its folder.
func projectName(p state.Project) string {
	return cmp.Or(strings.TrimSuffix(strings.TrimSuffix(p.Repository, "//."), "//"), filepath.Base(p.Folder))
}

func (a *app) show(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	if err := checkShowFormat(cmd); err != nil {
		return err
	}
	if cmd.NArg() == 0 {
		return a.showState(ctx, cmd, p)
	}
	plan, err := readPlan(ctx, cmd, p)
	switch {
	case err != nil:
		return err
	case cmd.Bool("json"):
		return render.PlanJSON(a.stdout, plan, a.documentStyle(cmd))
	case cmd.Bool("html"):
		return render.PlanHTML(a.stdout, plan, a.valueStyle(cmd))
	case cmd.Bool("markdown"):
		return render.PlanMarkdown(a.stdout, projectName(plan.Project), plan, cmd.Int("max-bytes"), a.valueStyle(cmd))
	}
	a.showPlan(cmd, plan)
	return nil
}

// documentStyle is that of -json. Terraform's holds the secrets, and a tool that was written for
// it would take a mask for the value.
func (a *app) documentStyle(cmd *cli.Command) render.Style {
	style := a.valueStyle(cmd)
	if a.peer != "" && !cmd.IsSet("show-sensitive") {
		style.ShowSensitive = true
	}
	return style
}

func (a *app) showState(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	p.WarnOfForgottenStack(ctx)
	snapshot, err := p.State.AtRest(ctx)
	if err != nil {
		return err
	}
	if snapshot.Revision == "" {
		a.noteNoState(p)
	}
	switch {
	case cmd.Bool("json"):
		return render.StateJSON(a.stdout, snapshot, a.documentStyle(cmd))
	case cmd.Bool("html"):
		return render.StateHTML(a.stdout, snapshot, a.valueStyle(cmd))
	}
	return render.State(a.stdout, snapshot, a.valueStyle(cmd))
}
