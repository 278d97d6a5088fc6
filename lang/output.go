package lang

import (
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// output is output(name, value, sensitive=, description=).
func (c *compiler) output(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	o := &ir.Output{Pos: c.b.Pos()}
	var value starlark.Value
	err := starlark.UnpackArgs("output", args, kwargs, "name", &o.Name, "value", &value, "sensitive??", &o.Sensitive, "description??", &o.Description)
	if err == nil {
		err = c.b.Effect("declare an output")
	}
	if err != nil {
		return nil, err
	}
	if d := c.addOutput(o, value); d != nil {
		c.report(d)
	}
	return starlark.None, nil
}

func (c *compiler) addOutput(o *ir.Output, value starlark.Value) *diag.Diagnostic {
	if !stateref.ValidName(o.Name) {
		return errorf("bad-name", "%q is not a valid name for an output: it must be letters, digits, _ and -", o.Name)
	}
	if c.scope.uncertain {
		return errorf("late-output", "an output cannot be declared in a composite whose for_each or enabled is late").
			WithHint("Return the value from the composite, and declare the output outside it.")
	}
	if first, taken := c.outputs[o.Name]; taken {
		d := errorf("duplicate-output", "the output %q is declared twice", o.Name).WithHint("Rename one of them.")
		d.Related = []diag.Note{{Pos: first, Text: "first declared here"}}
		return d
	}
	got, err := c.capture(value)
	if err != nil {
		return locate(err, o.Pos)
	}
	if quick.HasMark(got.preview, typecheck.Ephemeral) {
		return ephemeralRefused("an output", o.Pos)
	}
	o.Value, c.outputs[o.Name] = got.expr, o.Pos
	c.p.Outputs = append(c.p.Outputs, o)
	return nil
}
