package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/group"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/runtime"
)

// converge is `engine apply -all` and `engine destroy -all`. It plans all projects and asks
// once. Each then takes as many rounds as it needs, before those that wait for it begin.
func (r *groupRun) converge(ctx context.Context) error {
	if err := r.app.checkCanAsk(r.cmd); err != nil {
		return err
	}
	if err := r.planEach(ctx); err != nil {
		r.app.notef("\nNothing was applied.")
		return err
	}
	r.app.page.ShowParts(r.parts(), r.scope())
	if err := r.approve(ctx); err != nil {
		return err
	}
	check := func(t *turn, p *project.Project) error { return p.Runner.Check(ctx, t.plan) }
	return r.applyEach(ctx, check, func(t *turn, p *project.Project) error {
		rounds := &rounds{app: t.app, cmd: r.cmd, project: p, approved: t.plan}
		remaining, err := p.Runner.ConvergeFrom(ctx, t.plan, p.Compiler, rounds.apply(ctx))
		t.results = rounds.results
		return rounds.end(remaining, err)
	})
}

func (r *groupRun) approve(ctx context.Context) error {
	if !r.hasChanges() || r.cmd.Bool("auto-approve") {
		return nil
	}
	question := "Apply these changes to the stack %s of %s?"
	if destroys(r.cmd) {
		question = "Destroy these objects of the stack %s of %s?"
	}
	question = fmt.Sprintf(question, r.group.Stack, plural(len(r.group.Members), "project"))
	yes, err := r.app.page.whileAsking(r.app.notef, func() (bool, error) { return r.console.confirm(ctx, question) })
	if err != nil || yes {
		return err
	}
	r.app.notef("Not approved, so nothing was applied.")
	return exitFailed
}

// applyFile is `engine apply FILE` for a plan of several projects.
func (r *groupRun) applyFile(ctx context.Context, opened map[*group.Member]group.Outcome) error {
	if err := r.statusOf(opened); err != nil {
		r.app.notef("\nNothing was applied.")
		return err
	}
	r.app.page.ShowParts(r.parts(), r.scope())
	var declared []string
	for _, part := range r.parts() {
		for _, in := range part.Plan.Program.Inputs {
			declared = append(declared, in.Name)
		}
	}
	if err := r.checkInputs(declared); err != nil {
		return err
	}
	check := func(t *turn, p *project.Project) error { return p.Runner.CheckSaved(ctx, t.plan) }
	return r.applyEach(ctx, check, func(t *turn, p *project.Project) error {
		result, err := t.app.applySaved(ctx, p, t.plan)
		if result != nil {
			t.results = []*runtime.Result{result}
		}
		return err
	})
}

// applyEach checks every plan, and only if all pass applies them in order. Each is checked
// again under its stack's lock, when its turn comes.
func (r *groupRun) applyEach(ctx context.Context, check, apply func(*turn, *project.Project) error) error {
	withSources := func(work func(*turn, *project.Project) error) func(*turn, *project.Project) error {
		return func(t *turn, p *project.Project) error {
			defer t.flush()
			p.Compiler.Sources = t.plan.Program.Sources
			return work(t, p)
		}
	}
	r.onlyLooks = true
	checked := r.run(ctx, group.Unordered, withSources(check))
	r.onlyLooks = false
	if err := r.statusOf(checked); err != nil {
		r.app.notef("\nNothing was applied, in any project. %s plans them together again.", r.planAgain())
		return err
	}
	order := r.applyOrder()
	outcomes := r.run(ctx, order, withSources(apply))
	err := r.conclude(order, outcomes, func(t *turn) string { return cmp.Or(render.Finished(t.results), "no object changed") })
	if err != nil {
		r.app.notef("\n%s takes up what is left.", r.planAgain())
	}
	return err
}

// scope is [app.scope] with the stack of the projects.
func (r *groupRun) scope() cmdline.Scope {
	scope := r.app.scope()
	if r.group.Stack != cfg.DefaultStack {
		scope.Stack = r.group.Stack
	}
	return scope
}

// planAgain names the command that makes a new plan like this one.
func (r *groupRun) planAgain() string {
	scope := r.scope()
	command := "engine plan"
	if r.applyOrder() == group.Backward {
		command += " -destroy"
	}
	// With -all, a plan that was made with -only would grow, and a destroy would take more.
	// A saved plan does not say how it was made, so its projects decide.
	if r.foundAll || r.group.HasAllBelow(".") {
		return "`" + scope.Complete(command+" -all") + "`"
	}
	command = scope.Complete(command)
	for _, m := range r.group.Members {
		if len(m.Upstreams) == 0 {
			command += " -only " + cmdline.Word(m.Name)
		}
	}
	return "`" + command + "`"
}
