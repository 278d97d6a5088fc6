package hclexport

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/hclexport/internal/term"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

var errLateComposite = &term.Refusal{What: "a value from a composite with a late for_each", Hint: "Make its keys known to the script."}

// reference returns the instance of a node under the current bindings.
func (e *exporter) reference(id ir.NodeID) (term.Term, error) {
	n, g := e.p.Node(id), e.groupOf[id]
	t := term.Name(g.to.String(), cty.DynamicPseudoType, term.External)
	if t.Schema = e.schema(n); t.Schema != nil {
		t.Type, t.Shape = t.Schema.Type(), t.Schema.Type()
	}
	if n.Kind == stateref.Ephemeral {
		t.Traits |= term.Ephemeral
	}
	switch {
	case id == e.self:
		t.Text, t.Traits = "self", term.Bound
	case e.p.RepeatIn(n.Scope) != 0:
		return term.Term{}, errLateComposite
	case n.Repeat != 0:
		key := e.each[n.Repeat][0]
		t.Text, t.Traits = t.Text+"["+key.Text+"]", t.Traits|key.Traits
	case g.keyed:
		t.Text += keyText(n.Key)
	case len(e.switches(n)) > 0:
		t.Text = "one(" + t.Text + ")"
	}
	return t, nil
}

func (e *exporter) input(name string) (term.Term, error) {
	at := slices.IndexFunc(e.p.Inputs, func(in *ir.Input) bool { return in.Name == name })
	in := e.p.Inputs[at]
	ty, err := typecheck.ParseType(in.Type)
	t := term.Name("var."+name, ty.Cty(), term.External)
	if in.Sensitive {
		t.Traits |= term.Secret
	}
	if in.Ephemeral {
		t.Traits |= term.Ephemeral
	}
	e.inputs[name] = true
	return t, err
}

// vacant reports whether a for_each is known to have no instance.
func (e *exporter) vacant(r ir.RepeatID) bool { return e.isEmpty(e.p.Repeat(r).Over) }

// collection returns what a for_each is over: a count, a dict or a set of strings.
func (e *exporter) collection(r ir.RepeatID) (term.Term, error) {
	over, err := e.translate(e.p.Repeat(r).Over)
	switch {
	case err != nil, over.Type == cty.Number, term.IsMapping(over.Type):
		return over, err
	case term.IsSequence(over.Type):
		return term.Call(cty.Set(cty.String), "toset", over), nil
	}
	return over, &term.Refusal{What: "for_each over a value of unknown type", Hint: "Say its type with fn.tomap, fn.tolist or fn.tonumber."}
}

// repeated translates what reads the instances of a late for_each.
func (e *exporter) repeated(x *ir.Expr) (term.Term, error) {
	r := ir.RepeatID(x.Ref)
	if x.Op == ir.OpEachKey || x.Op == ir.OpEachValue {
		return e.each[r][slices.Index([]ir.Op{ir.OpEachKey, ir.OpEachValue}, x.Op)], nil
	}
	over, err := e.collection(r)
	switch {
	case err != nil:
		return term.Term{}, err
	case x.Op == ir.OpAt:
		return e.instanceAt(r, over, x.Args[0], x.Args[1])
	case e.vacant(r) && over.Type == cty.Number:
		return term.List(), nil
	case e.vacant(r):
		return term.Dict(nil, nil), nil
	}
	key, value := term.Name(term.Variable("key", e.loops), cty.String, 0), over.Element(term.Variable("item", e.loops))
	if over.Type == cty.Number {
		key.Type = cty.Number
		value = key
	}
	defer e.bindEach(r, key, value)()
	e.loops++
	body, err := e.lazily(x.Args[0])
	if err != nil {
		return term.Term{}, err
	}
	t := term.Format(cty.Map(body[0].Type), "{ for %v, %v in %v : %[1]v => %[4]v }", key, value, over, body[0])
	if over.Type == cty.Number {
		t = term.Format(cty.List(body[0].Type), "[for %v in range(%v) : %v]", key, over, body[0])
	}
	t.Traits &^= term.Reordered
	if item := e.p.Expr(x.Args[0]); item.Op == ir.OpRef && e.p.Node(ir.NodeID(item.Ref)).Repeat == r {
		t.Text, t.Schema, t.Traits = e.groupOf[item.Ref].to.String(), body[0].Schema, body[0].Traits&^term.Bound
	}
	return t, nil
}

func (e *exporter) instanceAt(r ir.RepeatID, over term.Term, item, at ir.ExprID) (term.Term, error) {
	key, err := e.translate(at)
	if err != nil {
		return key, err
	}
	if n, _ := key.Int(); n < 0 && over.Type == cty.Number {
		key = term.Operation(cty.Number, "%s - %v", over, term.Int(-n))
	}
	value := key
	if term.IsMapping(over.Type) {
		value, err = term.Index(over, key)
	}
	defer e.bindEach(r, key, value)()
	t, failed := e.translate(item)
	return t, cmp.Or(err, failed)
}
