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
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/lang/hclexport/internal/term"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
)

// Options say where a program's providers are.
type Options struct {
	// Libraries gives their schemas.
	Libraries libraries.Resolver
	// Host returns the registry to name in a provider's source. If it is nil or
	// returns "", the tool that reads the text uses its own.
	Host func(source string) string
}

// Export returns all of p as one root module. The error lists every refusal.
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
// names them. It leaves out the blocks that they refer to. It serves a script's hcl(x).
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
		e.providers[source] = e.names.claim("provider", path.Base(source))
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
