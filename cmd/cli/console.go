package cli

import (
	"context"
	"os"

	"github.com/urfave/cli/v3"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render/tfcli"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/lang/hclload"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/syntax"
)

func (a *app) consoleCommand() *cli.Command {
	return &cli.Command{
		Name:  "console",
		Usage: "Evaluate expressions against the state or a plan",
		Description: describe("A prompt with the program's variables, in the program's language. It masks secrets, and\n"+
			"changes nothing. Ctrl-D or exit ends the session. Piped input stops at its first error.",
			"engine console",
			"echo 'vpc.id' | engine console",
			"engine console -plan plan.bin"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "plan", Usage: "take the values from the plan in `FILE`, and not from the state", TakesFile: true},
		},
		Action: a.inProject(0, 0, a.console),
	}
}

func (a *app) console(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	inspection, err := inspect(ctx, cmd, p)
	if err != nil {
		return err
	}
	if inspection.Stateless {
		a.noteNoState(p)
	}
	prompt := newPrompter(a)
	var d dialogue
	if project.Detect(p.Dir) == project.Terraform {
		d, err = hclDialogue(ctx, p, inspection)
	} else {
		d, err = scriptDialogue(ctx, p, inspection, prompt.printLines)
	}
	if err != nil {
		return err
	}
	d.exit = "exit"
	if a.peer == tfcli.Terraform && !isTerminal(os.Stdin) {
		return prompt.runForLast(ctx, d)
	}
	return prompt.run(ctx, d)
}

// inspect takes the values from the plan that -plan names, or else from the state.
func inspect(ctx context.Context, cmd *cli.Command, p *project.Project) (*project.Inspection, error) {
	var plan *runtime.PlanFile
	if cmd.IsSet("plan") {
		var err error
		plan, err = p.ReadPlan(ctx, cmd.String("plan"), !p.StackChosen)
		if err != nil {
			return nil, err
		}
	} else {
		p.WarnOfForgottenStack(ctx)
	}
	return project.NewInspection(ctx, p, plan)
}

func scriptDialogue(ctx context.Context, p *project.Project, inspection *project.Inspection, printLine func(string)) (dialogue, error) {
	options := inspection.Options
	options.Print = printLine
	console, err := lang.NewConsole(ctx, options, func(program *ir.Program, expressions []ir.ExprID) ([]cty.Value, error) {
		return inspection.Evaluate(ctx, program, expressions)
	})
	if err != nil {
		return dialogue{}, err
	}
	p.Compiler.Sources = console.Sources()
	return dialogue{first: ">>> ", incomplete: syntax.Incomplete, answer: console.Eval}, nil
}

func hclDialogue(ctx context.Context, p *project.Project, inspection *project.Inspection) (dialogue, error) {
	console, err := hclload.NewConsole(ctx, inspection.Options.ForModule())
	if err != nil {
		return dialogue{}, err
	}
	p.Compiler.Sources = console.Program().Sources
	answer := func(chunk string) (string, error) {
		question, err := console.Read(chunk)
		if err != nil || question.Value == 0 {
			return "", err
		}
		values, err := inspection.Evaluate(ctx, console.Program(), []ir.ExprID{question.Value})
		switch {
		case err != nil:
			return "", err
		case question.Type:
			return tfcli.Type(values[0]), nil
		}
		return tfcli.Value(values[0]), nil
	}
	return dialogue{first: "> ", incomplete: hclload.Incomplete, answer: answer}, nil
}
