package funcs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/engine/engine/internal/eval/metered"
	"github.com/engine/engine/internal/hcltext"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/internal/textfile"
)

// syntaxFuncs take HCL expressions rather than values.
func syntaxFuncs() group {
	value := param{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
	return group{
		"can":     tryfunc.CanFunc,
		"convert": guard("convert", define(cty.DynamicPseudoType, convertValue, value, param{Name: "type", Type: customdecode.ExpressionType})),
		"try":     variadic(cty.DynamicPseudoType, try, param{Name: "expressions", Type: customdecode.ExpressionClosureType}),
	}
}

// convertValue fills in the defaults of optional attributes, which the library's convert refuses.
func convertValue(args []cty.Value) (cty.Value, error) {
	ty, defaults, diags := typeexpr.TypeConstraintWithDefaults(customdecode.ExpressionFromVal(args[1]))
	if diags.HasErrors() {
		return cty.NilVal, function.NewArgErrorf(1, "%s", strings.TrimSuffix(diags[0].Detail, "."))
	}
	v := args[0]
	if defaults != nil {
		v = defaults.Apply(v)
	}
	converted, err := quick.Convert(v, ty)
	if err != nil {
		return cty.NilVal, function.NewArgError(0, err)
	}
	return converted, nil
}

// try evaluates each argument at most once. The library's does so twice, which
// doubles the time with each level of nesting, and quotes values in its error.
func try(args []cty.Value) (cty.Value, error) {
	var reasons []string
	for _, arg := range args {
		v, diags := customdecode.ExpressionClosureFromVal(arg).Value()
		switch {
		case diags.HasErrors():
			reasons = append(reasons, diags[0].Summary)
		case v.IsWhollyKnown():
			return v, nil
		default:
			// It may still fail once it is known.
			_, marks := v.UnmarkDeep()
			return cty.DynamicVal.WithMarks(marks), nil
		}
	}
	if len(args) == 0 {
		return cty.NilVal, errors.New("at least one argument is required")
	}
	return cty.NilVal, fmt.Errorf("no expression succeeded (%s)", strings.Join(reasons, "; "))
}

// terraformProviderFuncs are those of Terraform's built-in provider.
func terraformProviderFuncs() group {
	value := param{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true}
	encoder := func(encode func(cty.Value) ([]byte, error)) function.Function {
		return define(cty.String, func(args []cty.Value) (cty.Value, error) {
			if !args[0].IsWhollyKnown() {
				return cty.UnknownVal(cty.String), nil
			}
			text, err := encode(args[0])
			return cty.StringVal(string(text)), err
		}, value)
	}
	return group{
		"provider::terraform::decode_tfvars": define(cty.DynamicPseudoType, decodeTFVars, str("src")),
		"provider::terraform::encode_expr":   encoder(func(v cty.Value) ([]byte, error) { return hclwrite.TokensForValue(v).Bytes(), nil }),
		"provider::terraform::encode_tfvars": encoder(encodeTFVars),
	}
}

func encodeTFVars(v cty.Value) ([]byte, error) {
	if v.IsNull() || !v.Type().IsObjectType() && !v.Type().IsMapType() {
		return nil, function.NewArgErrorf(0, "a map or object is required")
	}
	file := hclwrite.NewEmptyFile()
	for name, value := range v.Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return nil, function.NewArgErrorf(0, "%q cannot be the name of a variable", name.AsString())
		}
		file.Body().SetAttributeValue(name.AsString(), value)
	}
	return file.Bytes(), nil
}

func decodeTFVars(args []cty.Value) (cty.Value, error) {
	text := textfile.WithoutMark(args[0].AsString())
	if err := hcltext.CheckConfig("tfvars", text); err != nil {
		return cty.NilVal, err
	}
	file, diags := hclsyntax.ParseConfig([]byte(text), "tfvars", hcl.InitialPos)
	attrs, more := file.Body.JustAttributes()
	diags = append(diags, more...)
	values := map[string]cty.Value{}
	for name, attr := range attrs {
		var err error
		values[name], more, err = metered.Constant(attr.Expr)
		if err != nil {
			return cty.NilVal, err
		}
		diags = append(diags, more...)
	}
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	return cty.ObjectVal(values), nil
}
