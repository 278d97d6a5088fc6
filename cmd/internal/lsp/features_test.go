package lsp_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

const (
	withServer = withCloud + "web = cloud.resource.server(\"web\", image=\"a\", cores=1)\n"
	loadSite   = "load(\"./lib/site.star\", \"site\")\n" + withCloud
	siteFile   = `def _site(p, title, token, pages = 1):
    """A web site.

    Args:
        title: What it is called.
    """
    host = p.resource.server("host", image=title, cores=pages)
    return dict(host=host, url=host.address)

site = composite(_site, inputs={"title": "string", "token": dict(sensitive=True, default="hunter2")})
`
)

func startWithSite(t *testing.T) *editor {
	return start(t, map[string]string{"main.star": "", "lib/site.star": siteFile})
}

type completion struct {
	Label, InsertText, SortText string
}

func TestCompletion(t *testing.T) {
	e := startWithSite(t)
	// The list begins with the texts in want. A final $ says that it has no others.
	for _, c := range []struct{ name, text, want string }{
		{"kinds", withCloud + "cloud.‸", "resource data action ephemeral fn set_prefix region $"},
		{"types", withCloud + "x = cloud.resource.‸\ny = 1", "server $"},
		{"types of std", "std.resource.fi‸", "file"},
		{"arguments", withCloud + `cloud.resource.server("a", cores=1, ‸)`, "image= disk= password= for_each= depends_on= lifecycle= $"},
		{"an open call", withCloud + "cloud.resource.server(\n    \"a\",\n    cores=1,\n    im‸\nx = (1)\n", "image= disk="},
		{"after an open call", withCloud + "f(1,\nweb = cloud.resource.server(\"a\")\nweb.‸", "cores image"},
		{"a keyword that has its =", withCloud + `cloud.resource.server("a", im‸age="x", cores=1)`, "image disk"},
		{"a block", withCloud + `cloud.resource.server("a", disk=dict(size=1, ‸`, "backup= from_= $"},
		{"blocks in a list", withCloud + `cloud.resource.server("a", disk=[dict(size=1), dict(backup=dict(‸))])`, "days="},
		{"a block in braces", withCloud + `cloud.resource.server("a", disk={"‸"})`, "size backup from $"},
		{"the positional dict", withCloud + `cloud.resource.server("a", {"‸"})`, "cores image"},
		{"a block that is called", withServer + "web.disk(size=1).backup(‸", "days="},
		{"a block that is assigned", withServer + "web.disk = [dict(‸)]", "size= backup="},
		{"lifecycle", withCloud + `cloud.resource.server("a", lifecycle=dict(‸))`, "create_before_destroy= prevent_destroy= retain= ignore_changes= import_id= replace_triggered_by= enabled= lock= timeout= setup= cloud"},
		{"lifecycle of data", `std.data.file(lifecycle=dict(warn=True, ‸))`, "read_early= enabled= lock= timeout= setup= $"},
		{"lifecycle of a composite", loadSite + `site("a", lifecycle=dict(lock="a", ‸))`, "create_before_destroy= prevent_destroy= retain= enabled= timeout= $"},
		{"lifecycle of a provider", `provider("builtin/cloud", lifecycle=dict(‸))`, "parallelism="},
		{"each of a dict that is written out", withServer + `std.resource.file("f", for_each={"a": web}, path=each.value.‸)`, "cores"},
		{"a key that is no name", "x = {\"a-b\": 1, \"1\": 2, \"c\": 3}\nx.‸", "c items"},
		{"a late string", withServer + "web.address.‸", "capitalize"},
		{"a list", "x = []\nx.‸", "append"},
		{"config", `provider("builtin/cloud", version=None, ‸)`, "alias= lifecycle= region= $"},
		{"attributes", withServer + `output("a", web.‸)`, "cores image disk password address cards add_postcondition"},
		{"a dot before the next argument", withServer + "f(\n  a=web.‸\n  b=1,\n)", "cores image"},
		{"inside an attribute", withServer + "web.cards[0].‸", "mac $"},
		{"an instance", withCloud + "all = cloud.resource.server(\"a\", for_each=2)\nall[0].‸", "cores"},
		{"a comprehension", withCloud + "all = cloud.resource.server(\"a\", for_each={})\n[s.‸ for s in all.values()]", "cores"},
		{"a loop over pairs", withCloud + "all = cloud.resource.server(\"a\", for_each={})\nfor k, s in all.items():\n    s.‸", "cores"},
		{"each", withServer + "std.resource.file(\"f\", for_each={k: web for k in \"ab\"}, path=each.value.‸)", "cores"},
		{"a function's result", withServer + "def f():\n    return web\nf().‸", "cores"},
		{"the nearest assignment", withServer + "x = web\nx = dict(a=1)\nx.‸\nx = web", "a"},
		{"a local name", withServer + "def f():\n    web = dict(a=1)\n    web.‸\n", "a"},
		{"beyond a function", withServer + "def f():\n    web = dict(a=1)\nweb.‸\n", "cores"},
		{"fn", "fn.‸", "abs abspath"},
		{"yaml", "yaml.‸", "decode decode_all encode $"},
		{"a provider's functions", withCloud + "cloud.fn.‸", "parse_id $"},
		{"inputs", "region = input(\"region\")\nprint(re‸", "region"},
		{"an input's options", `input("a", type="string", ‸`, "default= description="},
		{"an input's fields", "a = input(\"a\", type=\"list(object({host=string, port=number}))\")\na[0].‸", "host port $"},
		{"a composite's parameters", loadSite + `site("a", p=cloud, ‸`, "title= token= pages= for_each="},
		{"a composite in this file", siteFile + `site("a", p=1, ‸`, "title= token= pages="},
		{"a composite's fields", loadSite + "s = site(\"a\", p=cloud)\ns.‸", "host url $"},
		{"through a composite", loadSite + "s = site(\"a\", p=cloud)\ns.host.‸", "cores"},
		{"what a file exports", `load("./lib/site.star", "‸")`, "site $"},
		{"a comment", withServer + "# web.‸", "$"},
		{"a string", withServer + `x = "web.‸"`, "$"},
		{"a cycle", "a = a.b\na.‸", "$"},
		{"a composite that returns itself", "def _f():\n    return c(\"a\")\nc = composite(_f)\nc(\"b\").‸", "$"},
		{"a provider that is not installed", "aws = provider(\"aws\")\naws.resource.‸", "$"},
	} {
		var items []completion
		e.ask("completion", "main.star", c.text, &items)
		slices.SortFunc(items, func(a, b completion) int {
			return cmp.Compare(cmp.Or(a.SortText, a.Label), cmp.Or(b.SortText, b.Label))
		})
		var texts []string
		for _, item := range items {
			texts = append(texts, cmp.Or(item.InsertText, item.Label))
		}
		if got := strings.Join(append(texts, "$ "), " "); !strings.HasPrefix(got, c.want+" ") {
			t.Errorf("%s: got %.200q, want %q", c.name, got, c.want)
		}
	}
}

func TestCompletionOfPaths(t *testing.T) {
	e := start(t, map[string]string{"main.star": "", "lib/site.star": "", "lib/notes.txt": "", "a-b.star": "", ".git/x.star": ""})
	for text, want := range map[string][]string{
		`load("‸")`:                            {`load("a-b.star")`, `load("lib/")`},
		`load("./lib/s‸it.star", "a")`:         {`load("./lib/site.star", "a")`},
		`load("lib/‸, "a")`:                    {`load("lib/site.star, "a")`},
		`evaluate("lib/‸)`:                     {`evaluate("lib/site.star)`},
		`load("nowhere/‸")`:                    nil,
		`load("https://127.0.0.1:1/a.zip//‸")`: nil,
	} {
		var items []struct{ TextEdit protocol.TextEdit }
		e.ask("completion", "main.star", text, &items)
		var got []string
		for _, item := range items {
			got = append(got, applied(e.texts["main.star"], item.TextEdit))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestCompletionInALibraryKnowsWhatTheCallerPasses(t *testing.T) {
	e := start(t, map[string]string{"main.star": loadSite + `site("a", p=cloud)`})
	var items []completion
	e.ask("completion", "lib/site.star", strings.Replace(siteFile, "    return", "    p.resource.‸\n    return", 1), &items)
	if len(items) != 1 || items[0].Label != "server" {
		t.Errorf("got %v", items)
	}
}

func TestCompletionInTestsAndPolicies(t *testing.T) {
	e := start(t, nil)
	for _, c := range []struct{ file, text, first string }{
		{"a_test.star", "def test_a(t):\n    done = t.apply(\"main.star\")\n    done.‸", "changes"},
		{"policy.star", `rule("a", lambda c: c.‸`, "action"},
		{"policy.star", "def _f(c):\n    c.‸\nrule(\"a\", check=_f)", "action"},
		{"policy.star", `rule("a", lambda p: p.‸, scope="plan")`, "changes"},
		{"policy.star", `rule("a", lambda p: [c.‸ for c in p.changes], scope="plan")`, "action"},
	} {
		var items []completion
		e.ask("completion", c.file, c.text, &items)
		if len(items) == 0 || items[0].Label != c.first {
			t.Errorf("%s: got %v, want %s first", c.text, items, c.first)
		}
	}
}

func TestHover(t *testing.T) {
	e := startWithSite(t)
	for text, want := range map[string]string{
		withCloud + `cloud.resource.server("a", ima‸ge="x")`:    "image: string, required\n\nWhat it boots.",
		withCloud + `cloud.resource.server("a", {"co‸res": 1})`: "cores: number, required",
		withCloud + `cloud.resource.ser‸ver("a")`:               "server: resource cloud_server\n\nA machine.\n\ncores: number, required\nimage: string, required",
		withServer + "web.add‸ress":                             "address: string, read-only, computed",
		withServer + "web.pass‸word = \"hunter2\"":              "password: string, sensitive",
		withServer + "web.disk(fr‸om_=1)":                       "from_: string",
		withServer + "‸web":                                     "web: resource cloud_server\n\nA machine.",
		loadSite + `site("a", ti‸tle="x")`:                      "title: string, required\n\nWhat it is called.",
		"fn.up‸per":                                             "upper(",
		"nothing‸":                                              "",
		"k‸ey = input(\"key\", sensitive=True, default=\"hunter2\", description=\"Opens it.\")": "key: input key, string, sensitive\n\nOpens it.",
		"def f‸(a, key=\"hunter2\", *more):\n    \"\"\"Does it.\"\"\"":                          "f(a, key=..., *more)\n\nDoes it.",
		loadSite + "si‸te": "site(name, p, title, token=",
	} {
		var hover struct{ Contents protocol.MarkupContent }
		e.ask("hover", "main.star", text, &hover)
		got := hover.Contents.Value
		isStart := strings.HasSuffix(want, "(") || strings.HasSuffix(want, "=")
		if got != want && (!isStart || !strings.HasPrefix(got, want)) || strings.Contains(got, "hunter2") {
			t.Errorf("%s\ngot  %q\nwant %q", text, got, want)
		}
	}
}

func TestSignatureHelp(t *testing.T) {
	e := startWithSite(t)
	for text, want := range map[string]string{
		withCloud + `cloud.resource.server("a", image=‸`: "server(NAME, cores=, [image=], disk=, password=, for_each=, depends_on=, lifecycle=)",
		withServer + `web.disk(backup=dict(days=‸1))`:    "backup([days=])",
		loadSite + `site(‸`:                              "site([NAME], p=, title=, token=, pages=, for_each=, depends_on=, lifecycle=)",
		`output("a", [1, ‸])`:                            "output(name, [value], sensitive=, description=)",
		"def f(é, *more):\n    pass\nf(1, 2, ‸3)":        "f(é, [*more])",
		"def f(a, *, k):\n    pass\nf(1, k=‸":            "f(a, [k=])",
		"def f(a, **more):\n    pass\nf(1, k=‸":          "f(a, [**more])",
		"def f():\n    pass\noutput(\"a\", f(‸))":        "f()",
		`fn.cidrsubnet("a", ‸`:                           "cidrsubnet(prefix, [",
	} {
		var help struct {
			ActiveParameter int
			Signatures      []struct {
				Label      string
				Parameters []struct{ Label [2]uint32 }
			}
		}
		e.ask("signatureHelp", "main.star", text, &help)
		if len(help.Signatures) != 1 {
			t.Fatalf("%s: got %v", text, help)
		}
		got := help.Signatures[0].Label
		if params := help.Signatures[0].Parameters; help.ActiveParameter < len(params) {
			active := params[help.ActiveParameter].Label
			before, inside, after := split(got, protocol.Range{Start: protocol.Position{Character: active[0]}, End: protocol.Position{Character: active[1]}})
			got = before + "[" + inside + "]" + after
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestDefinition(t *testing.T) {
	e := startWithSite(t)
	for text, want := range map[string]string{
		withServer + "we‸b.address":                       "main.star:2 web",
		"x = 1\ndef f(x):\n    return x‸":                 "main.star:2 x",
		"x = 1\ny = [x‸ for x in []]":                     "main.star:2 x",
		"x = 1\nf = lambda x: x\nx‸":                      "main.star:1 x",
		"a, (b, [c]) = x\nc‸":                             "main.star:1 c",
		"(a, b) = 1, 2\nb‸":                               "main.star:1 b",
		"a = 1\nb[a] = 2\na‸":                             "main.star:1 a",
		loadSite + `site("a")["u‸rl"]`:                    "lib/site.star:8 url",
		loadSite + "si‸te()":                              "lib/site.star:10 site",
		loadSite + "site(\"a\", pa‸ges=1)":                "lib/site.star:1 pages",
		loadSite + "site(\"a\").u‸rl":                     "lib/site.star:8 url",
		"load(\"lib/site.star\", other=\"site\")\n‸other": "lib/site.star:10 site",
		`load("lib/si‸te.star", "site")`:                  "lib/site.star:1",
		`load("lib/site.star", "si‸te")`:                  "lib/site.star:10 site",
	} {
		var found protocol.Location
		e.ask("definition", "main.star", text, &found)
		if found.URI == "" || e.place(found) != want {
			t.Errorf("%s: got %v, want %s", text, found, want)
		}
	}
}

func TestReferences(t *testing.T) {
	e := start(t, map[string]string{
		"app/main.star":      "load(\"../lib.star\", \"size\")\nsize(n=1)\ndef f(size):\n    return size\n",
		"app/main_test.star": "load(\"../lib.star\", big=\"size\")\nbig(2)\nx = \"size\"\n",
		"other.star":         "size = 1\n",
	})
	for _, c := range []struct {
		text           string
		withDefinition bool
		want           string
	}{
		{"def si‸ze(n):\n    return n\n", false, `app/main.star:1 "size"; app/main.star:2 size; app/main_test.star:1 "size"; app/main_test.star:1 big; app/main_test.star:2 big`},
		{"def size(n):\n    n = 2\n    return n‸\n", true, "app/main.star:2 n; lib.star:1 n; lib.star:2 n; lib.star:3 n"},
	} {
		params := e.params("lib.star", e.edit("lib.star", c.text))
		params["context"] = map[string]any{"includeDeclaration": c.withDefinition}
		var found []protocol.Location
		e.call("textDocument/references", params, &found)
		var places []string
		for _, l := range found {
			places = append(places, e.place(l))
		}
		slices.Sort(places)
		if got := strings.Join(places, "; "); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

// Each X is the same variable as the first, and no x is.
func TestReferencesFollowScopes(t *testing.T) {
	e := start(t, nil)
	for _, use := range []string{
		"[x for x in X]",
		"[x for x in a + f(X) + X if x]",
		"{x: x for x in X for y in x}",
		"[y for y in X for x in x]",
		"[[x for x in x] for x in [x for x in X]]",
		"f(lambda x=X: x, X)",
		"f(lambda x, y=1 + X: x)",
		"f(lambda y=1 + X: X)",
		"f(lambda g=lambda x: x, y=X: X)",
		"f(X if a else lambda x: lambda a, b: x)",
		"[lambda x=x: x for x in X]",
		"[lambda x: x for y in a if X]",
		"def f(x=X): return x",
	} {
		marked := "X = 1\n" + use
		e.edit("main.star", strings.ToLower(marked))
		params := e.params("main.star", protocol.Position{})
		params["context"] = map[string]any{"includeDeclaration": true}
		var found []protocol.Location
		e.call("textDocument/references", params, &found)
		got := strings.ToLower(marked)
		for _, l := range found {
			got = applied(got, protocol.TextEdit{Range: l.Range, NewText: "X"})
		}
		if got != marked {
			t.Errorf("got %q, want %q", got, marked)
		}
	}
}

func TestSymbolsOfComposites(t *testing.T) {
	var symbols []protocol.DocumentSymbol
	startWithSite(t).ask("documentSymbol", "main.star", `load("lib/site.star", "site", "_site", other="site")
own = composite(_site)
site("a", name="n")
b = other("b")
[own(n) for n in b]
_site("plain")
b.site("field")
def f(own):
    site("c")
    own("parameter")
`, &symbols)
	var names []string
	for _, s := range symbols {
		names = append(names, strings.TrimSpace(s.Name+" "+*s.Detail))
		for _, child := range s.Children {
			names = append(names, s.Name+"/"+child.Name)
		}
	}
	if want := []string{"own", "site a", "b other b", "own", "f", "f/site c"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestSymbols(t *testing.T) {
	var symbols []protocol.DocumentSymbol
	start(t, nil).ask("documentSymbol", "main.star", siteFile+"n = input(\"n\")\nstd.data.file(\"f\", name=\"g\")\noutput(name=\"o\", ", &symbols)
	var names []string
	for _, s := range symbols {
		names = append(names, s.Name)
		for _, child := range s.Children {
			names = append(names, s.Name+"/"+child.Name+" = "+*child.Detail)
		}
	}
	want := []string{"_site", "_site/host = resource.server host", "site", "n", "data.file f", "output o"}
	if !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestFormatting(t *testing.T) {
	e := start(t, nil)
	for text, want := range map[string]string{
		"x=f( a = '😀' )":         "x = f(a=\"😀\")\n",
		"\ufeffx=1\r\ny=2\r\n":   "\ufeffx = 1\r\ny = 2\r\n",
		"x=(1,\ny = 2 # no good": "x=(1,\ny = 2 # no good",
	} {
		var edits []protocol.TextEdit
		e.ask("formatting", "main.star", text, &edits)
		for _, edit := range edits {
			text = applied(text, edit)
		}
		if text != want {
			t.Errorf("got %q, want %q", text, want)
		}
	}
}

// fixes makes an edit of main.star, and asks for the fixes of all its diagnostics.
func (e *editor) fixes(text string) (shown []diagnostic, actions []protocol.CodeAction) {
	shown = e.diagnose("main.star", text)
	params := e.params("main.star", protocol.Position{})
	params["context"] = map[string]any{"diagnostics": shown}
	e.call("textDocument/codeAction", params, &actions)
	return shown, actions
}

func TestNoFixMakesWrongCode(t *testing.T) {
	e := start(t, map[string]string{"main.star": "", "lib.star": "_size = 1\ndef f(p, corse):\n    p.resource.server(\"a\", corse=corse)\n"})
	for why, text := range map[string]string{
		"the keyword is given already":   withCloud + `cloud.resource.server("w", image="a", cores=1, corse=2)`,
		"the mistake is in another file": "load(\"lib.star\", \"f\")\n" + withCloud + "f(cloud, corse=1)",
		"the name is private":            `load("lib.star", "size")`,
		"the key is no name":             "x = {\"my-size\": 1}\nx.my_size",
	} {
		shown, actions := e.fixes(text)
		if len(shown) != 1 || !strings.Contains(shown[0].Message, "id you mean") || len(actions) > 0 {
			t.Errorf("%s: got %+v for %s", why, actions, e.describe("main.star", shown))
		}
	}
}

func TestQuickFixes(t *testing.T) {
	e := startWithSite(t)
	const server = withCloud + "web = cloud.resource."
	for text, want := range map[string]string{
		server + `server("w", imgae="a", cores=1)`:                                     server + `server("w", image="a", cores=1)`,
		server + `sever("w", image="a", cores=1)`:                                      server + `server("w", image="a", cores=1)`,
		withServer + `web.disk(size=1, frm="a")`:                                       withServer + `web.disk(size=1, from_="a")`,
		server + `server("w", image="a", cores=1, lifecycle={"retian": True})`:         server + `server("w", image="a", cores=1, lifecycle={"retain": True})`,
		withServer + `output("é😀"[:0] + "a", web.adress)`:                              withServer + `output("é😀"[:0] + "a", web.address)`,
		withServer + `print(webb)`:                                                     withServer + `print(web)`,
		`fn.uper("a")`:                                                                 `fn.upper("a")`,
		`"a".uper()`:                                                                   `"a".upper()`,
		server + `server("w")`:                                                         server + `server("w", cores=0, image="")`,
		server + "server(\"w\")\nweb.cores = 2\n":                                      server + "server(\"w\", image=\"\")\nweb.cores = 2\n",
		server + "server(\r\n    \"w\",\r\n    cores=1,  # few\r\n)":                   server + "server(\r\n    \"w\",\r\n    cores=1,\r\n    image=\"\",  # few\r\n)",
		loadSite + `site("a", p=cloud)`:                                                loadSite + `site("a", p=cloud, title="")`,
		server + `server("w", image="a", cores=1, disk=[dict(size=1), {"from": "a"}])`: server + `server("w", image="a", cores=1, disk=[dict(size=1), {"from": "a", "size": 0}])`,
		withServer + `web.disk()`:                                                      withServer + `web.disk(size=0)`,

		server + `server("w", **dict(cores=1))`:                                  server + `server("w", image="", **dict(cores=1))`,
		withCloud + "given = dict(cores=1)\ncloud.resource.server(\"w\", given)": withCloud + "given = dict(cores=1)\ncloud.resource.server(\"w\", given, image=\"\")",
		withServer + `web.disk = dict(size=1, frm="a")`:                          withServer + `web.disk = dict(size=1, from_="a")`,
		"def f(a, b):\n    pass\nf(1)":                                           "def f(a, b):\n    pass\nf(1, b=None)",
		withCloud + "def f(cloud):\n    cloud.resource\nf()":                     withCloud + "def f(cloud):\n    cloud.resource\nf(cloud=cloud)",
		server + `server("w", image="a", cores=1, depend_on=[])`:                 server + `server("w", image="a", cores=1, depends_on=[])`,
		loadSite + `site("a", p=cloud, title="t", foreach=1)`:                    loadSite + `site("a", p=cloud, title="t", for_each=1)`,

		"x = true": "x = True",
	} {
		shown, actions := e.fixes(text)
		if len(actions) != 1 {
			t.Errorf("%s: %d fixes for %+v", text, len(actions), shown)
			continue
		}
		if got := applied(text, actions[0].Edit.Changes[e.uri("main.star")][0]); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if left := e.diagnose("main.star", want); len(left) > 0 {
			t.Errorf("%s: the fix leaves %+v", want, left)
		}
	}
}
