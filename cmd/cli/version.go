package cli

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v3"
)

const modulePath = "github.com/engine/engine"

func (a *app) versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "Print the engine's version",
		Description: describe("", "engine version"),
		Action: withArgs(0, 0, func(context.Context, *cli.Command) error {
			a.printVersion()
			return nil
		}),
	}
}

func (a *app) printVersion() {
	a.printf("engine %s %s/%s %s", version(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

// version returns the tag or commit that Go stamped on the engine's module,
// which is a dependency in an engine that someone else built.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == modulePath && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
