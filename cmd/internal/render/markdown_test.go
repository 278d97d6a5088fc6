package render_test

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

func planMarkdown(w io.Writer, p *runtime.PlanFile, style render.Style) error {
	return render.PlanMarkdown(w, "shop", p, render.MarkdownBytes, style)
}

func withFinding(p *runtime.PlanFile, message string) *runtime.PlanFile {
	p.Policy = &policy.Report{
		Policies: []*policy.Policy{{Name: "policy.star"}}, Rules: 1,
		Findings: []policy.Finding{{Status: policy.Warned, Rule: "tagged", Address: p.Steps[0].Address, Text: message}},
	}
	return p
}

func TestMarkdownShowsEveryKindOfStep(t *testing.T) {
	p := withFinding(fullPlan(), "needs a tag")
	golden(t, "plan.md", written(t, func(w io.Writer) error { return planMarkdown(w, p, render.Style{}) }))
}

// GitHub links no mention or issue inside code, so it is enough that no text of a user's is outside it.
func TestUsersTextStaysCodeInMarkdown(t *testing.T) {
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	code := regexp.MustCompile(`(?s)<code[ >].*?</code>`)
	outsideCode := func(odd string, limit int, detail render.Detail) string {
		v := cty.ObjectVal(map[string]cty.Value{odd: cty.StringVal(odd), "text": cty.StringVal(odd + "\n" + odd + "\n")})
		a := stateref.Address{Kind: stateref.Resource, Type: "a", Name: "b", Key: stateref.StringKey(odd)}
		p := withFinding(planOf(
			&runtime.Step{Address: a, Decision: runtime.Destroy, Before: v, Reason: odd},
			&runtime.Step{Address: a, Decision: runtime.NoOp, Before: v, After: v, Import: odd},
		), odd)
		p.Stack = odd
		p.Outputs = []runtime.OutputChange{{Name: odd, Decision: runtime.Create, After: typecheck.Value{Value: v}}}
		p.Warnings = diag.List{{Warning: true, Summary: odd, Detail: odd, Hint: odd}}
		style := render.Style{Detail: detail}
		one := written(t, func(w io.Writer) error { return render.PlanMarkdown(w, odd, p, limit, style) })
		all := written(t, func(w io.Writer) error {
			return render.PartsMarkdown(w, []render.Part{{Project: odd, Plan: p}}, limit, style)
		})
		page := written(t, func(w io.Writer) error { return gfm.Convert([]byte(one+"\n"+all), w) })
		return code.ReplaceAllString(page, "")
	}
	for _, odd := range []string{
		"@team #1 https://example.com", "`@team", "@team`", "`` @team ` x", "\n```\n@team\n", "\r```\r@team", "```", "~~~\n@team",
		"</code></pre></details><img src=x> @team", "<!-- @team", "a | b\n-|-\n@team", "[a](b) *c* @team\\", "\u2028```\u2028@team", " ",
	} {
		for _, detail := range []render.Detail{render.Folded, render.Brief} {
			if got, want := outsideCode(odd, render.MarkdownBytes, detail), outsideCode("plain", render.MarkdownBytes, detail); got != want {
				t.Errorf("%q changes the page to:\n%s", odd, got)
			}
		}
		if got := outsideCode(odd, 1100, render.Folded); strings.Contains(got, "@team") {
			t.Errorf("%q gets out of a shortened page:\n%s", odd, got)
		}
	}
}

func TestMarkdownKeepsItsLimitAndCountsEveryDestroy(t *testing.T) {
	const destroys = 40
	p := widePlan(50)
	for i := range destroys {
		p.Steps = append(p.Steps, step(fmt.Sprintf(`old.x["é%d"]`, i), runtime.Destroy, fmt.Sprintf(`{id = "%d"}`, i), `null`))
	}
	withFinding(p, "needs a tag")
	whole := written(t, func(w io.Writer) error { return planMarkdown(w, p, render.Style{}) })
	heading := regexp.MustCompile(`#### To destroy \(40\)(?:: (\d+) left out)?`)
	hint := regexp.MustCompile(`-max-bytes (\d+)`)
	for limit := 1; limit < len(whole)+20; limit += 17 {
		var b strings.Builder
		if err := render.PlanMarkdown(&b, "shop", p, limit, render.Style{}); err != nil {
			enough := must(strconv.Atoi(hint.FindStringSubmatch(diag.From(err)[0].Hint)[1]))
			if again := render.PlanMarkdown(io.Discard, "shop", p, enough, render.Style{}); b.Len() > 0 || again != nil {
				t.Fatalf("at %d: wrote %q, and with the hint's limit: %v", limit, b.String(), again)
			}
			continue
		}
		got := b.String()
		omitted, _ := strconv.Atoi(heading.FindStringSubmatch(got)[1]) // none if the heading has no count
		switch {
		case len(got) > limit:
			t.Fatalf("%d bytes, over %d", len(got), limit)
		case omitted+strings.Count(got, "\n- destroy ") != destroys:
			t.Fatalf("a destroy is neither named nor counted:\n%s", got)
		case (got == whole) == strings.Contains(got, "Parts are left out"):
			t.Fatalf("wrong about whether it is whole:\n%s", got)
		case limit > 1000 && !strings.Contains(got, "needs a tag"):
			t.Fatalf("the destroys crowd out the finding:\n%s", got)
		}
	}
}

func TestTotalsOfSeveralProjectsCountDriftThatIsToBeRecorded(t *testing.T) {
	p := planOf(step("a.b", runtime.NoOp, `{n = 2}`, `{n = 2}`, func(s *runtime.Step) { s.Drifted, s.Stored = true, val(`{n = 1}`) }))
	p.Options.RefreshOnly = true
	if got := render.PartsSummary([]render.Part{{Plan: p}, {Plan: p}}); got != "Plan: to record 2 drifted." {
		t.Error(got)
	}
}
