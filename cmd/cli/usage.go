package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/internal/diag"
)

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
	d.Hint = cmp.Or(insteadOf(cmd, name), diag.Suggest(name, names), d.Hint)
	return d
}

func flagError(_ context.Context, cmd *cli.Command, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: ")
	if !unknown {
		return usageError(cmd, "%v", err)
	}
	var names []string
	for _, f := range append(commonFlags(), cmd.VisibleFlags()...) {
		// Any letter is one edit away from a flag of one letter, so only its case can be a slip.
		if known := "-" + f.Names()[0]; len(known) > len("-C") || strings.EqualFold(known, name) {
			names = append(names, known)
		}
	}
	d := usageError(cmd, "%s has no flag %s", cmd.FullName(), name)
	d.Hint = cmp.Or(insteadOf(cmd, name), diag.Suggest(cmp.Or(spelledElsewhere[name], name), names), d.Hint)
	return d
}

// spelledElsewhere holds other tools' names for the engine's flags.
var spelledElsewhere = map[string]string{
	"-j": "-parallelism", "-jobs": "-parallelism", "-p": "-parallelism", "-concurrency": "-parallelism", "-terragrunt-parallelism": "-parallelism",
}

// lacking says what to do for each of Terraform's commands and flags that the engine lacks.
var lacking = map[string]string{
	"login":                      "Put the host's token in TF_TOKEN_HOST, with _ for each dot. One that Terraform's login has saved is used too.",
	"logout":                     "The engine saves no token. Terraform's logout removes one that its login has saved.",
	"init -json":                 "Leave it out: the exit status says whether init succeeded.",
	"graph -plan":                "Name the plan's file as the argument.",
	"graph -type":                "Leave it out to draw the program, or name a saved plan to draw its steps.",
	"graph -draw-cycles":         "Leave it out: the error for a cycle lists its members.",
	"state list -id":             "`engine show -json` has the ID of each object.",
	"providers lock -fs-mirror":  "Name the folder in ENGINE_PLUGIN_PATH, or as a filesystem_mirror in the CLI configuration.",
	"providers lock -net-mirror": "Name the URL in ENGINE_PLUGIN_MIRROR, or as a network_mirror in the CLI configuration.",
}

// insteadOf returns the hint for a subcommand or flag that cmd lacks, if Terraform has it.
func insteadOf(cmd *cli.Command, word string) string {
	return lacking[strings.Join(append(cmd.Path()[1:], word), " ")]
}

func usageError(cmd *cli.Command, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, "usage", format, args...).WithHint("See `%s -help`.", cmd.FullName())
}

// many is the upper bound of a command that takes any number of arguments.
const many = 1 << 30

// withArgs makes an action that takes least to most arguments.
func withArgs(least, most int, action cli.ActionFunc) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if err := checkArgs(cmd, least, most); err != nil {
			return err
		}
		return action(ctx, cmd)
	}
}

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
