package hclexport

import (
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/hclexport/internal/term"
	"github.com/engine/engine/stateref"
)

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
