package cli

import (
	"flag"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/internal/diag"
)

// terraformArgs is what TF_CLI_ARGS and TF_CLI_ARGS_name have added to a command.
type terraformArgs struct {
	// setBy names the variable behind each flag that the command line left out.
	setBy map[string]string
	// inputs are kept apart, weakest first, so that even a -var-file on the command
	// line beats a -var among them.
	inputs   []cfg.InputFlags
	warnings diag.List
}

// sharedCommands are those that do here what their namesakes do in Terraform.
var sharedCommands = []string{"plan", "apply", "destroy", "refresh", "import", "validate", "show", "output", "graph", "providers", "state", "init", "get", "workspace", "taint", "untaint", "force-unlock", "test", "fmt", "console"}

// addTerraformArgs sets the flags of cmd that the variables give. As in Terraform,
// the command line beats TF_CLI_ARGS, which beats TF_CLI_ARGS_name, and `destroy`
// does not read TF_CLI_ARGS_apply.
func addTerraformArgs(cmd *cli.Command) (terraformArgs, error) {
	args := terraformArgs{setBy: map[string]string{}}
	path := cmd.Path()[1:]
	if len(path) == 0 || !slices.Contains(sharedCommands, path[0]) {
		return args, nil
	}
	variables := []string{"TF_CLI_ARGS_" + strings.Join(path, "_")}
	// Scripts have always been formatted whatever flags TF_CLI_ARGS holds for plans.
	if path[0] != "fmt" {
		variables = append(variables, "TF_CLI_ARGS")
	}
	for _, variable := range variables {
		settings, err := parseSettings(cmd, variable)
		if err != nil {
			return args, err
		}
		if err := args.add(cmd, variable, settings); err != nil {
			return args, err
		}
	}
	return args, nil
}

// A setting is one flag with its value.
type setting struct{ name, value string }

// parseSettings reads a variable's flags. Its errors quote no value, as any may be secret.
func parseSettings(cmd *cli.Command, variable string) ([]setting, error) {
	splitter := shellwords.NewParser()
	words, err := splitter.Parse(os.Getenv(variable))
	if err != nil || splitter.Position >= 0 {
		return nil, variableError(cmd, variable, "it has an open quote, or one of ; & | < > ( ) outside quotes")
	}
	var settings []setting
	parser := flag.NewFlagSet(variable, flag.ContinueOnError)
	parser.SetOutput(io.Discard)
	keep := func(name string) func(string) error {
		return func(value string) error {
			settings = append(settings, setting{name, value})
			return nil
		}
	}
	for _, name := range []string{"input", "lock", "compact-warnings", "refresh"} {
		parser.BoolFunc(name, "", keep(name))
	}
	for _, f := range append(commonFlags(), cmd.Flags...) {
		define := parser.Func
		if _, isSwitch := f.(*cli.BoolFlag); isSwitch {
			define = parser.BoolFunc
		}
		for _, spelling := range f.Names() {
			if parser.Lookup(spelling) == nil {
				define(spelling, "", keep(f.Names()[0]))
			}
		}
	}
	if err := parser.Parse(words); err != nil {
		problem, _, _ := strings.Cut(err.Error(), "=")
		return nil, variableError(cmd, variable, "%s", strings.Replace(problem, "flag provided but not defined:", cmd.FullName()+" has no flag", 1))
	}
	if parser.NArg() > 0 {
		return nil, variableError(cmd, variable, "word %d is not a flag", len(words)-parser.NArg()+1)
	}
	return settings, nil
}

func (t *terraformArgs) add(cmd *cli.Command, variable string, settings []setting) error {
	inputs := cfg.InputFlags{Source: variable}
	for _, s := range settings {
		switch {
		case s.name == "var":
			inputs.Vars = append(inputs.Vars, s.value)
		case s.name == "var-file":
			inputs.VarFiles = append(inputs.VarFiles, s.value)
		case s == setting{"input", "false"}, s == setting{"lock", "true"}:
			// The engine never asks for an input, and always locks before it writes.
		case s.name == "input", s.name == "lock":
			t.warnings = append(t.warnings, &diag.Diagnostic{Warning: true, Code: "ignored-flag", Summary: variable + ": -" + s.name + " has no effect here"})
		case s.name == "C":
			return variableError(cmd, variable, "-%s cannot be honoured", s.name)
		default:
			if err := t.set(cmd, variable, s); err != nil {
				return variableError(cmd, variable, "-%s: %v", s.name, err)
			}
		}
	}
	t.inputs = append(t.inputs, inputs)
	return nil
}

// describe names a flag, and the variable that gave it if one did.
func (t *terraformArgs) describe(name string) string {
	if variable := t.setBy[name]; variable != "" {
		return "-" + name + " in " + variable
	}
	return "-" + name
}

// set leaves alone a flag that the command line gave, unless it is repeatable.
func (t *terraformArgs) set(cmd *cli.Command, variable string, s setting) error {
	typed := cmd.IsSet(s.name) && t.setBy[s.name] == ""
	_, repeatable := cmd.Value(s.name).([]string)
	if typed && !repeatable {
		return nil
	}
	if !typed {
		t.setBy[s.name] = variable
	}
	return cmd.Set(s.name, s.value)
}

func variableError(cmd *cli.Command, variable, format string, args ...any) error {
	return diag.Errorf(diag.Pos{}, "usage", variable+": "+format, args...).
		WithHint("Change the variable, or unset it for this command. `%s -help` lists the flags.", cmd.FullName())
}

// invoked returns the command below root that the command line names.
func invoked(root *cli.Command) *cli.Command {
	cmd := root
	for cmd.Args().Present() && cmd.Command(cmd.Args().First()) != nil {
		cmd = cmd.Command(cmd.Args().First())
	}
	return cmd
}
