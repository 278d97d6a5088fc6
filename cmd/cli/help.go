package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/internal/diag"
)

const helpTemplate = `{{.Usage}}

Usage: {{.FullName}}{{if .VisibleCommands}} {{or .ArgsUsage "COMMAND"}}{{else if .ArgsUsage}} {{.ArgsUsage}}{{end}} [flags]

{{.Description}}
{{with .VisibleCommands}}
Commands:
{{range .}}  {{.Name}}	{{.Usage}}
{{end}}{{end}}{{with call .Metadata.flags}}
Flags:
{{.}}{{end}}{{with call .Metadata.common}}
Flags of every command:
{{.}}{{end}}`

// describe returns a command's Description: its text, then its examples.
func describe(text string, examples ...string) string {
	return strings.TrimSpace(text + "\n\nExamples:\n  " + strings.Join(examples, "\n  "))
}

// standardize gives cmd and all below it the same help, parsing and usage errors.
func standardize(cmd *cli.Command) {
	cmd.DisableSliceFlagSeparator = true // values and addresses hold commas
	cmd.OnUsageError, cmd.ArgValidator = flagError, checkSwitches
	cmd.CustomHelpTemplate, cmd.CustomRootCommandHelpTemplate = helpTemplate, helpTemplate
	cmd.Metadata = map[string]any{
		"flags": func() string {
			if cmd == cmd.Root() {
				return ""
			}
			return flagHelp(cmd.VisibleFlags())
		},
		"common": func() string { return flagHelp(commonFlags()) },
	}
	if len(cmd.Commands) == 0 {
		cmd.HideHelpCommand = true // "help" may be an argument
	} else if cmd.Action == nil {
		cmd.Action = chooseCommand
	}
	for _, sub := range cmd.Commands {
		standardize(sub)
	}
}

func flagHelp(flags []cli.Flag) string {
	var b strings.Builder
	for _, f := range flags {
		doc, ok := f.(cli.DocGenerationFlag)
		if name := f.Names()[0]; ok && name != "help" {
			if quoted := strings.Split(doc.GetUsage(), "`"); len(quoted) > 2 && doc.TakesValue() {
				name += " " + quoted[1]
			}
			fmt.Fprintf(&b, "  -%s\t%s\n", name, strings.ReplaceAll(doc.GetUsage(), "`", ""))
		}
	}
	return b.String()
}

// chooseCommand is the action of a command that only groups others.
func chooseCommand(_ context.Context, cmd *cli.Command) error {
	if !cmd.Args().Present() {
		cli.HelpPrinter(cmd.Root().ErrWriter, helpTemplate, cmd)
		return exitFailed
	}
	name := cmd.Args().First()
	var names []string
	for _, sub := range cmd.VisibleCommands() {
		names = append(names, sub.Name)
	}
	d := usageError(cmd, "%s has no command %q", cmd.FullName(), name)
	if name == "init" {
		d.Hint = "No init step is needed: `engine plan` fetches what it lacks. `engine new` starts a project."
	} else if near := diag.Suggest(name, names); near != "" {
		d.Hint = near
	}
	return d
}

func flagError(_ context.Context, cmd *cli.Command, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: ")
	if !unknown {
		return usageError(cmd, "%v", err)
	}
	var names []string
	for _, f := range append(commonFlags(), cmd.VisibleFlags()...) {
		names = append(names, "-"+f.Names()[0])
	}
	d := usageError(cmd, "%s has no flag %s", cmd.FullName(), name)
	if near := diag.Suggest(name, names); near != "" {
		d.Hint = near
	}
	return d
}

func usageError(cmd *cli.Command, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, "usage", format, args...).WithHint("See `%s -help`.", cmd.FullName())
}

// many is the upper bound of a command that takes any number of arguments.
const many = 1 << 30

// checkArgs refuses a number of arguments outside least to most.
func checkArgs(cmd *cli.Command, least, most int) error {
	switch n := cmd.NArg(); {
	case n > most && most == 0:
		return usageError(cmd, "%s takes no arguments", cmd.FullName())
	case n > most || n < least:
		return usageError(cmd, "%s takes %s, but got %s", cmd.FullName(), cmd.ArgsUsage, plural(n, "argument"))
	}
	return nil
}

// checkSwitches refuses -auto-approve=$UNSET, which the parser would take for true.
func checkSwitches(_ context.Context, cmd *cli.Command) error {
	for _, f := range cmd.Flags {
		empty := "-" + f.Names()[0] + "="
		if _, ok := f.(*cli.BoolFlag); ok && (slices.Contains(os.Args, empty) || slices.Contains(os.Args, "-"+empty)) {
			return usageError(cmd, "%s needs true or false after the =", empty)
		}
	}
	return nil
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func configureCompletion(cmd *cli.Command) {
	cmd.Hidden = false
	cmd.Usage = "Print a completion script for a shell"
	cmd.Description = describe("Load the script from your shell's start-up file.",
		"source <(engine completion bash)",
		"engine completion fish > ~/.config/fish/completions/engine.fish")
	for _, shell := range cmd.Commands {
		shell.Description = describe("", "engine completion "+shell.Name)
	}
	standardize(cmd)
}
