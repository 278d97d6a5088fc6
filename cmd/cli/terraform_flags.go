package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/internal/diag"
)

// forPipelines is the category of the commands and flags that are there for Terraform's pipelines.
// Help only names them.
const forPipelines = "pipelines"

// pipelineFlags are those of every command.
func pipelineFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "chdir", Category: forPipelines, TakesFile: true},
		&cli.BoolFlag{Name: "input", Category: forPipelines}, // no input is ever asked for
		&cli.BoolFlag{Name: "lock", Category: forPipelines, Value: true},
		&cli.BoolFlag{Name: "compact-warnings", Category: forPipelines},
	}
}

// An idleFlag is one of Terraform's that does nothing here.
type idleFlag struct {
	name     string
	isSwitch bool
	// commands lists those that take it, with commas between them.
	commands string
	// A flag that cannot be ignored in silence has a warning, which completes "it has no effect: ...",
	// or the hint of a refusal.
	warning, refusal string
}

const (
	runCommands  = "plan,apply,destroy,refresh,import,validate,init"
	editCommands = "taint,untaint,import,state mv,state rm,state replace-provider"
	otherState   = "A module's state lies where its backend block says, as in backend \"local\" { path = \"FILE\" }."
)

var idleFlags = []idleFlag{
	{name: "consolidate-warnings", isSwitch: true, commands: runCommands},
	{name: "consolidate-errors", isSwitch: true, commands: runCommands},
	{name: "concise", isSwitch: true, commands: "plan,apply,destroy,refresh"},
	{name: "deprecation", commands: "plan,apply,destroy"},
	{name: "no-tests", isSwitch: true, commands: "validate"},
	{name: "test-directory", commands: "init,get,validate"},
	{name: "get", isSwitch: true, commands: "init"},
	{name: "ignore-remote-version", isSwitch: true, commands: "init,state push," + editCommands},
	{name: "backup", commands: "apply,destroy,refresh," + editCommands, warning: "no file is written, and `engine state history` lists the earlier states"},
	{name: "state", commands: "plan,apply,destroy,refresh,console,output,state list,state show," + editCommands, refusal: otherState},
	{name: "state-out", commands: "apply,destroy,refresh," + editCommands, refusal: otherState},
	{name: "from-module", commands: "init", refusal: "Copy the module into the folder first, or call it from a module block."},
	{name: "target", commands: "refresh", refusal: "`engine apply -refresh-only` takes it."},
	{name: "exclude", commands: "refresh", refusal: "`engine apply -refresh-only` takes it."},
}

func idleFlagsOf(path string) []idleFlag {
	return slices.DeleteFunc(slices.Clone(idleFlags), func(f idleFlag) bool { return !slices.Contains(strings.Split(f.commands, ","), path) })
}

// addIdleFlags gives each of the commands, whose paths start with prefix, its idle flags.
func addIdleFlags(commands []*cli.Command, prefix string) {
	for _, cmd := range commands {
		for _, f := range idleFlagsOf(prefix + cmd.Name) {
			if f.isSwitch {
				cmd.Flags = append(cmd.Flags, &cli.BoolFlag{Name: f.name, Hidden: true})
			} else {
				cmd.Flags = append(cmd.Flags, &cli.StringFlag{Name: f.name, Hidden: true})
			}
		}
		addIdleFlags(cmd.Commands, prefix+cmd.Name+" ")
	}
}

// checkIdleFlags warns of those that were given, or refuses them.
func (a *app) checkIdleFlags(cmd *cli.Command) error {
	for _, f := range idleFlagsOf(strings.Join(cmd.Path()[1:], " ")) {
		switch {
		case !cmd.IsSet(f.name):
		case f.refusal != "":
			return usageError(cmd, "%s cannot follow %s", cmd.FullName(), a.terraformArgs.describe(f.name)).WithHint("%s", f.refusal)
		case f.warning != "":
			summary := fmt.Sprintf("%s has no effect: %s", a.terraformArgs.describe(f.name), f.warning)
			a.report(diag.List{{Warning: true, Code: "ignored-flag", Summary: summary}})
		}
	}
	return nil
}

// warnOfLockFlag says that -lock=false is not followed, unless the command is a plan, which never locks.
func (a *app) warnOfLockFlag(cmd *cli.Command) {
	if !cmd.Bool("lock") && cmd.Name != "plan" {
		a.report(diag.List{{Warning: true, Code: "ignored-flag", Summary: "-lock=false has no effect: the engine always locks before it writes"}})
	}
}

// withRefreshValue completes a -refresh that has no value. It is a switch in Terraform, and
// Atlantis passes it as one, as in `plan -refresh -out FILE`.
func withRefreshValue(args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		isFlag := (args[i] == "-refresh" || args[i] == "--refresh") && args[i-1] != "-m"
		if isFlag && (i == len(args)-1 || strings.HasPrefix(args[i+1], "-")) {
			args[i] += "=true"
		}
	}
	return args
}
