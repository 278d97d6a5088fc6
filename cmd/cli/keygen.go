package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/encrypt"
)

func (a *app) keygenCommand() *cli.Command {
	return &cli.Command{
		Name:  "keygen",
		Usage: "Print a new key for ENGINE_KEY",
		Description: describe("With ENGINE_KEY set, plans and state are encrypted. Keep the key in a secret store:\n"+
			"without it the state cannot be read. `engine state rekey` encrypts a state that exists.",
			"export ENGINE_KEY=$(engine keygen)"),
		Action: withArgs(0, 0, func(context.Context, *cli.Command) error {
			a.printf("%s", encrypt.GenerateKey())
			return nil
		}),
	}
}
