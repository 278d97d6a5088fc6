package render_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

var planWriters = map[string]func(io.Writer, *runtime.PlanFile, render.Style) error{
	"text": render.Plan, "json": render.PlanJSON, "html": render.PlanHTML, "markdown": planMarkdown,
}

var stateWriters = map[string]func(io.Writer, *state.Snapshot, render.Style) error{
	"text": render.State, "json": render.StateJSON, "html": render.StateHTML,
}

func TestSecretsShowOnlyOnRequest(t *testing.T) {
	for _, reveal := range []bool{false, true} {
		style := render.Style{ShowSensitive: reveal}
		for name := range planWriters {
			plan := written(t, func(w io.Writer) error { return planWriters[name](w, fullPlan(), style) })
			secrets := []string{"old", "new"}
			snapshot := ""
			if write := stateWriters[name]; write != nil {
				snapshot = written(t, func(w io.Writer) error { return write(w, fullState(), style) })
				secrets = append(secrets, "1", "2", "3", "4", "5")
			}
			for _, secret := range secrets {
				if strings.Contains(plan+snapshot, "hunter-"+secret) != reveal {
					t.Errorf("%s with ShowSensitive=%t: wrong about hunter-%s", name, reveal, secret)
				}
			}
		}
	}
}

// A generator makes two related versions of a value. A leaf that is secret in
// either, or has a counterpart that is, contains "hunter".
type generator struct{ *rand.Rand }

func (g generator) versions(depth int, secret bool) (before, after cty.Value) {
	markHere := !secret && g.IntN(6) == 0
	secret = secret || markHere
	if kind := g.IntN(3); depth == 0 || kind == 0 {
		before, after = g.leaf(secret), g.leaf(secret)
	} else {
		before, after = g.containers(depth, secret, kind == 1)
	}
	if side := g.IntN(3); markHere {
		if side != 0 {
			before = before.Mark(typecheck.Sensitive)
		}
		if side != 1 {
			after = after.Mark(typecheck.Sensitive)
		}
	}
	return before, after
}

func (g generator) containers(depth int, secret, keyed bool) (before, after cty.Value) {
	var olds, nows []cty.Value
	oldFields, nowFields := map[string]cty.Value{}, map[string]cty.Value{}
	for i := range g.IntN(4) {
		old, now := g.versions(depth-1, secret)
		key := fmt.Sprint([]string{"id", "a", "b"}[i], map[bool]string{true: "hunter"}[secret])
		olds, nows, oldFields[key], nowFields[key] = append(olds, old), append(nows, now), old, now
	}
	if keyed {
		return cty.ObjectVal(oldFields), cty.ObjectVal(nowFields)
	}
	return cty.TupleVal(olds), cty.TupleVal(nows)
}

func (g generator) leaf(secret bool) cty.Value {
	word := fmt.Sprint(map[bool]string{true: "hunter", false: "plain"}[secret], g.IntN(3))
	return cty.StringVal([]string{word, "a: " + word + "\nb: 1\n", `{"k":"` + word + `"}`, word + "\nmore\n"}[g.IntN(4)])
}

func TestRandomChangesShowAndKeepTheirSecrets(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	p := planOf()
	for i := range 500 {
		old, now := g.versions(4, false)
		s := step(fmt.Sprintf("a.b[%d]", i), runtime.Update, `null`, `null`)
		s.Before, s.After = cty.ObjectVal(map[string]cty.Value{"v": old}), cty.ObjectVal(map[string]cty.Value{"v": now})
		shown := planText(t, planOf(s), render.Style{})
		plainOld, _ := old.UnmarkDeep()
		plainNow, _ := now.UnmarkDeep()
		if !plainOld.RawEquals(plainNow) && !strings.Contains(shown, " v = ") {
			t.Errorf("the change from %#v to %#v is not in:\n%s", old, now, shown)
		}
		p.Steps = append(p.Steps, s)
	}
	for name, write := range planWriters {
		got := written(t, func(w io.Writer) error { return write(w, p, render.Style{}) })
		if i := strings.Index(got, "hunter"); i >= 0 {
			t.Errorf("%s shows a secret: %s", name, got[max(0, i-400):i+10])
		}
	}
}

func TestControlCharactersAreEscaped(t *testing.T) {
	const odd = "a\x1b[2J\r\x07\x7f\u009b\u202e\n- destroy forged.line\n"
	v := cty.ObjectVal(map[string]cty.Value{odd: cty.StringVal(odd), "line": cty.StringVal(odd[:8])})
	a := stateref.Address{Kind: stateref.Resource, Type: odd, Name: "b", Key: stateref.StringKey(odd)}
	p := planOf(&runtime.Step{Address: a, Decision: runtime.Create, After: v, Reason: odd, Import: odd})
	p.Outputs = []runtime.OutputChange{{Name: odd, Decision: runtime.Create, After: typecheck.Value{Value: v}}}
	outputs := map[string]state.Output{odd: {Value: typecheck.Value{Value: v}}}
	problems := diag.List{{Summary: odd, Detail: odd, Hint: odd, Address: odd, Pos: diag.Pos{File: odd, Line: 1, Col: 3}}}
	events := func() <-chan runtime.Event {
		c := make(chan runtime.Event, 3)
		for _, kind := range []runtime.EventKind{runtime.EventStart, runtime.EventOutput, runtime.EventDraining} {
			c <- runtime.Event{Kind: kind, Phase: runtime.PhaseApply, Decision: runtime.Rerun, Address: a, Text: odd}
		}
		close(c)
		return c
	}
	for name, write := range map[string]func(io.Writer) error{
		"plan":      func(w io.Writer) error { return render.Plan(w, p, render.Style{}) },
		"plan json": func(w io.Writer) error { return render.PlanJSON(w, p, render.Style{}) },
		"dot":       func(w io.Writer) error { return render.PlanGraph(w, p, render.GraphDOT) },
		"mermaid":   func(w io.Writer) error { return render.PlanGraph(w, p, render.GraphMermaid) },
		"outputs":   func(w io.Writer) error { return render.Outputs(w, outputs, render.Style{}) },
		"diagnostics": func(w io.Writer) error {
			return render.Diagnostics(w, problems, map[string]string{odd: odd}, render.Style{})
		},
		"events":   func(w io.Writer) error { return render.ProgressJSON(w, events()) },
		"progress": func(w io.Writer) error { render.Progress(w, events(), render.Style{}); return nil },
	} {
		got := written(t, write)
		raw := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || r == '\u202e') }
		if strings.ContainsFunc(got, raw) || strings.Contains(got, "\n- destroy") || !strings.Contains(got, "forged.line") {
			t.Errorf("%s: %q", name, got)
		}
	}
}
