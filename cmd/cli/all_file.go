package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/group"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/internal/diag"
)

// A groupFileAction is given a run in which each project has its saved plan, unless its
// outcome says that the part could not be opened.
type groupFileAction func(r *groupRun, ctx context.Context, opened map[*group.Member]group.Outcome) error

// orGroupFile makes an action that is ofGroup if its argument is a plan of several projects,
// and otherwise alone.
func (a *app) orGroupFile(alone cli.ActionFunc, ofGroup groupFileAction) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if cmd.NArg() != 1 {
			return alone(ctx, cmd)
		}
		// Otherwise this folder would be opened as a project, and be blamed for not being one.
		if _, err := os.Stat(cmd.Args().First()); errors.Is(err, fs.ErrNotExist) {
			return diag.Errorf(diag.Pos{}, "no-plan", "cannot read the plan %s: no such file", cmd.Args().First()).
				WithHint("Name a file that plan saved with -out. With -C DIR, a relative path starts from DIR.")
		}
		if !group.IsFile(cmd.Args().First()) {
			return alone(ctx, cmd)
		}
		r := newGroupRun(a, cmd)
		opened, err := r.openFile(ctx, cmd.Args().First())
		if err != nil {
			return err
		}
		return ofGroup(r, ctx, opened)
	}
}

// openFile makes the group of a saved plan, and opens each part with its own stack's key.
func (r *groupRun) openFile(ctx context.Context, path string) (map[*group.Member]group.Outcome, error) {
	file, err := group.Open(ctx, ".", path)
	if err != nil {
		return nil, err
	}
	stack, chosen, err := r.chosenStack(".")
	if err != nil {
		return nil, err
	}
	if chosen && stack != file.Group.Stack {
		return nil, diag.Errorf(diag.Pos{File: path}, "plan-elsewhere", "the plan is for stack %q, not %q", file.Group.Stack, stack).
			WithHint("Choose that stack with -stack, or none.")
	}
	r.use(file.Group)
	return r.run(ctx, group.Unordered, func(t *turn, p *project.Project) (err error) {
		t.plan, err = p.OpenPart(ctx, file.Part(t.member), file.Label(t.member))
		return err
	}), nil
}

// show is `engine show FILE`. As text it shows the parts to which the user has the keys.
// A document for a program or a reviewer is whole, or is not written.
func (r *groupRun) show(_ context.Context, opened map[*group.Member]group.Outcome) error {
	a, cmd := r.app, r.cmd
	if err := checkShowFormat(cmd); err != nil {
		return err
	}
	if !cmd.Bool("json") && !cmd.Bool("html") && !cmd.Bool("markdown") {
		return r.showPlans(opened)
	}
	if err := r.statusOf(opened); err != nil {
		return err
	}
	style := a.valueStyle(cmd)
	style.Scope.Stack = r.group.Stack
	if cmd.Bool("json") {
		return render.PartsJSON(a.stdout, r.parts(), style)
	}
	if cmd.Bool("markdown") {
		return render.PartsMarkdown(a.stdout, r.parts(), cmd.Int("max-bytes"), style)
	}
	return render.PartsHTML(a.stdout, r.parts(), style)
}

// graph is `engine graph FILE`.
func (r *groupRun) graph(_ context.Context, opened map[*group.Member]group.Outcome) error {
	if err := r.statusOf(opened); err != nil {
		return err
	}
	return render.PartsGraph(r.app.stdout, r.parts(), render.GraphFormat(r.cmd.String("format")))
}
