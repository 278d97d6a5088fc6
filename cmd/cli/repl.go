package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/syntax"
)

func (a *app) replCommand() *cli.Command {
	return &cli.Command{
		Name:  "repl",
		Usage: "Try out the script language",
		Description: describe("Runs what you type with all of a script's built-ins, and changes nothing. A blank line\n"+
			"ends a block, and Ctrl-D ends the session. Piped input stops at its first error.",
			"engine repl",
			`echo 'fn.cidrsubnet("10.0.0.0/16", 8, 2)' | engine repl`),
		Action: a.inProject(0, 0, a.repl),
	}
}

func (a *app) repl(ctx context.Context, _ *cli.Command, p *project.Project) error {
	options, err := p.Compiler.ScriptOptions(false)
	if err != nil {
		return err
	}
	prompt := newPrompter(a)
	options.Print = prompt.printLines
	session := lang.NewSession(ctx, options)
	return prompt.run(ctx, dialogue{
		first: ">>> ", incomplete: syntax.Incomplete,
		answer: func(chunk string) (string, error) {
			result, err := session.Eval(chunk)
			p.Compiler.Sources = session.Program().Sources
			return result, err
		},
	})
}
