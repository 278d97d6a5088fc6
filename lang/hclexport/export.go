// Package hclexport writes a program as Terraform HCL.
//
// Objects keep their addresses. Where they cannot, as inside a composite, the
// block gets a flat name and a moved block. Whatever HCL cannot say with the same
// meaning is refused, with its position, and then nothing is written.
package hclexport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/lang/hclexport/internal/term"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
)

// Options say where a program's providers are.
type Options struct {
	// Libraries gives their schemas.
	Libraries libraries.Resolver
	// Host returns the registry to name in a provider's source. If it is nil or
	// returns "", the tool that reads the text uses its own.
	Host func(source string) string
}

// Export returns all of p as one root module.
func Export(ctx context.Context, p *ir.Program, opts Options) (string, error) {
	e, err := newExporter(ctx, p, opts.Libraries)
	if err != nil {
		return "", err
	}
	body := &block{}
	for i := range p.Providers {
		e.provider(body, ir.ProviderID(i+1))
	}
	for _, g := range e.groups {
		e.group(body, g)
	}
	e.refactorings(body)
	e.outputs(body)
	file := &block{}
	e.requirements(file, opts.Host)
	e.variables(file)
	return e.finish(file, body)
}

// Fragment returns the blocks of some nodes and providers, named as [Export]
// names them. It leaves out the blocks that they refer to.
func Fragment(ctx context.Context, p *ir.Program, opts Options, nodes []ir.NodeID, providers []ir.ProviderID) (string, error) {
	e, err := newExporter(ctx, p, opts.Libraries)
	if err != nil {
		return "", err
	}
	body := &block{}
	for _, id := range providers {
		e.provider(body, id)
	}
	groups := map[*group]bool{}
	for _, id := range nodes {
		groups[e.groupOf[id]] = true
	}
	for _, g := range sortedGroups(groups) {
		e.group(body, g)
	}
	return e.finish(&block{}, body)
}

type exporter struct {
	p         *ir.Program
	functions *funcs.Table
	catalogs  map[string]libraries.Catalog // by source
	providers map[string]string            // local names, by source

	groups   []*group
	groupOf  []*group // by node
	depended map[ir.Dependency][]*group
	scoped   map[ir.ScopeID][]ir.NodeID

	translator
	names  namespace
	locals *block
	inputs map[string]bool // those that the text reads

	// at is the place of what is being written, for an expression that has none.
	at       diag.Pos
	refusals diag.List
}

func newExporter(ctx context.Context, p *ir.Program, libs libraries.Resolver) (*exporter, error) {
	e := &exporter{
		p: p, functions: funcs.New(funcs.Options{}), catalogs: map[string]libraries.Catalog{}, providers: map[string]string{},
		depended: map[ir.Dependency][]*group{}, translator: newTranslator(p),
		names: namespace{}, locals: &block{header: "locals"}, inputs: map[string]bool{},
	}
	for _, pr := range p.Providers {
		source := pr.Library.Source
		if e.catalogs[source] != nil {
			continue
		}
		lib, err := libs.Resolve(ctx, source, pr.Library.Version)
		if err == nil {
			e.catalogs[source], err = lib.Catalog(ctx)
		}
		if err != nil {
			return nil, err
		}
		e.providers[source] = e.names.claim("provider", libraries.SourceType(source))
	}
	e.layOut()
	return e, nil
}

func (e *exporter) finish(file, body *block) (string, error) {
	if err := e.refusals.Err(); err != nil {
		return "", err
	}
	if len(e.locals.attributes) > 0 {
		file.blocks = append(file.blocks, e.locals)
	}
	file.blocks = append(file.blocks, body.blocks...)
	var text bytes.Buffer
	file.writeBody(&text)
	return string(hclwrite.Format(text.Bytes())), nil
}

// refuse records that HCL cannot say something. Work goes on, to find the rest.
func (e *exporter) refuse(pos diag.Pos, hint, format string, args ...any) {
	d := diag.Errorf(cmp.Or(pos, e.at), "not-hcl", "HCL cannot say %s", fmt.Sprintf(format, args...))
	d.Hint = hint
	e.refusals = append(e.refusals, d)
}

// report is refuse for the error of an operation.
func (e *exporter) report(pos diag.Pos, err error) {
	if r, ok := errors.AsType[*term.Refusal](err); ok {
		e.refuse(pos, r.Hint, "%s", r.What)
	} else if !errors.Is(err, errRefused) {
		e.refuse(pos, "", "this: %v", err)
	}
}

// checkName refuses a name that is not an identifier of HCL.
func (e *exporter) checkName(pos diag.Pos, name string) {
	if !term.IsName(name) {
		e.refuse(pos, "Start it with a letter, and use only letters, digits, _ and -.", "the name %q", name)
	}
}

func isBuiltin(source string) bool { return strings.HasPrefix(source, "builtin/") }

func (e *exporter) requirements(file *block, host func(string) string) {
	required, versions := &block{header: "required_providers"}, map[string]string{}
	for _, pr := range e.p.Providers {
		if !isBuiltin(pr.Library.Source) {
			versions[pr.Library.Source] = pr.Library.Version
		}
	}
	for _, source := range slices.Sorted(maps.Keys(versions)) {
		keys, items := []string{"source"}, []term.Term{term.String(source)}
		if host != nil {
			items[0] = term.String(path.Join(host(source), source))
		}
		if versions[source] != "" {
			keys, items = append(keys, "version"), append(items, term.String(versions[source]))
		}
		required.set(e.providers[source], term.Dict(keys, items).Text)
	}
	if len(versions) > 0 {
		file.add("terraform").blocks = []*block{required}
	}
}

func (e *exporter) provider(file *block, id ir.ProviderID) {
	pr := e.p.Provider(id)
	if isBuiltin(pr.Library.Source) {
		return // its nodes are refused
	}
	e.at = pr.Pos
	b := file.add("provider", e.providers[pr.Library.Source])
	if pr.Alias != ir.DefaultAlias {
		e.checkName(pr.Pos, pr.Alias)
		b.set("alias", term.String(pr.Alias).Text)
	}
	if pr.Parallelism != 0 {
		e.refuse(pr.Pos, "Remove it, and give Terraform -parallelism.", "a provider's parallelism")
	}
	e.arguments(b, e.catalogs[pr.Library.Source].Config(), []term.Term{e.args(pr.Args)}, nil)
}

// variables declares the inputs that are read late. Others are literals by now.
func (e *exporter) variables(file *block) {
	for _, in := range e.p.Inputs {
		if !e.inputs[in.Name] {
			continue
		}
		e.checkName(in.Pos, in.Name)
		b := file.add("variable", in.Name)
		b.set("type", in.Type)
		b.describe(in.Description, in.Sensitive)
		b.flag("ephemeral", in.Ephemeral)
		// A secret's default is a secret, and is left out.
		if v := in.Default; !in.Required && (v.IsZero() || v.IsNull()) {
			b.set("default", "null")
		} else if !v.IsZero() && !in.Sensitive && !in.Ephemeral && !v.ContainsMarked() {
			b.set("default", term.Value(v.Value).Text)
		}
	}
}

func (e *exporter) outputs(file *block) {
	for _, o := range e.p.Outputs {
		e.checkName(o.Pos, o.Name)
		value := e.value(o.Value, o.Pos)
		b := file.add("output", o.Name)
		b.set("value", value.Text)
		b.describe(o.Description, o.Sensitive || value.AllTraits()&term.Secret != 0)
	}
}

func (e *exporter) refactorings(file *block) {
	for _, m := range e.p.Moves {
		base := e.p.Module(m.Scope, nil)
		m.From.Module, m.To.Module = base.Join(m.From.Module), base.Join(m.To.Module)
		e.moved(file, m.Pos, m.From, m.To)
	}
	for _, r := range e.p.Removals {
		r.Address.Module = e.p.Module(r.Scope, nil).Join(r.Address.Module)
		if r.Address != r.Address.Template() {
			e.refuse(r.Pos, "Apply it first, and then delete the line.", "removed(...) for one instance")
		}
		if isManaged(r.Address) {
			b := file.add("removed")
			b.set("from", e.address(r.Pos, r.Address))
			b.add("lifecycle").set("destroy", "false")
		}
	}
}

func (e *exporter) moved(file *block, pos diag.Pos, from, to stateref.Address) {
	if isManaged(from) && from != to {
		b := file.add("moved")
		b.set("from", e.address(pos, from))
		b.set("to", e.address(pos, to))
	}
}

func isManaged(a stateref.Address) bool {
	return a.Kind == stateref.Resource || a.Kind == stateref.Composite
}

// address writes a as HCL, whose strings have other escapes than ours.
func (e *exporter) address(pos diag.Pos, a stateref.Address) string {
	text := ""
	for _, call := range a.Module.Calls() {
		e.checkName(pos, call.Name)
		text += "module." + call.Name + keyText(call.Key) + "."
	}
	e.checkName(pos, a.Name)
	return text + stateref.Address{Kind: a.Kind, Type: a.Type, Name: a.Name}.String() + keyText(a.Key)
}

func keyText(key stateref.Key) string {
	if text, ok := key.Text(); ok {
		return "[" + term.String(text).Text + "]"
	}
	return key.String()
}
