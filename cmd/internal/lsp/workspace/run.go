package workspace

import (
	"context"
	"errors"
	"os"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/modsource"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/lang/policyload"
	"github.com/engine/engine/state"
)

// A role is the way in which a file is run.
type role int

const (
	asMain role = iota
	// asLibrary runs a file that the project's main.star does not.
	asLibrary
	asTests
	asPolicy
)

// An entry is a file with which a run begins.
type entry struct {
	dir, name string
	role      role
}

// An outcome is what came of one run.
type outcome struct {
	problems diag.List
	// sources has the files that ran, by their names in the project.
	sources map[string]string
}

// ran reports whether the run reached an open document.
func (o outcome) ran(dir string, open document.Set, d *document.Document) bool {
	for name := range o.sources {
		if open.ByPath(ospath.From(dir, name)) == d {
			return true
		}
	}
	return false
}

func (w *Workspace) run(ctx context.Context, open document.Set, e entry) outcome {
	var out outcome
	options := w.options(open, e.dir)
	options.Warn = func(warning error) { out.problems = append(out.problems, diag.From(warning)...) }
	var err error
	switch e.role {
	case asMain, asLibrary:
		// Until main.star is saved, the folder's stack might be Terraform's, which only a state tells.
		if e.role == asMain && project.Detect(e.dir) == project.Starlark {
			// If the inputs cannot be read, the script is still worth checking without them.
			out.problems = diag.From(w.giveInputs(&options))
		}
		program, failure := lang.CompileFile(ctx, options, e.name)
		out.sources = program.Sources
		err = failure
	case asTests:
		_, out.sources, err = lang.ListTests(ctx, options, e.name)
	case asPolicy:
		_, err = policyload.Load(ctx, e.name, policyload.Options{Dir: e.dir, FetchLibrary: options.FetchLibrary, Unsaved: open.Unsaved})
		if list := diag.From(err); len(list) == 1 && list[0].Code == "no-rules" {
			err = nil // It may hold functions for other policies.
		}
	}
	out.problems = append(out.problems, diag.From(err)...).Sorted()
	return out
}

// options returns all that a script may reach. It has no Print, since what a script prints
// may hold secrets, and no ReadState, so that other stacks' states stay unknown.
func (w *Workspace) options(open document.Set, dir string) lang.Options {
	shared := &modsource.Libraries{Dir: dir, Offline: true}
	modules := &modsource.Fetcher{Dir: dir, Offline: true}
	return lang.Options{
		Dir:                   dir,
		Libraries:             resolver{w.providers, dir},
		Unsaved:               open.Unsaved,
		AllowMissingInputs:    true,
		AllowMissingProviders: true,
		OnlyValidate:          true,
		ReadProject:           func(context.Context, string, string) (*state.Snapshot, error) { return nil, nil },
		FetchLibrary: func(ctx context.Context, source string) (string, error) {
			name, err := shared.File(ctx, source)
			return name, explainUncached("this library", err)
		},
		FetchModule: func(ctx context.Context, source, constraint string) (string, error) {
			folder, err := modules.Fetch(ctx, source, constraint)
			return folder, explainUncached("this module", err)
		},
	}
}

func explainUncached(what string, err error) error {
	if errors.Is(err, modsource.ErrNotCached) {
		return notInstalled(what)
	}
	return err
}

// giveInputs sets the stack and its inputs, as the command line would.
func (w *Workspace) giveInputs(o *lang.Options) error {
	stack, err := project.ChosenStack(w.opts.Stack, o.Dir)
	if err != nil {
		return err
	}
	o.Stack = stack.Name
	// The flags serve every project that the editor opens.
	given, err := cfg.LoadInputs(cfg.InputOptions{
		Dir: o.Dir, Stack: stack, Environ: os.Environ(), Vars: w.opts.Vars, VarFiles: w.opts.VarFiles, Shared: true,
	})
	if err == nil {
		o.Inputs = given
	}
	return err
}
