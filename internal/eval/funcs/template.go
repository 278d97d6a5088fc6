package funcs

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/engine/engine/internal/eval/metered"
	"github.com/engine/engine/internal/hcltext"
	"github.com/engine/engine/internal/limit"
)

// maxTemplateDepth bounds templates that render templates.
const maxTemplateDepth = 1024

// templateFuncs returns the functions for an expression inside depth templates.
func (t *Table) templateFuncs(depth int) group {
	renderer := func(fn, first string) function.Function {
		return define(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
			if err := refuseNull(args...); err != nil {
				return cty.NilVal, err
			}
			arg, argMarks := args[0].Unmark()
			vars, varMarks := args[1].UnmarkDeep()
			if t.opts.blind || !arg.IsKnown() || !vars.IsKnown() {
				return cty.DynamicVal.WithMarks(argMarks, varMarks), nil
			}
			name, text, err := templateSource(t.disk(argMarks), fn, arg.AsString())
			if err != nil {
				return cty.NilVal, err
			}
			v, err := t.render(name, text, vars, depth+1)
			return v.WithMarks(argMarks, varMarks), err
		}, asIs(str(first)), anything("vars"))
	}
	return group{
		"templatefile":   renderer("templatefile", "path"),
		"templatestring": renderer("templatestring", "template"),
	}
}

func templateSource(d disk, fn, arg string) (name, text string, err error) {
	if fn == "templatestring" {
		return "template", arg, nil
	}
	text, err = d.text(arg)
	return arg, text, err
}

// Template returns what fn, which is templatefile or templatestring, renders for its first argument.
func (t *Table) Template(fn, arg string) (hclsyntax.Expression, error) {
	name, text, err := templateSource(t.disk(nil), fn, arg)
	if err != nil {
		return nil, err
	}
	return parseTemplate(name, text)
}

func parseTemplate(name, text string) (hclsyntax.Expression, error) {
	if err := hcltext.CheckTemplate(name, text); err != nil {
		return nil, err
	}
	template, diags := hclsyntax.ParseTemplate([]byte(text), name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return template, nil
}

var errTooDeep = limit.Error(fmt.Sprintf("templates are nested over the limit of %d levels", maxTemplateDepth))

func (t *Table) render(name, text string, vars cty.Value, depth int) (cty.Value, error) {
	if depth > maxTemplateDepth {
		return cty.DynamicVal, errTooDeep
	}
	if ty := vars.Type(); !ty.IsMapType() && !ty.IsObjectType() {
		return cty.DynamicVal, function.NewArgErrorf(1, "a map or object is required")
	}
	template, err := parseTemplate(name, text)
	if err != nil {
		return cty.DynamicVal, err
	}
	var meter metered.Meter
	ctx := meter.Context(t.All())
	ctx.Variables = vars.AsValueMap()
	ctx.Functions = group{}
	for fn, f := range guarded(t.templateFuncs(depth)) {
		ctx.Functions[fn], ctx.Functions["core::"+fn] = f, f
	}
	for _, ref := range template.Variables() {
		if _, ok := ctx.Variables[ref.RootName()]; !ok {
			return cty.DynamicVal, function.NewArgErrorf(1, "there is no key %q, which %s uses", ref.RootName(), ref.SourceRange())
		}
	}
	v, diags := metered.Rewrite(template, nil).Value(ctx)
	if err := meter.Err(); err != nil {
		return cty.DynamicVal, err
	}
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	return v, nil
}
