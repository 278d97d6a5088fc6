package hclload

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/inputs"
	"github.com/engine/engine/lang/internal/hcleval"
	"github.com/engine/engine/lang/ir"
)

// RootInputs returns given, which may be nil, with the values that Terraform
// finds by itself behind it. From the strongest: the *.auto.tfvars files, last
// name first, then terraform.tfvars, then the TF_VAR_ variables of environ.
func RootInputs(dir string, environ []string, given inputs.Source) (inputs.Source, error) {
	found := rootInputs{given: given, files: inputs.Map{}, environment: inputs.Map{}}
	for _, pair := range environ {
		if key, text, _ := strings.Cut(pair, "="); strings.HasPrefix(key, "TF_VAR_") {
			found.environment[strings.TrimPrefix(key, "TF_VAR_")] = inputs.Given{Text: text, Origin: diag.Pos{File: key}}
		}
	}
	entries, err := os.ReadDir(cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	var named, automatic []string
	for _, e := range entries {
		if native := strings.TrimSuffix(e.Name(), ".json"); native == "terraform.tfvars" {
			named = append(named, e.Name())
		} else if strings.HasSuffix(native, ".auto.tfvars") {
			automatic = append(automatic, e.Name())
		}
	}
	var problems diag.List
	for _, name := range slices.Concat(named, automatic) {
		problems = append(problems, found.read(dir, name)...)
	}
	return found, problems.Err()
}

type rootInputs struct {
	given              inputs.Source
	files, environment inputs.Map
}

func (r rootInputs) read(dir, name string) diag.List {
	file, _, _, err := parseFile(dir, name)
	problems := diag.From(err)
	if err == nil {
		attrs, diags := file.JustAttributes()
		for key, attr := range attrs {
			v, more := attr.Expr.Value(nil)
			r.files[key], diags = inputs.Given{Value: v, Origin: hcleval.PosOf(attr.NameRange)}, append(diags, more...)
		}
		problems = hcleval.Diagnostics("hcl-syntax", diags)
	}
	for _, d := range problems {
		d.Detail = "" // it may quote the file, which holds secrets
	}
	return problems
}

func (r rootInputs) Lookup(name string) (inputs.Given, bool) {
	for _, source := range []inputs.Source{r.given, r.files, r.environment} {
		if source != nil {
			if g, ok := source.Lookup(name); ok {
				return g, true
			}
		}
	}
	return inputs.Given{}, false
}

func (r rootInputs) Unused(declared []string) diag.List {
	unused := r.files.Unused(declared)
	for _, d := range unused {
		d.Warning = true
	}
	if r.given != nil {
		unused = append(unused, r.given.Unused(declared)...)
	}
	return unused
}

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
	value, err := g.As(v.ty)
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
		return l.problems.Err()
	}
	return diag.Errorf(hcleval.PosOf(cfg.backend.DefRange), "terraform-state", "Terraform keeps a state in this backend, and this stack's state is empty").
		WithHint("Save it with `terraform state pull > FILE`. "+hint+" If there is none, remove the block.", "FILE")
}
