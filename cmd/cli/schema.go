package cli

import (
	"context"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/project"
)

func (a *app) schemaCommand() *cli.Command {
	return &cli.Command{
		Name:      "schema",
		Usage:     "Describe the program's inputs, a provider, a type or a file's composites",
		ArgsUsage: "[TYPE[.PATH] | FILE]",
		Description: describe("Without an argument, lists the inputs. A provider's name lists its arguments and types.\n"+
			"Types are named as in addresses, and looked up in the providers that the program declares.\n"+
			"A .star file, or the URL of one in a shared library, lists its composites.",
			"engine schema",
			"engine schema -template > prod.stack.toml",
			"engine schema std",
			"engine schema aws_vpc",
			"engine schema aws_instance.root_block_device.volume_size",
			"engine schema -search kms_key",
			"engine schema -provider hashicorp/aws data.aws_ami",
			"engine schema lib/network.star"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "template", Usage: "print a stack file to fill in"},
			&cli.StringFlag{Name: "provider", Usage: "look in the provider `SOURCE`, which the program need not declare"},
			&cli.StringFlag{Name: "search", Usage: "list what has `WORD` in its name or description, in all providers or in TYPE"},
		},
		Action: a.inProject(0, 1, a.schema),
	}
}

func (a *app) schema(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	d := describer{project: p, stdout: a.stdout, style: a.style(), report: a.report}
	aboutProviders := cmd.IsSet("provider") || cmd.IsSet("search")
	switch {
	case cmd.NArg() == 0 && !aboutProviders:
		return d.inputs(ctx, cmd.Bool("template"))
	case cmd.Bool("template"):
		return usageError(cmd, "-template is about the program's inputs, so it takes no type or provider")
	case cmd.IsSet("search") && strings.TrimSpace(cmd.String("search")) == "":
		return usageError(cmd, "-search needs a word")
	case !namesScript(cmd.Args().First()):
		return d.types(ctx, typeQueryOf(cmd))
	case aboutProviders:
		return usageError(cmd, "-search and -provider are about providers, so they take no file")
	}
	return d.file(ctx, cmd.Args().First())
}

func typeQueryOf(cmd *cli.Command) typeQuery {
	q := typeQuery{name: cmd.Args().First(), words: cmd.String("search")}
	if cmd.IsSet("provider") {
		q.provider = new(cmd.String("provider"))
	}
	return q
}

// namesScript reports whether name is a script's path or URL. Without a slash, "x.star"
// could also be the attribute star of a type, so there the file must exist.
func namesScript(name string) bool {
	location, _, _ := strings.Cut(name, "?")
	if !strings.HasSuffix(location, ".star") {
		return false
	}
	_, err := os.Stat(name)
	return err == nil || strings.ContainsAny(name, `/\`)
}
