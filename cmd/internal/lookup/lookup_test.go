package lookup_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/typecheck"
)

func TestFind(t *testing.T) {
	login := cty.List(cty.Object(map[string]cty.Type{"user": cty.String}))
	block := &typecheck.Block{
		Attributes: map[string]*typecheck.Attribute{"logins": {Type: login, Computed: true, Sensitive: true}},
		Blocks: map[string]*typecheck.Nested{"disk": {Nesting: typecheck.NestSet, MinItems: 1, MaxItems: 4, Block: &typecheck.Block{
			Attributes: map[string]*typecheck.Attribute{"size": {Type: cty.Number, Optional: true, Computed: true}},
		}}},
	}
	for path, want := range map[string]string{
		"disk":           "set(block), required, at most 4 items",
		"disk.size":      "number, computed if unset",
		"logins":         "list(object), read-only, sensitive",
		"logins.user":    "string, read-only, sensitive",
		"disk.sise":      "no sise in [disk], which has 1",
		"disk.size.more": "no more in [disk size], which has 0",
	} {
		m, err := lookup.Find(block, strings.Split(path, ".")...)
		got := m.Summary()
		if missing, ok := errors.AsType[*lookup.NoMemberError](err); ok {
			got = fmt.Sprintf("no %s in %v, which has %d", missing.Name, missing.Within, len(missing.Members))
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestComposites(t *testing.T) {
	const documented = `
def _site(title, pages, tags={"é": NAMES[0]}, first=NAMES[0], **more):
    """Makes a site.

    Args:
        title: What it is
            called.
        pages (int): Overridden.

    Returns:
        Its URL.
    """
    def inner():
        return dict(hidden=1)
    return dict(url=title)

COUNT = dict(default=1, min=1, description="How many.")
site = composite(_site, "data", {"title": "string", "pages": COUNT})
`
	const wantDocumented = `data site(name, title, pages=1, tags={"é": NAMES[0]}, first=NAMES[0], **kwargs) [url] "Makes a site.\n\nReturns:\n    Its URL."` +
		`; string, required: What it is called.; number, default 1, min=1: How many.; any, default {"é": NAMES[0]}: ; any, default NAMES[0]: `
	for script, want := range map[string]string{
		documented: wantDocumented,
		strings.ReplaceAll(documented, "\n", "\r\n"):                                       wantDocumented,
		`c = composite(lambda k="hunter2": {"a": k}, inputs=dict(k=dict(sensitive=True)))`: `resource c(name, k=(sensitive value)) [a] ""; string, sensitive, default (sensitive value): `,
		`c = composite(lambda k: None, inputs={"k": dict(enum=[1, 2])})`:                   `resource c(name, k) [] ""; number, required, enum=[1, 2]: `,
		`load("x.star", "f"); c = composite(f, inputs={"k": "bool"})`:                      `resource c(name, k) [] "" partial; bool, required: `,
		`I = {}; I.update(k="bool"); c = composite(lambda k: None, inputs=I)`:              `resource c(name, k) [] "" partial; any, required: `,
		`c = composite(); c = 1`: ``,
	} {
		list, err := lookup.Composites("lib.star", script)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		for _, c := range list {
			got += fmt.Sprintf("%s %s %v %q", c.Kind, c.Signature(), c.Fields, c.Doc)
			if c.Partial {
				got += " partial"
			}
			for _, p := range c.Params {
				got += "; " + p.Summary() + ": " + p.Description
			}
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}
