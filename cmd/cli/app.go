package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/cmd/internal/render/tfcli"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/install"
	"github.com/engine/engine/runtime"
)

// An app is one run of the command line.
type app struct {
	libraries []libraries.Library
	stop      <-chan struct{} // closed at the second interrupt
	stdout    *output
	stderr    io.Writer
	// ask puts a question to the user, and reports whether the answer was "yes".
	ask func(ctx context.Context, question string) (bool, error)
	// member names the project, if this app runs one of several; see [groupRun].
	member string
	// onlyLooks makes any command count as [repeatable] for a while.
	onlyLooks bool
	noColor   bool
	// events says that standard output is a stream of JSON events.
	events bool
	// peer is the tool by whose name the engine was called, and whose output it then gives.
	peer       tfcli.Tool
	peerEvents *tfcli.Stream
	// peerStatus, if set, is the peer's exit status for how the command failed.
	peerStatus exitStatus
	// compactWarnings shows only the first line of each.
	compactWarnings bool
	// kept, if set, takes the problems in place of standard error.
	kept *problemList
	// page is shared by the apps of all projects.
	page livePage
	// started is the folder that -chdir has left.
	started string
	project *project.Project
	said    *transcript
	// dir and varFiles are the values of -C and -var-file, for hints to repeat.
	dir           string
	varFiles      []string
	terraformArgs terraformArgs
}

// inProject is [withArgs] for an action on the project that the common flags name.
func (a *app) inProject(least, most int, action func(context.Context, *cli.Command, *project.Project) error) cli.ActionFunc {
	return withArgs(least, most, func(ctx context.Context, cmd *cli.Command) error {
		a.varFiles = cmd.StringSlice("var-file")
		a.report(a.terraformArgs.warnings)
		return a.within(ctx, cmd, a.projectOptions(cmd), func(p *project.Project) error { return action(ctx, cmd, p) })
	})
}

// stackFlag returns the value of -stack, or nil if it was not given.
func stackFlag(cmd *cli.Command) *string {
	if cmd.IsSet("stack") {
		return new(cmd.String("stack"))
	}
	return nil
}

func (a *app) projectOptions(cmd *cli.Command) project.Options {
	return project.Options{
		Stack:          stackFlag(cmd),
		Vars:           cmd.StringSlice("var"),
		VarFiles:       cmd.StringSlice("var-file"),
		Policies:       cmd.StringSlice("policy"),
		Implied:        a.terraformArgs.inputs,
		Parallelism:    parallelism(cmd),
		LockTimeout:    cmd.Duration("lock-timeout"),
		KeepGoing:      cmd.Bool("keep-going"),
		Rebase:         cmd.Bool("rebase"),
		Message:        cmd.String("m"),
		Upgrade:        cmd.Bool("upgrade"),
		UpgradeModules: cmd.Bool("update"),
		OnlyLocked:     cmd.IsSet("lockfile"),
		Started:        a.started,
		Libraries:      a.libraries,
		Stop:           a.stop,
		UI: project.UI{
			Note:     a.note,
			Warn:     a.report,
			Progress: a.progress,
			Download: a.downloads(),
			Log:      a.stderr,
		},
	}
}

// within opens a project, runs action there, and closes it.
func (a *app) within(ctx context.Context, cmd *cli.Command, options project.Options, action func(*project.Project) error) (err error) {
	a.project, err = project.Open(options)
	if err != nil {
		return err
	}
	defer func() {
		if err := a.project.Close(); err != nil {
			a.report(diag.List{{Warning: true, Summary: "cleaning up: " + err.Error()}})
		}
	}()
	return a.withTrueSchemas(ctx, cmd, func() error { return action(a.project) })
}

// onStack is [app.inProject] for an action that reads or changes the stack's state.
func (a *app) onStack(least, most int, action func(context.Context, *cli.Command, *project.Project) error) cli.ActionFunc {
	return a.inProject(least, most, func(ctx context.Context, cmd *cli.Command, p *project.Project) error {
		p.WarnOfForgottenStack(ctx)
		return action(ctx, cmd, p)
	})
}

// report shows errors and warnings. Like all that writes results, it leaves a
// failure of standard output for [app.finish] to find.
func (a *app) report(problems diag.List) {
	problems = a.said.withoutRepeats(problems)
	if len(problems) == 0 {
		return
	}
	problems = inOurWords(problems, a.scope())
	if a.kept != nil {
		a.kept.add(problems)
		return
	}
	a.page.report(a.member, problems, a.sources())
	if a.events {
		_ = a.stream().Diagnostics(problems, a.sources())
	}
	if a.compactWarnings && problems.Err() == nil {
		_ = render.Summaries(a.stderr, problems, a.stderrStyle())
		return
	}
	_ = render.Diagnostics(a.stderr, problems, a.sources(), a.stderrStyle())
}

// sources returns the text of the project's files, by name, as far as it is known.
func (a *app) sources() map[string]string {
	if a.project == nil {
		return nil
	}
	return a.project.Sources()
}

// note shows a line from the project, such as one that the script printed.
func (a *app) note(line string) {
	if !a.said.repeats(line) {
		a.notef("%s", line)
	}
}

func (a *app) progress(events <-chan runtime.Event) {
	events = a.page.Follow(a.member, events)
	if a.events {
		_ = a.stream().Progress(events)
	} else {
		render.Progress(a.stderr, events, a.stderrStyle())
	}
}

func (a *app) downloads() func(install.Progress) {
	show := render.Downloads(a.stderr, a.stderrStyle())
	return func(p install.Progress) {
		name := fmt.Sprintf("%s %s (%s)", p.Source, p.Version, p.Platform)
		show(render.Download{Name: name, Bytes: p.Bytes, Total: p.Total, Done: p.Done, Failed: p.Failed})
	}
}

// printf writes one line of results.
func (a *app) printf(format string, args ...any) {
	fmt.Fprintln(a.stdout, render.Clean(fmt.Sprintf(format, args...)))
}

// notef writes to standard error what is neither a result nor a problem.
func (a *app) notef(format string, args ...any) {
	fmt.Fprintln(a.stderr, render.CleanLines(fmt.Sprintf(format, args...)))
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func showSensitiveFlag() cli.Flag {
	return &cli.BoolFlag{Name: "show-sensitive", Usage: "print secrets instead of masking them"}
}

// valueStyle is [app.style] for a command that may have -show-sensitive, -full or -summary.
func (a *app) valueStyle(cmd *cli.Command) render.Style {
	style := a.style()
	style.ShowSensitive = cmd.Bool("show-sensitive")
	style.Detail = a.detail(cmd)
	return style
}
