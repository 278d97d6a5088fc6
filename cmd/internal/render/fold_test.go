package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/runtime"
)

const foldMark = "in the same way"

func TestOnlyTheSameChangeIsFolded(t *testing.T) {
	huge := strings.Repeat("x", 10_000)
	type change struct{ before, after string }
	for name, c := range map[string]struct {
		a, b   change
		edit   func(b *runtime.Step)
		folded bool
	}{
		"other objects": {a: change{`{id = "a", n = 1}`, `{id = "a", n = 2}`}, b: change{`{id = "b", n = 1, x = 1}`, `{id = "b", n = 2, x = 1}`}, folded: true},
		"secrets that stay": {
			a: change{`{n = 1, s = secret("a")}`, `{n = 2, s = secret("a")}`}, b: change{`{n = 1, s = secret("b")}`, `{n = 2, s = secret("b")}`}, folded: true,
		},
		"secrets to come":    {a: change{`null`, `{s = secret(unknown)}`}, folded: true},
		"a spelt mask":       {a: change{`null`, `{s = secret(unknown)}`}, b: change{`null`, `{s = "(sensitive value)"}`}},
		"a spelt unknown":    {a: change{`null`, `{s = unknown}`}, b: change{`null`, `{s = "(known after apply)"}`}},
		"old value":          {a: change{`{n = 1}`, `{n = 3}`}, b: change{`{n = 2}`, `{n = 3}`}},
		"new value":          {a: change{`{n = 1}`, `{n = 2}`}, b: change{`{n = 1}`, `{n = "2"}`}},
		"element":            {a: change{`{l = [{name = "a", n = 1}]}`, `{l = [{name = "a", n = 2}]}`}, b: change{`{l = [{name = "b", n = 1}]}`, `{l = [{name = "b", n = 2}]}`}},
		"value in brief":     {a: change{`{m = {k = 1}}`, `{m = unknown}`}, b: change{`{m = {k = 2}}`, `{m = unknown}`}},
		"reformatted JSON":   {a: change{`{j = "[1]"}`, `{j = "[ 1]"}`}, b: change{`{j = "[2]"}`, `{j = "[ 2]"}`}},
		"abridged value":     {a: change{`null`, `{s = "` + huge + `a` + huge + `"}`}, b: change{`null`, `{s = "` + huge + `b` + huge + `"}`}},
		"reason":             {a: change{`{n = 1}`, `{n = 2}`}, edit: func(b *runtime.Step) { b.Reason = "it is tainted" }},
		"retained":           {a: change{`{n = 1}`, `{n = 2}`}, edit: func(b *runtime.Step) { b.Flags = map[string]bool{"retain": true} }},
		"decision":           {a: change{`{n = 1}`, `{n = 2}`}, edit: func(b *runtime.Step) { b.Decision = runtime.Replace }},
		"type":               {a: change{`{n = 1}`, `{n = 2}`}, edit: func(b *runtime.Step) { b.Address = addr("u.b") }},
		"import":             {a: change{`{n = 1}`, `{n = 2}`}, edit: func(b *runtime.Step) { b.Import = "id" }},
		"equal secrets":      {a: change{`{s = secret("a")}`, `{s = secret("b")}`}},
		"equal new secrets":  {a: change{`null`, `{l = [secret("a")]}`}},
		"secrets in brief":   {a: change{`{m = {k = secret("a")}}`, `{m = unknown}`}},
		"copies of a secret": {a: change{`{s = secret("hunter2"), c = "x"}`, `{s = secret("hunter2"), c = "hunter2"}`}},
	} {
		t.Run(name, func(t *testing.T) {
			if c.b == (change{}) {
				c.b = c.a
			}
			b := step("t.b", runtime.Update, c.b.before, c.b.after)
			if c.edit != nil {
				c.edit(b)
			}
			p := planOf(step("t.a", runtime.Update, c.a.before, c.a.after), b)
			got := planText(t, p, render.Style{})
			if strings.Contains(got, foldMark) != c.folded || !strings.Contains(got, "t.a\n") || !strings.Contains(got, ".b\n") {
				t.Errorf("folded should be %t:\n%s", c.folded, got)
			}
			if full := planText(t, p, render.Style{Detail: render.Full}); strings.Contains(full, foldMark) {
				t.Errorf("folded in full:\n%s", full)
			}
		})
	}
}

func TestWordsAreNotFoldedWithWhatTheyStandFor(t *testing.T) {
	const gap = "(known after apply)"
	// An update changes s and u from old. A "?" in a new text is an unknown part.
	update := func(address, old string, now [2]string) *runtime.Step {
		s := step(address, runtime.Update, fmt.Sprintf(`{s = %q, u = %[1]q}`, old), `null`)
		after := map[string]cty.Value{}
		for i, name := range []string{"s", "u"} {
			after[name] = cty.StringVal(now[i])
			if parts := strings.Split(now[i], "?"); len(parts) > 1 {
				after[name] = cty.UnknownVal(cty.String)
				s.Sketches = append(s.Sketches, runtime.Sketch{Path: paths(name)[0], Parts: parts, JSON: now[i][0] == '{'})
			}
		}
		s.After = cty.ObjectVal(after)
		return s
	}
	for name, c := range map[string]struct {
		old    string
		a, b   [2]string
		folded bool
	}{
		"two gaps":        {"x", [2]string{"a?"}, [2]string{"a?"}, true},
		"two spellings":   {"x", [2]string{"a" + gap}, [2]string{"a" + gap}, true},
		"one line":        {"x", [2]string{"a?"}, [2]string{"a" + gap}, false},
		"swapped":         {"x", [2]string{"a?", "a" + gap}, [2]string{"a" + gap, "a?"}, false},
		"beside a gap":    {"x", [2]string{"a?b?"}, [2]string{"a?b" + gap}, false},
		"lines":           {"a\nb\n", [2]string{"a\n?\n"}, [2]string{"a\n" + gap + "\n"}, false},
		"in the old text": {"a\n" + gap + "\n", [2]string{"b\n?\n"}, [2]string{"b\n" + gap + "\n"}, false},
		"JSON":            {`{"k":"x"}`, [2]string{`{"k":"a?"}`}, [2]string{`{"k":"a` + gap + `"}`}, false},
	} {
		got := planText(t, planOf(update("t.a", c.old, c.a), update("t.b", c.old, c.b)), render.Style{})
		if strings.Contains(got, foldMark) != c.folded {
			t.Errorf("%s: folded should be %t:\n%s", name, c.folded, got)
		}
	}
}

func TestAFoldNamesEveryStep(t *testing.T) {
	p := planOf()
	add := func(address string) {
		object := `{id = %q, tags = map({team = %q, Name = %[1]q})}`
		p.Steps = append(p.Steps, step(address, runtime.Update, fmt.Sprintf(object, address, "web"), fmt.Sprintf(object, address, "data")))
	}
	for i := range 30 {
		add(fmt.Sprintf(`aws_iam_user.team["user-%d"]`, i))
	}
	for _, address := range []string{
		`module.m["a"].aws_iam_user.u[0]`, `module.m["a, b"].aws_iam_user.u[0]`, `aws_iam_user.admin`, `aws_iam_user.deploy`, `aws_vpc.a`, `aws_vpc.b`, `aws_eip.alone`,
	} {
		add(address)
	}
	golden(t, "folded.txt", planText(t, p, render.Style{}))
}

func TestBriefPlan(t *testing.T) {
	golden(t, "brief.txt", planText(t, fullPlan(), render.Style{Detail: render.Brief}))
}

func TestHugeValuesAreAbridged(t *testing.T) {
	half := strings.Repeat("é", 5_000)
	lines := func(word string) cty.Value {
		var b strings.Builder
		for i := range 700 {
			fmt.Fprintf(&b, "%s %d %s\n", word, i, strings.Repeat(".", 90))
		}
		return cty.StringVal(b.String())
	}
	object := func(word string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{
			"line": cty.StringVal(half + word + half),
			"spec": cty.ObjectVal(map[string]cty.Value{"body": lines(word), "small": cty.StringVal(word)}),
		})
	}
	s := step("a.b", runtime.Replace, `null`, `null`)
	s.Before = object("old")
	s.After = object("new")
	s.Forces = paths("spec.body")
	p := planOf(s)
	p.Outputs = []runtime.OutputChange{{Name: "o", Decision: runtime.Update, Before: stored(`"` + half + `"`), After: stored(`unknown`)}}
	golden(t, "abridged.txt", planText(t, p, render.Style{}))
	full := planText(t, p, render.Style{Detail: render.Full})
	if strings.Contains(full, "left out") || !strings.Contains(full, half+"new"+half) || !strings.Contains(full, "new 699") {
		t.Error("the full plan leaves something out")
	}
}

func TestDriftIsListedUnlessAChangeHasTheSameSteps(t *testing.T) {
	p := planOf()
	for i := range 10 {
		p.Steps = append(p.Steps, step(fmt.Sprintf("a.b[%d]", i), runtime.Update, `{n = 2}`, `{n = 1}`, func(s *runtime.Step) {
			s.Drifted = true
			s.Stored = s.After
		}))
	}
	got := planText(t, p, render.Style{})
	if strings.Count(got, "0, 1, 2") != 1 || !strings.Contains(got, "# a.b[0] and the others that are listed with it under update, below\n") {
		t.Errorf("the same steps:\n%s", got)
	}
	p.Steps[9].Drifted = false
	if got := planText(t, p, render.Style{}); strings.Count(got, "0, 1, 2") != 2 {
		t.Errorf("other steps:\n%s", got)
	}
}
