//go:build acceptance

package render_test

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/render"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/testbed/browser"
)

const markup = `</script><img src="/fetched" onerror="document.title='ran'"><b>&amp;`

func markupPlan() *runtime.PlanFile {
	a := stateref.Address{Kind: stateref.Resource, Type: "a", Name: "b", Key: stateref.StringKey(markup)}
	p := planOf(&runtime.Step{
		Address: a, Decision: runtime.Create, Reason: markup,
		After: cty.ObjectVal(map[string]cty.Value{markup: cty.StringVal(markup + "\nmore\n")}),
	})
	p.Stack, p.Warnings = markup, diag.List{{Summary: markup}}
	return p
}

// TestPagesInChromium has testdata/browser.html use each page in a frame, as a
// reader would, and report what it saw.
func TestPagesInChromium(t *testing.T) {
	pages := map[string]func(io.Writer) error{
		"/full":   func(w io.Writer) error { return render.PlanHTML(w, fullPlan(), render.Style{}) },
		"/wide":   func(w io.Writer) error { return render.PlanHTML(w, widePlan(1000), render.Style{}) },
		"/empty":  func(w io.Writer) error { return render.PlanHTML(w, planOf(), render.Style{}) },
		"/markup": func(w io.Writer) error { return render.PlanHTML(w, markupPlan(), render.Style{}) },
		"/state":  func(w io.Writer) error { return render.StateHTML(w, fullState(), render.Style{}) },
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.ServeFile(w, r, "testdata/browser.html")
		} else if page := pages[r.URL.Path]; page == nil {
			t.Errorf("a page asked for %s", r.URL)
		} else if err := page(w); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()

	dom := chromium(t, "--dump-dom", server.URL)
	report := regexp.MustCompile(`(?s)<pre id="report">(.*?)</pre>`).FindStringSubmatch(dom)
	var saw map[string]any
	if report == nil || json.Unmarshal([]byte(html.UnescapeString(report[1])), &saw) != nil {
		t.Fatalf("no report in:\n%s", dom)
	}
	for name, want := range map[string]string{
		"full":           `{"cards": 15, "open": 15, "boxes": 13, "edges": 8}`,
		"styled":         `"sticky"`,
		"chip":           `{"cards": 2, "open": 2, "boxes": 2, "edges": 0}`,
		"value filter":   `["aws_db_instance.main"]`,
		"wide":           `{"cards": 1000, "open": 0, "boxes": 20, "edges": 27}`,
		"address filter": `{"cards": 1, "open": 1, "boxes": 5, "edges": 4}`,
		"group clicked":  `15`,
		"cleared":        `1000`,
		"empty":          `["No changes.", "Showing 0 of 0"]`,
		"state":          `{"cards": 4, "open": 4, "boxes": 4, "edges": 2}`,
		"markup":         fmt.Sprintf(`{"title": %q, "elements": 0, "scripts": 2, "line": %q, "boxes": 1}`, "Plan for "+markup, "+ "+markup),
	} {
		wantJSON(t, name, saw[name], want)
	}
}

func chromium(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := browser.Command(t, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, &stderr)
	}
	return string(out)
}
