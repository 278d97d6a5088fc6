package project

import (
	"context"
	"errors"
	"os"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/modsource"
	"github.com/engine/engine/internal/tfmodule"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/lang/hclload"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries/install"
)

// maxRelocks bounds how often a late version constraint starts compiling again.
const maxRelocks = 20

// Compile returns the program, for which every required input must be given.
func (p *Project) Compile(ctx context.Context) (*ir.Program, error) {
	if err := p.guardTerraform(ctx); err != nil {
		return nil, err
	}
	return p.compile(ctx, false)
}

// Inspect is [Project.Compile] for commands that only look at the program, so
// that required inputs may be missing.
func (p *Project) Inspect(ctx context.Context) (*ir.Program, error) { return p.compile(ctx, true) }

func (p *Project) compile(ctx context.Context, allowMissing bool) (program *ir.Program, err error) {
	for range maxRelocks {
		if program, err = p.load(ctx, allowMissing); !errors.Is(err, install.ErrRelocked) {
			break
		}
	}
	if program != nil {
		p.Sources = program.Sources
	}
	return program, err
}

func (p *Project) load(ctx context.Context, allowMissing bool) (*ir.Program, error) {
	o, err := p.ScriptOptions(allowMissing)
	if err != nil {
		return nil, err
	}
	switch Detect(p.Dir) {
	case Starlark:
		return lang.Compile(ctx, o)
	case Terraform:
		return hclload.Load(ctx, moduleOptions(o))
	}
	return nil, diag.Errorf(diag.Pos{}, "no-program", "%s holds no %s and no .tf file", p.Dir, Script).
		WithHint("Name the project's folder with -C DIR, or start one with `engine new`.")
}

// ScriptOptions returns what a script may reach.
func (p *Project) ScriptOptions(allowMissingInputs bool) (lang.Options, error) {
	given, err := p.inputs()
	fetcher := &modsource.Fetcher{Dir: p.Dir, Upgrade: p.opts.Upgrade}
	return lang.Options{
		Dir:                p.Dir,
		Stack:              p.Stack.Name,
		Libraries:          p.Libraries,
		Inputs:             given,
		Print:              p.opts.UI.Note,
		Warn:               func(w error) { p.opts.UI.Warn(diag.From(w)) },
		FetchModule:        fetcher.Fetch,
		ReadState:          p.ReadState,
		AllowMissingInputs: allowMissingInputs,
	}, err
}

func moduleOptions(o lang.Options) hclload.Options {
	return hclload.Options{
		Dir: o.Dir, Stack: o.Stack, Libraries: o.Libraries, Inputs: o.Inputs,
		AllowMissingInputs: o.AllowMissingInputs, ReadState: o.ReadState, FetchModule: o.FetchModule, Warn: o.Warn,
	}
}

// guardTerraform refuses to plan a root module from nothing while Terraform has its state.
func (p *Project) guardTerraform(ctx context.Context) error {
	if Detect(p.Dir) != Terraform {
		return nil
	}
	refusal := tfmodule.GuardState(ctx, p.Dir, p.Stack.Name)
	if refusal == nil {
		return nil
	}
	if snapshot, err := p.State(ctx); err != nil || snapshot.Revision != "" {
		return err
	}
	return refusal
}

func (p *Project) inputs() (*cfg.Inputs, error) {
	return cfg.LoadInputs(cfg.InputOptions{
		Vars: p.opts.Vars, VarFiles: p.opts.VarFiles, Environ: os.Environ(), Stack: p.Stack,
		Dir: p.Dir, Terraform: Detect(p.Dir) != Starlark, // a saved plan is applied without its .tf files
	})
}
