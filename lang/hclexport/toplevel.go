package hclexport

import (
	"maps"
	"path"
	"slices"

	"github.com/engine/engine/lang/hclexport/internal/term"
	"github.com/engine/engine/lang/ir"
)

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
