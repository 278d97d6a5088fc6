package cli

import "github.com/urfave/cli/v3"

func (a *app) destroyCommand() *cli.Command {
	return &cli.Command{
		Name:  "destroy",
		Usage: "Delete every object of the stack",
		Description: describe("The same as `engine apply -destroy`. Protected objects need -allow-destroy, and retained\n"+
			"ones are forgotten instead.",
			"engine destroy",
			"engine destroy -all -stack dev",
			"engine destroy -stack test -auto-approve"),
		Flags:  applyFlags(),
		Before: a.chooseEvents,
		Action: watched(a, a.orAll(a.inProject(0, 0, a.converge), (*groupRun).converge)),
	}
}
