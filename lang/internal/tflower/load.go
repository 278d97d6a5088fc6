// Package tflower lowers Terraform modules, as package tfconfig reads them, to an [ir.Program].
//
// [Load] takes a folder of .tf files as a root module, and [Modules] lowers one
// module call into a program that a script is building. Variables, locals and
// outputs become shared expressions, count and for_each become Repeats, and
// validations become checks. What cannot be lowered is refused with a position.
//
// Lowering takes two passes. The first declares every module, since their version
// constraints together choose the providers. The second defines each declaration,
// and before it whatever it refers to; see [memo]. The passes are not stages of their
// own, because a module's source may use variables and locals, which the first pass
// must then define.
package tflower

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/tfconfig"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// Load lowers the root module in opts.Dir. On error the Program is still
// returned, for its Sources.
func Load(ctx context.Context, opts front.Options) (*ir.Program, error) {
	t, err := loadTree(func() *tree { return NewModules(opts).newRootTree(ctx) })
	return t.program, err
}

// loadTree lowers the root module of a new tree, and returns that even after an error.
func loadTree(newTree func() *tree) (*tree, error) {
	t := newTree()
	_, err := t.lowerRoot()
	cycle := slices.IndexFunc(diag.From(err), func(d *diag.Diagnostic) bool { return d.Code == "cycle" })
	if cycle < 0 {
		return t, err
	}
	// In the first release a reference to a whole module waited only for its outputs. A
	// program that has no cycle under that rule keeps it.
	t = newTree()
	t.outputsOnly = true
	_, stillErr := t.lowerRoot()
	if stillErr == nil {
		warning := *diag.From(err)[cycle]
		warning.Summary = "references to whole modules wait only for their outputs here, to avoid a " + warning.Summary
		warning.Hint = "Terraform refuses this. Name the output that is read, as in module.net.id or module.net[0].id."
		t.warn(&warning)
	}
	return t, stillErr
}

func (ms *Modules) newRootTree(ctx context.Context) *tree {
	return ms.newTree(ctx, &ir.Program{Behavior: ir.TerraformProgram, HCL: true}, nil)
}

func (t *tree) lowerRoot() (*ir.Program, error) {
	p := t.program
	config := t.readRoot()
	if err := t.problems.Err(); err != nil {
		return p, err
	}
	root := declareModule(t, config, nil, 0)
	t.root = root
	t.test.passProviders(root)
	root.declareCalls()
	if err := t.problems.Err(); err != nil {
		return p, err
	}
	if t.test == nil { // A test's file may give the module other providers.
		t.libraries.preload(certainSources(root))
	}
	root.define()
	root.defineRoot()
	if t.opts.Site != nil {
		*t.opts.Site = describeSite(root)
	}
	t.test.define(root)
	t.libraries.configureAll()
	if !t.staysOpen {
		narrowRemotes(t.remotes)
	}
	if err := t.problems.Err(); err != nil {
		return p, err
	}
	p.Outline = new(outlineModule(root, nil))
	return p, analysis.CheckCycles(p)
}

// Modules lowers the module calls of one program, reading each folder once. It
// is not safe for concurrent use.
type Modules struct {
	opts    front.Options
	configs map[string]*tfconfig.Module // by folder
	states  *front.States
	// outlined holds the calls of which one instance has its outline.
	outlined map[writtenCall]bool
}

// A writtenCall is a script's call of a module, whatever its keys.
type writtenCall struct {
	path            stateref.Module
	source, version string
}

// NewModules returns a loader of modules.
func NewModules(opts front.Options) *Modules {
	return &Modules{opts: opts, configs: map[string]*tfconfig.Module{}, states: front.NewStates(opts.ReadState), outlined: map[writtenCall]bool{}}
}

// A Call is a script's call of a module.
type Call struct {
	// Scope receives what the module declares. The caller has added it.
	Scope           ir.ScopeID
	Source, Version string
	// From is the folder of the calling file, relative to the project.
	From   string
	Inputs []ir.Arg
	// HintForUnknown, if set, advises on an input that resembles none of the module's variables.
	HintForUnknown func(name string) string
	// Providers is keyed by the module's names, such as "aws" and "aws.east".
	Providers map[string]ir.ProviderID
	// Default returns the script's unaliased provider of a canonical source.
	Default func(source, constraint string) (ir.ProviderID, error)
	Pos     diag.Pos
}

// Lower adds the module to p, and returns its outputs, which lie inside c.Scope.
func (ms *Modules) Lower(ctx context.Context, p *ir.Program, c Call) (map[string]ir.ExprID, error) {
	t := ms.newTree(ctx, p, &c)
	config := t.locate(c.From, c.Source, c.Version, c.Pos)
	if err := t.problems.Err(); err != nil {
		return nil, err
	}
	m := declareModule(t, config, nil, c.Scope)
	m.variables.hintForUnknown = c.HintForUnknown
	for _, in := range c.Inputs {
		m.variables.give(in.Name, cmp.Or(in.Pos, c.Pos), func() ir.ExprID { return in.Value })
	}
	for name, id := range c.Providers {
		m.providers.pass(name, c.Pos, func() providerUse { return providerUse{id: id} })
	}
	m.checkCall(c.Pos)
	m.declareCalls()
	if err := t.problems.Err(); err != nil {
		return nil, err
	}
	m.define()
	t.libraries.configureAll()
	outputs := make(map[string]ir.ExprID, len(config.Outputs))
	for name := range config.Outputs {
		outputs[name] = m.output(name)
	}
	narrowRemotes(t.remotes)
	if err := t.problems.Err(); err != nil {
		return outputs, err
	}
	scope := p.Scope(c.Scope)
	scope.Args = c.Inputs
	written := writtenCall{stateref.Address{Module: p.Module(c.Scope, nil)}.Template().Module, c.Source, c.Version}
	if !ms.outlined[written] {
		ms.outlined[written] = true
		scope.Outline = new(outlineModule(m, nil))
	}
	return outputs, nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
