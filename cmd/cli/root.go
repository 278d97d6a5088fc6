package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/internal/cliconfig"
)

// root returns the tree of commands.
func (a *app) root() *cli.Command {
	root := &cli.Command{
		Name:  "engine",
		Usage: "Plan and apply infrastructure written in Starlark or Terraform's HCL",
		Description: describe("A project is a folder with a main.star, or with .tf files. No init step is needed.",
			"engine new demo && cd demo",
			"engine plan -out plan.bin",
			"engine apply plan.bin"),
		Flags: append(commonFlags(), pipelineFlags()...),
		Commands: []*cli.Command{
			a.newCommand(),
			a.planCommand(),
			a.applyCommand(),
			a.destroyCommand(),
			a.refreshCommand(),
			a.validateCommand(),
			a.projectsCommand(),
			a.testCommand(),
			a.showCommand(),
			a.outputCommand(),
			a.graphCommand(),
			a.schemaCommand(),
			a.stateCommand(),
			a.importCommand(),
			a.discoverCommand(),
			a.providersCommand(),
			a.initCommand(),
			a.getCommand(),
			a.workspaceCommand(),
			a.taintCommand(),
			a.untaintCommand(),
			a.forceUnlockCommand(),
			a.convertCommand(),
			a.hclCommand(),
			a.fmtCommand(),
			a.consoleCommand(),
			a.replCommand(),
			a.lspCommand(),
			a.keygenCommand(),
			a.versionCommand(),
		},
		Version:                         version(),
		Before:                          a.enter,
		Writer:                          a.stdout,
		ErrWriter:                       os.Stderr,
		ExitErrHandler:                  func(context.Context, *cli.Command, error) {}, // Main exits
		EnableShellCompletion:           true,
		ConfigureShellCompletionCommand: configureCompletion,
	}
	cli.SubcommandHelpTemplate = helpTemplate // a group has no field for its own
	cli.VersionPrinter = func(*cli.Command) { a.printVersion() }
	addIdleFlags(root.Commands, "")
	standardize(root)
	return root
}

func commonFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "C", Usage: "run as if started in `DIR`", TakesFile: true},
		&cli.StringFlag{Name: "stack", Value: cfg.DefaultStack, Usage: "use the deployment in `NAME`.stack.toml (default: $ENGINE_STACK, else default)"},
		&cli.StringSliceFlag{Name: "var", Usage: "set an input, as `NAME=VALUE`; repeatable"},
		&cli.StringSliceFlag{Name: "var-file", Usage: "read inputs from a TOML, JSON, YAML or .tfvars `FILE`; repeatable", TakesFile: true},
		parallelismFlag(),
		&cli.DurationFlag{Name: "lock-timeout", Usage: "wait up to `DURATION`, such as 5m, for the state's lock"},
		&cli.BoolFlag{Name: "no-color", Usage: "print without color, as NO_COLOR also asks"},
	}
}

func positive(n int) error {
	if n < 1 {
		return errors.New("it must be at least 1")
	}
	return nil
}

// enter acts on the flags that hold for every command.
func (a *app) enter(ctx context.Context, cmd *cli.Command) (context.Context, error) {
	a.noColor = cmd.Bool("no-color")
	if err := a.changeDir(cmd); err != nil {
		return ctx, err
	}
	a.warnOfLockFlag(invoked(cmd))
	if project.ReadsTerraformSettings(".") {
		var err error
		a.terraformArgs, err = addTerraformArgs(invoked(cmd))
		if err != nil {
			return ctx, err
		}
	}
	a.noColor = cmd.Bool("no-color") // the variables may have set it
	a.compactWarnings = cmd.Bool("compact-warnings")
	return ctx, a.checkIdleFlags(invoked(cmd))
}

// changeDir follows -C or -chdir. They differ only in that -chdir leaves path.cwd, and the CLI
// configuration that is named, as they were.
func (a *app) changeDir(cmd *cli.Command) error {
	flag := "C"
	if cmd.IsSet("chdir") {
		if cmd.IsSet("C") {
			return usageError(cmd, "give either -C or -chdir")
		}
		flag = "chdir"
		started, err := os.Getwd()
		if err != nil {
			return err
		}
		a.started = started
		if err := cliconfig.Anchor(started); err != nil {
			return err
		}
	}
	if !cmd.IsSet(flag) {
		return nil
	}
	a.dir = cmd.String(flag)
	if err := os.Chdir(a.dir); err != nil {
		return fmt.Errorf("-%s: %w", flag, err)
	}
	return nil
}
