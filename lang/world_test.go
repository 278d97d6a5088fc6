package lang_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/eval"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/typecheck"
)

// A world evaluates a program as if everything in it had been created, and describes it.
type world struct {
	t   *testing.T
	p   *ir.Program
	ev  *eval.Evaluator
	out strings.Builder
}

func describe(t *testing.T, p *ir.Program) string {
	w := &world{t: t, p: p}
	w.ev = eval.New(p, analysis.NewLevels(p), w, funcs.New(funcs.Options{}))
	for _, pr := range p.Providers {
		if len(pr.Args) > 0 || pr.Parallelism > 0 {
			w.line(pr.String(), w.args(pr.Args, nil), option("parallelism", pr.Parallelism))
		}
	}
	for _, n := range p.Nodes {
		frames := w.frames(p.RepeatOf(n))
		if len(frames) == 0 {
			w.line(p.Address(n, nil).String(), "has no instances", w.lifecycle(n, nil))
		}
		for _, at := range frames {
			w.node(n, at)
		}
	}
	for i, s := range p.Scopes {
		if len(s.DependsOn) > 0 {
			w.line(string(p.Module(ir.ScopeID(i+1), nil)), w.after(s.DependsOn))
		}
	}
	for _, m := range p.Moves {
		w.line("moved", string(p.Module(m.Scope, nil)), m.From.String(), m.To.String())
	}
	for _, r := range p.Removals {
		w.line("removed", string(p.Module(r.Scope, nil)), r.Address.String())
	}
	for _, o := range p.Outputs {
		w.line("output", o.Name, show(w.value(o.Value, nil)), option("sensitive", o.Sensitive))
	}
	return w.out.String()
}

func (w *world) line(words ...string) {
	fmt.Fprintln(&w.out, strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == "" }), " "))
}

func option[T comparable](name string, v T) string {
	if v == *new(T) {
		return ""
	}
	return fmt.Sprint(name, "=", v)
}

func (w *world) node(n *ir.Node, at *ir.Frame) {
	address := w.p.Address(n, at).String()
	switch {
	case !w.enabled(n, at):
		w.line(address, "is disabled", w.lifecycle(n, nil))
	case n.Kind == ir.Check:
		w.line("check", string(w.p.Module(n.Scope, at)), show(w.value(n.Pre[0].Test, at)), show(w.value(n.Pre[0].Message, at)))
	default:
		w.line(address, w.args(n.Args, at), w.lifecycle(n, at), w.after(n.DependsOn))
	}
	for _, p := range n.Provisioners {
		w.line("  provisioner", w.args(p.Args, at), option("on_destroy", p.OnDestroy), option("continue", p.Continue))
	}
}

func (w *world) lifecycle(n *ir.Node, at *ir.Frame) string {
	l := n.Lifecycle
	words := []string{
		option("create_before_destroy", l.CreateBeforeDestroy), option("ignore_all", l.IgnoreAll),
		option("always", l.Always), option("lock", l.Lock), option("timeout", l.Timeout),
	}
	for name, flag := range map[string]*bool{"prevent_destroy": l.PreventDestroy, "retain": l.Retain} {
		if flag != nil {
			words = append(words, fmt.Sprint(name, "=", *flag))
		}
	}
	for name, x := range map[string]ir.ExprID{"import_id": l.ImportID, "trigger": l.Trigger} {
		if x != 0 {
			words = append(words, name+"="+show(w.value(x, at)))
		}
	}
	for _, path := range l.IgnoreChanges {
		words = append(words, "ignore="+path.String())
	}
	for _, t := range l.ReplaceTriggeredBy {
		if t.Nodes {
			words = append(words, "replace_with="+w.reads(t.Expr))
		} else {
			words = append(words, "replace_on="+show(w.value(t.Expr, at)))
		}
	}
	slices.Sort(words)
	return strings.TrimSpace(strings.Join(words, " "))
}

func (w *world) after(deps []ir.Dependency) string {
	var names []string
	for _, d := range deps {
		if d.Scope != 0 {
			names = append(names, string(w.p.Module(d.Scope, nil)))
		} else {
			names = append(names, w.reads(d.Expr))
		}
	}
	return option("after", strings.Join(names, ","))
}

// reads lists the nodes that x reads.
func (w *world) reads(x ir.ExprID) string {
	found := map[string]bool{}
	var walk func(ir.ExprID)
	walk = func(x ir.ExprID) {
		e := w.p.Expr(x)
		if e.Op == ir.OpRef {
			found[w.p.Address(w.p.Node(ir.NodeID(e.Ref)), nil).String()] = true
		}
		for _, arg := range e.Args {
			walk(arg)
		}
	}
	walk(x)
	return strings.Join(slices.Sorted(maps.Keys(found)), "+")
}

func (w *world) frames(r ir.RepeatID) []*ir.Frame {
	if r == 0 {
		return []*ir.Frame{nil}
	}
	var all []*ir.Frame
	for _, parent := range w.frames(w.p.Repeat(r).Parent) {
		frames, known, err := w.ev.Expand(r, parent)
		if err != nil || !known {
			w.t.Fatalf("Expand: known = %v, error = %v", known, err)
		}
		all = append(all, frames...)
	}
	return all
}

func (w *world) value(x ir.ExprID, at *ir.Frame) cty.Value {
	v, err := w.ev.Value(x, at)
	if err != nil {
		return cty.StringVal("error: " + err.Error())
	}
	return v
}

func (w *world) values(args []ir.Arg, at *ir.Frame) map[string]cty.Value {
	values := map[string]cty.Value{}
	for _, a := range args {
		values[a.Name] = w.value(a.Value, at)
	}
	return values
}

func (w *world) args(args []ir.Arg, at *ir.Frame) string {
	return show(cty.ObjectVal(w.values(args, at)))
}

func (w *world) enabled(n *ir.Node, at *ir.Frame) bool {
	off := func(x ir.ExprID) bool { return x != 0 && w.value(x, at).RawEquals(cty.False) }
	for s := n.Scope; s != 0; s = w.p.Scope(s).Parent {
		if off(w.p.Scope(s).Enabled) {
			return false
		}
	}
	return !off(n.Lifecycle.Enabled)
}

// Node gives the arguments of a node, and makes up what a provider would compute.
func (w *world) Node(id ir.NodeID, at *ir.Frame) (cty.Value, error) {
	n := w.p.Node(id)
	schema := cloudTypes[n.Kind][n.Type]
	if !w.enabled(n, at) || schema == nil {
		return cty.NullVal(cty.DynamicPseudoType), nil
	}
	v, problems := schema.Decode(w.values(n.Args, at), false)
	if len(problems) > 0 {
		return cty.NilVal, problems[0]
	}
	fields := v.AsValueMap()
	fields["id"] = cty.StringVal("#" + strings.ReplaceAll(n.Name+w.p.Address(n, at).Key.String(), `"`, ""))
	if n.Type == "cloud_net" {
		fields["zones"], fields["ready"] = cty.ListVal([]cty.Value{cty.StringVal("a"), cty.StringVal("b")}), cty.True
	}
	return cty.ObjectVal(fields), nil
}

func (w *world) Input(name string) (cty.Value, error) {
	in := w.p.Inputs[slices.IndexFunc(w.p.Inputs, func(in *ir.Input) bool { return in.Name == name })]
	return in.Marked(in.Value.Value), nil
}

func (*world) Call(_ ir.ProviderID, _ string, args []cty.Value) (cty.Value, error) {
	return cty.StringVal(strings.ToUpper(args[0].AsString())), nil
}

// show writes a value much as JSON, with each marked part in sensitive(...) or ephemeral(...).
func show(v cty.Value) string {
	for _, mark := range []typecheck.Mark{typecheck.Ephemeral, typecheck.Sensitive} {
		if v.HasMark(mark) {
			plain, _ := v.Unmark()
			return string(mark) + "(" + show(plain) + ")"
		}
	}
	switch ty := v.Type(); {
	case !v.IsKnown():
		return "?"
	case v.IsNull():
		return "null"
	case ty == cty.String:
		text, _ := json.Marshal(v.AsString())
		return string(text)
	case ty == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	case ty == cty.Bool:
		return fmt.Sprint(v.True())
	}
	var parts []string
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	for key, item := range v.Elements() {
		if parts = append(parts, show(item)); keyed {
			parts[len(parts)-1] = key.AsString() + "=" + show(item)
		}
	}
	if keyed {
		return "{" + strings.Join(parts, " ") + "}"
	}
	return "[" + strings.Join(parts, " ") + "]"
}
