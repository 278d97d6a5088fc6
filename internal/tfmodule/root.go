package tfmodule

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/hcleval"
	"github.com/engine/engine/internal/inputs"
	"github.com/engine/engine/lang/ir"
)

// input adds a variable of the root module to the program.
func (m *module) input(v variable) ir.ExprID {
	var g inputs.Given
	var given bool
	if m.opts.Inputs != nil {
		g, given = m.opts.Inputs.Lookup(v.Name)
	}
	value := v.Default.Value
	switch {
	case given:
		value = m.givenValue(v, g)
	case v.Required && !m.opts.AllowMissingInputs:
		m.problems = append(m.problems, diag.Errorf(v.Pos, "missing-input", "variable %q has no value", v.Name).
			WithHint("Give it with -var %s=VALUE, in terraform.tfvars, or as TF_VAR_%[1]s.", v.Name))
		return m.broken()
	case v.Required:
		value = cty.UnknownVal(v.ty.Cty())
	}
	v.Value.Value = value
	m.p.Inputs = append(m.p.Inputs, v.Input)
	return m.p.AddExpr(ir.Expr{Op: ir.OpInput, Text: v.Name, Pos: v.Pos})
}

func (m *module) givenValue(v variable, g inputs.Given) cty.Value {
	if g.Value.Type() != cty.NilType {
		g.Value = v.Marked(g.Value)
	} else if !v.typed {
		g.Value = cty.StringVal(g.Text)
	}
	convert := g.As
	if v.Sensitive || v.Ephemeral {
		convert = g.AsSecret
	}
	value, err := convert(v.ty)
	switch {
	case err != nil:
	case !v.notNull || !value.IsNull():
		value, _ = value.UnmarkDeep()
		return value
	case !v.Required:
		return v.Default.Value
	default:
		err = errors.New("it has nullable = false")
	}
	d := diag.Errorf(v.Pos, "bad-input", "bad value for variable %q: %v", v.Name, err)
	d.Related = []diag.Note{{Pos: g.Origin, Text: "given here"}}
	m.problems = append(m.problems, d)
	return cty.UnknownVal(v.ty.Cty())
}

// defineRoot adds what only the root module gives the program.
func (m *module) defineRoot() {
	for _, name := range sortedKeys(m.cfg.outputs) {
		d := m.cfg.outputs[name]
		attrs := m.outputBlock(d).attrs
		if m.flag(attrs["ephemeral"]) {
			m.errorf(attrs["ephemeral"].NameRange, "hcl-syntax", "an output of the root module cannot be ephemeral")
		}
		m.p.Outputs = append(m.p.Outputs, &ir.Output{
			Name: name, Value: m.output(name), Sensitive: m.flag(attrs["sensitive"]), Description: m.text(attrs["description"]), Pos: d.pos(),
		})
	}
	if m.opts.Inputs == nil {
		return
	}
	for _, d := range m.opts.Inputs.Unused(sortedKeys(m.cfg.variables)) {
		if d.Warning {
			m.warn(d)
		} else {
			m.problems = append(m.problems, d)
		}
	}
}

// GuardState returns an error if Terraform seems to keep a state for the root
// module in dir. Call it before planning from an empty state, which would
// otherwise create everything a second time.
func GuardState(ctx context.Context, dir, stack string) error {
	const hint = "Bring that state over with `engine state push %s`."
	file := "terraform.tfstate"
	if stack != "" && stack != "default" {
		file = "terraform.tfstate.d/" + stack + "/terraform.tfstate"
	}
	if info, err := os.Stat(filepath.Join(dir, file)); err == nil && info.Size() > 0 {
		return diag.Errorf(diag.Pos{File: file}, "terraform-state", "Terraform has a state here, and this stack's state is empty").WithHint(hint, file)
	}
	l := NewModules(Options{Dir: dir}).loader(ctx, &ir.Program{})
	cfg := l.config(".", diag.Pos{})
	if cfg == nil || cfg.backend == nil {
		return nil // Load reports a module that cannot be read
	}
	return diag.Errorf(hcleval.PosOf(cfg.backend.DefRange), "terraform-state", "Terraform keeps a state in this backend, and this stack's state is empty").
		WithHint("Save it with `terraform state pull > FILE`. "+hint+" If there is none, remove the block.", "FILE")
}
