package meaning

import (
	"slices"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// IsPolicy reports whether d calls a built-in that only policies have.
func IsPolicy(d *document.Document) bool {
	return slices.ContainsFunc(d.Exprs, func(e *source.Expr) bool {
		return callsBuiltin(d, e, "rule") || callsBuiltin(d, e, "known")
	})
}

func callsBuiltin(d *document.Document, e *source.Expr, name string) bool {
	return e.Calls(name) && d.Resolve(name, e.Word.Start) == nil
}

// ruleSubject describes the change or the plan, if b is the parameter of a rule's check.
func (r *Reader) ruleSubject(d *document.Document, b *source.Binding) *Thing {
	rule := ruleThatPasses(d, b)
	if rule == nil {
		return nil
	}
	change := namespace("", "a change", changeFields)
	if r.text(expr{d, rule.Given("scope", -1)}) != "plan" {
		return change
	}
	fields := described(planFields)
	named(fields, "changes").element = func() *Thing { return change }
	return &Thing{Summary: "the plan", behavior: behavior{fields: func() []*Thing { return fields }}}
}

// ruleThatPasses returns the call of rule whose check has b as its parameter, or nil.
func ruleThatPasses(d *document.Document, b *source.Binding) *source.Expr {
	if f := b.ParameterOf; f != nil && f.Params[0] == b {
		for _, e := range d.Exprs {
			if !callsBuiltin(d, e, "rule") {
				continue
			}
			if check := e.Given("check", 1); check != nil && check.Kind == source.Name && check.Text == f.Name.Text {
				return e
			}
		}
	}
	// The parameter of a lambda lies in the argument that the lambda is.
	if item := b.Name.In; item != nil && b.Target == 0 && callsBuiltin(d, item.In, "rule") {
		return item.In
	}
	return nil
}
