package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/internal/textfile"
	"github.com/engine/engine/internal/urlmask"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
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
	aboutProviders := cmd.IsSet("provider") || cmd.IsSet("search")
	switch {
	case cmd.NArg() == 0 && !aboutProviders:
		return a.inputsSchema(ctx, cmd, p)
	case cmd.Bool("template"):
		return usageError(cmd, "-template is about the program's inputs, so it takes no type or provider")
	case cmd.IsSet("search") && strings.TrimSpace(cmd.String("search")) == "":
		return usageError(cmd, "-search needs a word")
	case !namesScript(cmd.Args().First()):
		return a.typeSchema(ctx, cmd, p)
	case aboutProviders:
		return usageError(cmd, "-search and -provider are about providers, so they take no file")
	}
	return a.fileSchema(ctx, p, cmd.Args().First())
}

func (a *app) inputsSchema(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	program, err := p.Compiler.Inspect(ctx)
	switch {
	case err != nil:
		return err
	case cmd.Bool("template"):
		return render.StackTemplate(a.stdout, program.Inputs)
	}
	return render.Inputs(a.stdout, program.Inputs, a.style())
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

func (a *app) fileSchema(ctx context.Context, p *project.Project, written string) error {
	name, err := p.Compiler.Loads().Resolve(ctx, "", written)
	if err != nil {
		return err
	}
	text, err := textfile.ReadAs(ospath.From(p.Dir, name), name)
	if errors.Is(err, fs.ErrNotExist) {
		return noScript(written)
	} else if err != nil {
		return err
	}
	p.Compiler.Sources = map[string]string{name: urlmask.Hide(text)}
	composites, err := lookup.Composites(name, text)
	if err != nil {
		return err
	}
	return render.Composites(a.stdout, composites, a.style())
}

func noScript(written string) error {
	return diag.Errorf(diag.Pos{}, "no-file", "there is no file %s", urlmask.Hide(written)).WithHint("A path starts from the project's folder.")
}

func (a *app) typeSchema(ctx context.Context, cmd *cli.Command, p *project.Project) error {
	// A program with errors is when a schema is needed most, so they wait until
	// they may explain why the type was not found.
	sources, problems := schemaSources(ctx, cmd, p)
	name := cmd.Args().First()
	var known []string
	var found []foundSubject
	for _, source := range sources {
		library, err := p.Libraries.Resolve(ctx, source, "")
		if err != nil {
			return err
		}
		catalog, err := library.Catalog(ctx)
		if err != nil {
			return err
		}
		subject, ok, err := lookup.Resolve(source, catalog, name)
		if err != nil {
			return err
		}
		if ok {
			found = append(found, foundSubject{library.Info(), catalog, subject})
		}
		// Only a search without a name is about more than one library.
		if ok && name != "" {
			break
		}
		known = append(known, lookup.Names(source, catalog)...)
	}
	switch {
	case len(sources) == 0:
		return problems
	case len(found) == 0 && strings.HasSuffix(name, ".star"):
		return noScript(name)
	case len(found) == 0:
		return append(diag.From(problems), unknownType(name, sources, known))
	case cmd.IsSet("search"):
		if problems != nil && name == "" {
			a.report(diag.List{{Warning: true, Code: "partly-searched", Summary: "the program has errors, so only " + strings.Join(sources, ", ") + " could be searched"}})
		}
		return a.searchSchemas(found, cmd.String("search"))
	}
	return a.showSubject(found[0])
}

// A foundSubject is what a name stands for, with its library.
type foundSubject struct {
	library libraries.Info
	catalog libraries.Catalog
	lookup.Subject
}

func unknownType(name string, sources, known []string) *diag.Diagnostic {
	steps := strings.Split(name, ".")
	typ := name
	if len(steps) > 1 && !strings.Contains(name, "/") {
		// What follows the type is a path, which has no part in the mistake.
		typ = steps[0]
		if slices.Contains(lookup.Kinds(), stateref.Kind(typ)) {
			typ += "." + steps[1]
		}
	}
	d := diag.Errorf(diag.Pos{}, "unknown-type", "there is no type %q in %s", typ, strings.Join(sources, ", "))
	d.Hint = strings.TrimSpace(diag.Suggest(typ, known) + " To look in another provider, add -provider SOURCE.")
	return d
}

func (a *app) showSubject(s foundSubject) error {
	switch {
	case len(s.Path) > 0:
		return render.SchemaMember(a.stdout, s.library, s.String(), s.Member, a.style())
	case s.Type != "":
		return render.Schema(a.stdout, s.library, s.Kind, s.Type, s.Block, a.style())
	}
	return render.Catalog(a.stdout, s.library, s.catalog, a.style())
}

func (a *app) searchSchemas(subjects []foundSubject, words string) error {
	var searched []string
	shown := false
	for _, s := range subjects {
		searched = append(searched, s.String())
		matches, err := lookup.Search(s.catalog, s.Subject, words)
		if err != nil {
			return err
		}
		if matches.Empty() {
			continue
		}
		if shown {
			a.printf("")
		}
		shown = true
		if err := render.Matches(a.stdout, s.library, matches, a.style()); err != nil {
			return err
		}
	}
	if !shown {
		return diag.Errorf(diag.Pos{}, "no-match", "nothing in %s has %q in its name or description", strings.Join(searched, ", "), words).
			WithHint("Try a shorter word. To look in another provider, add -provider SOURCE.")
	}
	return nil
}

// schemaSources returns the libraries to look in. With an error, they are those
// that the program declared before it.
func schemaSources(ctx context.Context, cmd *cli.Command, p *project.Project) ([]string, error) {
	if cmd.IsSet("provider") {
		source, err := libraries.CanonicalSource(cmd.String("provider"))
		if err != nil {
			return nil, err
		}
		return []string{source}, nil
	}
	sources := []string{libraries.StdSource}
	if project.Detect(p.Dir) == project.None {
		return sources, nil
	}
	program, err := p.Compiler.Inspect(ctx)
	if program != nil {
		for _, provider := range program.Providers {
			if !slices.Contains(sources, provider.Library.Source) {
				sources = append(sources, provider.Library.Source)
			}
		}
	}
	return sources, err
}
