package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/lsp"
	"github.com/engine/engine/cmd/internal/lsp/workspace"
)

func (a *app) lspCommand() *cli.Command {
	return &cli.Command{
		Name:  "lsp",
		Usage: "Serve an editor, as a language server for scripts",
		Description: describe("An editor starts this, and speaks the Language Server Protocol over standard input and\n"+
			"output. It downloads nothing, configures no provider, reads no state and writes no file.",
			"engine lsp",
			"engine lsp -stack prod"),
		Flags: []cli.Flag{&cli.BoolFlag{Name: "stdio", Usage: "do nothing; some editors always pass this"}},
		Action: withArgs(0, 0, func(ctx context.Context, cmd *cli.Command) error {
			in, err := lsp.TakeStdin()
			if err != nil {
				return err
			}
			return lsp.Serve(ctx, in, a.stdout.file, lsp.Options{
				Options: workspace.Options{
					Stack: stackFlag(cmd), Vars: cmd.StringSlice("var"), VarFiles: cmd.StringSlice("var-file"), Libraries: a.libraries,
				},
				Version: version(),
				Log:     a.stderr,
			})
		}),
	}
}
