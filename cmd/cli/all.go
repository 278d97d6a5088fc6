package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/group"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime"
)

// allFlags make a command run over many projects.
func allFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "all", Usage: "run for every project in or below this folder that has the stack"},
		onlyFlag(),
	}
}

func onlyFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "only", Usage: "like -all, but for the project in `DIR` and all that read it; repeatable", TakesFile: true}
}

func wantsAll(cmd *cli.Command) bool { return cmd.Bool("all") || cmd.IsSet("only") }

// A projectAction is what a command does in one project. a is the app of that project.
type projectAction func(a *app, ctx context.Context, cmd *cli.Command, p *project.Project) error

// orAll makes an action that is alone for one project, and all with -all or -only.
func (a *app) orAll(alone cli.ActionFunc, all func(*groupRun, context.Context) error) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if !wantsAll(cmd) {
			return adviseAll(alone(ctx, cmd))
		}
		if err := checkArgs(cmd, 0, 0); err != nil {
			return err
		}
		r := newGroupRun(a, cmd)
		if err := r.discover(ctx); err != nil {
			return err
		}
		return all(r, ctx)
	}
}

// inEach returns the -all of a command that only has to be done in every project.
func inEach(order group.Order, action projectAction) func(*groupRun, context.Context) error {
	return func(r *groupRun, ctx context.Context) error {
		outcomes := r.run(ctx, order, func(t *turn, p *project.Project) error {
			defer t.flush()
			return action(t.app, ctx, r.cmd, p)
		})
		return r.conclude(order, outcomes, func(*turn) string { return "" })
	}
}

// A groupRun is one command over many projects. Each project gets an app of its own, and
// so goes through the same code as when it runs alone.
type groupRun struct {
	app      *app
	cmd      *cli.Command
	console  *console
	catalogs project.Catalogs // for the surveys

	// These are set once the projects are known.
	group *group.Group
	turns map[*group.Member]*turn
	// foundAll says that this run searched for the projects, and took every one.
	foundAll bool
	// width bounds the projects that are open at once, and bound the steps of all together.
	width int
	bound *runtime.Bound
	// readPlans makes a project read the plans of its upstreams, and not their states.
	readPlans bool
	// onlyLooks says that the present turns change nothing, whatever the command.
	onlyLooks bool
}

// A turn is one project's share of a [groupRun]. Only that project's goroutine changes it.
type turn struct {
	member *group.Member
	app    *app
	// flush shows what the app has written to standard output so far.
	flush func()

	plan    *runtime.PlanFile
	sealed  []byte // the plan, as a part of a file
	results []*runtime.Result
	// status is what the command would exit with for this project alone.
	status exitStatus
}

func newGroupRun(a *app, cmd *cli.Command) *groupRun {
	a.peer = "" // Terraform has no form for the output of several projects
	a.varFiles = cmd.StringSlice("var-file")
	a.report(a.terraformArgs.warnings)
	return &groupRun{app: a, cmd: cmd, console: &console{app: a}}
}

func (r *groupRun) use(g *group.Group) {
	r.group = g
	projects, steps := g.Parallelism(parallelism(r.cmd))
	r.width = projects
	r.bound = runtime.NewBound(steps)
	r.turns = map[*group.Member]*turn{}
	for _, m := range g.Members {
		child, flush := r.console.appFor(m.Name)
		r.turns[m] = &turn{member: m, app: child, flush: flush}
	}
}

// options returns those of a member. Files on the command line start from this folder.
func (r *groupRun) options(child *app, m *group.Member) (project.Options, error) {
	options := child.projectOptions(r.cmd)
	options.Dir = m.Dir
	options.Stack = &m.Stack.Name
	options.VarFiles = nil
	for _, file := range r.cmd.StringSlice("var-file") {
		absolute, err := filepath.Abs(file)
		if err != nil {
			return options, err
		}
		options.VarFiles = append(options.VarFiles, absolute)
	}
	if !project.ReadsTerraformSettings(m.Dir) {
		options.Implied = nil
	}
	child.varFiles = options.VarFiles
	return options, nil
}

func (r *groupRun) planOf(m *group.Member) *runtime.PlanFile { return r.turns[m].plan }

// run opens each project in its turn, does work there, and closes it again. So only the
// running projects have providers and connections. It reports the errors of each.
func (r *groupRun) run(ctx context.Context, order group.Order, work func(*turn, *project.Project) error) map[*group.Member]group.Outcome {
	upstreamPlan := func(m *group.Member) *runtime.PlanFile {
		if r.readPlans {
			return r.planOf(m)
		}
		return nil
	}
	return r.group.Run(ctx, order, r.width, func(m *group.Member) group.Status {
		t := r.turns[m]
		t.app.onlyLooks = r.onlyLooks
		options, err := r.options(t.app, m)
		if err == nil {
			options.Group = r.group.SeenFrom(m, upstreamPlan, r.bound)
			err = t.app.within(ctx, r.cmd, options, func(p *project.Project) error { return work(t, p) })
		}
		return t.end(ctx, err)
	})
}

// end reports err, unless that has been done, and says how the turn ended.
func (t *turn) end(ctx context.Context, err error) group.Status {
	status, explained := errors.AsType[exitStatus](err)
	if err != nil && !explained {
		status = exitFailed
		t.app.report(withoutInterrupt(diag.From(err)))
	}
	t.status = status
	switch {
	case err == nil:
		return group.Complete
	case status == exitDeferred:
		return group.Deferred
	case status == exitInterrupted, ctx.Err() != nil && !explained:
		return group.Interrupted
	}
	return group.Failed
}

// statusOf returns the error with which a command ends after these outcomes, or nil.
func (r *groupRun) statusOf(outcomes map[*group.Member]group.Outcome) error {
	var worst error
	for _, m := range r.group.Members {
		switch outcome := outcomes[m]; {
		case outcome.Status == group.Interrupted, outcome.Status == group.Skipped && outcome.HeldBy == nil:
			return exitFailed // [app.finish] knows of the interrupt, and says so.
		case outcome.Status == group.Failed:
			worst = r.turns[m].status
		case outcome.Status == group.Deferred && worst == nil:
			worst = exitDeferred
		}
	}
	return worst
}

// conclude ends a command with a line for each project. did says what a project has done.
func (r *groupRun) conclude(order group.Order, outcomes map[*group.Member]group.Outcome, did func(*turn) string) error {
	rows := r.rows(order, outcomes, did)
	var left []string
	for _, row := range rows {
		if row.Unfinished {
			left = append(left, row.Project)
		}
	}
	conclusion := fmt.Sprintf("Complete in all %s.", plural(len(rows), "project"))
	if len(rows) == 1 {
		conclusion = "Complete in 1 project."
	}
	if len(left) > 0 {
		conclusion = fmt.Sprintf("Complete in %d of %s. Left: %s.", len(rows)-len(left), plural(len(rows), "project"), strings.Join(left, ", "))
	}
	r.console.summary(rows, conclusion)
	r.app.page.ShowProjects(rows)
	return r.statusOf(outcomes)
}

func (r *groupRun) rows(order group.Order, outcomes map[*group.Member]group.Outcome, did func(*turn) string) []render.ProjectRow {
	var rows []render.ProjectRow
	for _, m := range r.group.InOrder(order) {
		outcome := outcomes[m]
		row := render.ProjectRow{Project: m.Name, Status: string(outcome.Status), Text: string(outcome.Status), Unfinished: outcome.Status != group.Complete}
		switch {
		case outcome.HeldBy != nil && outcomes[outcome.HeldBy].Status == group.Deferred:
			row.Text += ": it waits for the deferred work of " + outcome.HeldBy.Name
		case outcome.HeldBy != nil:
			row.Text += ": it waits for " + outcome.HeldBy.Name
		case outcome.Status != group.Skipped && did(r.turns[m]) != "":
			row.Text += ": " + did(r.turns[m])
		}
		rows = append(rows, row)
	}
	return rows
}
