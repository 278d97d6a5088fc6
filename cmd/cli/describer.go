package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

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

// A describer answers the questions of `engine schema` for one project.
type describer struct {
	project *project.Project
	stdout  io.Writer
	style   render.Style
	report  func(diag.List)
}

// inputs lists the program's inputs, or writes them as a stack file to fill in.
func (d describer) inputs(ctx context.Context, asTemplate bool) error {
	program, err := d.project.Compiler.Inspect(ctx)
	switch {
	case err != nil:
		return err
	case asTemplate:
		return render.StackTemplate(d.stdout, program.Inputs)
	}
	return render.Inputs(d.stdout, program.Inputs, d.style)
}

// file describes the composites of a script.
func (d describer) file(ctx context.Context, written string) error {
	name, err := d.project.Compiler.Loads().Resolve(ctx, "", written)
	if err != nil {
		return err
	}
	text, err := textfile.ReadAs(ospath.From(d.project.Dir, name), name)
	if errors.Is(err, fs.ErrNotExist) {
		return noScript(written)
	} else if err != nil {
		return err
	}
	d.project.Compiler.Sources = map[string]string{name: urlmask.Hide(text)}
	composites, err := lookup.Composites(name, text)
	if err != nil {
		return err
	}
	return render.Composites(d.stdout, composites, d.style)
}

func noScript(written string) error {
	return diag.Errorf(diag.Pos{}, "no-file", "there is no file %s", urlmask.Hide(written)).WithHint("A path starts from the project's folder.")
}

// A typeQuery asks about what providers offer.
type typeQuery struct {
	// name is that of a provider, a type or a path into one. Empty, it stands for all of them.
	name string
	// words, if any, are searched for in what name stands for.
	words string
	// provider, if set, is the one source to look in.
	provider *string
}

func (d describer) types(ctx context.Context, q typeQuery) error {
	// A program with errors is when a schema is needed most, so they wait until
	// they may explain why the type was not found.
	sources, problems := d.sources(ctx, q)
	name := q.name
	var known []string
	var found []foundSubject
	for _, source := range sources {
		library, err := d.project.Libraries.Resolve(ctx, source, "")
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
	case q.words != "":
		if problems != nil && name == "" {
			d.report(diag.List{{Warning: true, Code: "partly-searched", Summary: "the program has errors, so only " + strings.Join(sources, ", ") + " could be searched"}})
		}
		return d.search(found, q.words)
	}
	return d.show(found[0])
}

// A foundSubject is what a name stands for, with its library.
type foundSubject struct {
	library libraries.Info
	catalog libraries.Catalog
	lookup.Subject
}

func unknownType(name string, sources, known []string) *diag.Diagnostic {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && strings.Contains(name, ".") {
		return diag.Errorf(diag.Pos{}, "unknown-type", "%s is not a type, and only a file whose name ends in .star can be described", name).
			WithHint("`engine schema` alone lists the program's inputs.")
	}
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

func (d describer) show(s foundSubject) error {
	switch {
	case len(s.Path) > 0:
		return render.SchemaMember(d.stdout, s.library, s.String(), s.Member, d.style)
	case s.Type != "":
		return render.Schema(d.stdout, s.library, s.Kind, s.Type, s.Block, d.style)
	}
	return render.Catalog(d.stdout, s.library, s.catalog, d.style)
}

func (d describer) search(subjects []foundSubject, words string) error {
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
			fmt.Fprintln(d.stdout)
		}
		shown = true
		if err := render.Matches(d.stdout, s.library, matches, d.style); err != nil {
			return err
		}
	}
	if !shown {
		return diag.Errorf(diag.Pos{}, "no-match", "nothing in %s has %q in its name or description", strings.Join(searched, ", "), words).
			WithHint("Try a shorter word. To look in another provider, add -provider SOURCE.")
	}
	return nil
}

// sources returns the libraries to look in. With an error, they are those
// that the program declared before it.
func (d describer) sources(ctx context.Context, q typeQuery) ([]string, error) {
	if q.provider != nil {
		source, err := libraries.CanonicalSource(*q.provider)
		if err != nil {
			return nil, err
		}
		return []string{source}, nil
	}
	sources := []string{libraries.StdSource}
	if project.Detect(d.project.Dir) == project.None {
		return sources, nil
	}
	program, err := d.project.Compiler.Inspect(ctx)
	if program != nil {
		for _, provider := range program.Providers {
			if !slices.Contains(sources, provider.Library.Source) {
				sources = append(sources, provider.Library.Source)
			}
		}
	}
	return sources, err
}
