package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/group"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/internal/diag"
)

// chosenStack returns the stack that the flag or the environment names for the project in dir.
func (r *groupRun) chosenStack(dir string) (name string, chosen bool, err error) {
	return project.ChooseStack(stackFlag(r.cmd), dir)
}

// find returns all projects below this folder, whatever -only says.
func (r *groupRun) find(ctx context.Context) (*group.Discovery, error) {
	stack, _, err := r.chosenStack(".")
	if err != nil {
		return nil, err
	}
	found, err := group.Discover(ctx, group.Request{Root: ".", Stack: stack, Parallelism: parallelism(r.cmd).Steps, Survey: r.survey})
	if err != nil {
		return nil, err
	}
	for _, m := range found.Group.Members {
		alone, _, err := r.chosenStack(m.Dir)
		if err == nil && alone != stack {
			err = diag.Errorf(diag.Pos{}, "ambiguous-stack", "a run in this project alone would use the stack %q, and this one uses %q", alone, stack).
				WithHint("Terraform's workspace is the likely cause. Choose with -stack.")
		}
		if err != nil {
			return nil, project.ProblemsOf(m.Name, err)
		}
	}
	if len(found.Skipped) > 0 {
		r.app.notef("Not taken for projects, since they have no %s.stack.toml: %s", stack, firstNames(found.Skipped))
	}
	if len(found.Links) > 0 {
		r.app.notef("Not taken for projects, since they are links to folders elsewhere: %s", firstNames(found.Links))
	}
	return found, nil
}

// firstNames lists names, or as many of them as fit in a note.
func firstNames(names []string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// adviseAll mends the hint of a command that failed because it was run above the projects.
func adviseAll(err error) error {
	code := diag.CodeOf(err)
	if code != "no-program" && code != "unknown-stack" {
		return err
	}
	if project.Detect(".") != project.None || !group.AnyNear(".") {
		return err
	}
	return diag.Errorf(diag.Pos{}, code, "this folder holds no %s and no .tf file, but folders below it do", project.Script).
		WithHint("Add -all to run every project below it, or name one with -C DIR.")
}

// survey runs a project's program in silence: its turn will say all that there is to say.
func (r *groupRun) survey(ctx context.Context, m *group.Member) (project.Survey, error) {
	child, _ := r.console.appFor(m.Name)
	options, err := r.options(child, m)
	if err != nil {
		return project.Survey{}, err
	}
	options.Group = &project.Group{}
	options.UI.Note = func(string) {}
	options.UI.Warn = func(diag.List) {}
	p, err := project.Open(options)
	if err != nil {
		return project.Survey{}, err
	}
	survey, err := p.Compiler.Survey(ctx, &r.catalogs)
	return survey, errors.Join(err, p.Close())
}

// discover makes the group of the projects that -all and -only choose.
func (r *groupRun) discover(ctx context.Context) error {
	found, err := r.find(ctx)
	if err != nil {
		return err
	}
	chosen, err := r.narrow(found)
	if err != nil {
		return err
	}
	r.use(chosen)
	r.foundAll = len(chosen.Members) == len(found.Group.Members)
	if !found.KnowsInputs {
		return nil // The project at fault says more in its turn.
	}
	return r.checkInputs(found.Inputs)
}

// narrow applies -only.
func (r *groupRun) narrow(found *group.Discovery) (*group.Group, error) {
	g := found.Group
	if !r.cmd.IsSet("only") {
		return g, nil
	}
	var chosen []*group.Member
	for _, dir := range r.cmd.StringSlice("only") {
		m, err := r.memberAt(g, "-only", dir)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, m)
	}
	narrowed := g.Only(chosen)
	var problems diag.List
	for _, m := range g.Members {
		if err := found.Problems[m.Name]; err != nil && narrowed.Named(m.Name) == nil {
			problems = append(problems, project.ProblemsOf(m.Name, err)...)
			problems = append(problems, diag.Errorf(diag.Pos{}, "unsurveyed", "-only cannot tell whether the project %s reads the chosen ones", m.Name).
				WithHint("Mend it, or choose it too."))
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return narrowed, nil
}

// memberAt returns the member whose folder a flag names.
func (r *groupRun) memberAt(g *group.Group, flag, dir string) (*group.Member, error) {
	place, err := project.Locate(".", dir)
	if i := slices.IndexFunc(g.Members, func(m *group.Member) bool { return m.Dir == place }); i >= 0 && err == nil && dir != "" {
		return g.Members[i], nil
	}
	names := group.Names(g.Members)
	d := usageError(r.cmd, "%s: %q is not one of the projects with the stack %q", flag, dir, g.Stack)
	d.Hint = cmp.Or(diag.Suggest(path.Clean(filepath.ToSlash(dir)), names), "They are: "+strings.Join(names, ", "))
	return nil, d
}

// checkInputs refuses a value in a flag that no project takes. Each takes those that it declares.
func (r *groupRun) checkInputs(declared []string) error {
	unused, err := project.UnusedFlags(r.cmd.StringSlice("var"), r.cmd.StringSlice("var-file"), declared)
	for _, d := range unused {
		d.Detail = "Nor does that of any other project in this run."
	}
	return errors.Join(err, unused.Err())
}
