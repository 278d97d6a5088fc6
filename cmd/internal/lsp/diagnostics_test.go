package lsp_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// describe gives a line for each diagnostic: its severity, line, the text in its range, and its message.
func (e *editor) describe(name string, list []diagnostic) string {
	var lines []string
	for _, d := range list {
		_, marked, _ := split(e.texts[name], d.Range)
		severity := []string{"", "error", "warning", "information", "hint"}[d.Severity]
		lines = append(lines, fmt.Sprintf("%s %d <%s> %s", severity, d.Range.Start.Line+1, marked, strings.ReplaceAll(d.Message, "\n", " / ")))
	}
	return strings.Join(lines, "\n")
}

// expect makes an edit, whose diagnostics must match a pattern as a whole.
func (e *editor) expect(name, text, pattern string) {
	e.t.Helper()
	got := e.describe(name, e.diagnose(name, text))
	if !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
		e.t.Errorf("%s:\n%s\ngot  %s\nwant %s", name, text, got, pattern)
	}
}

func TestDiagnostics(t *testing.T) {
	e := start(t, map[string]string{"main.star": "this is not what the editor has", "lib/site.star": siteFile, "broken.star": "x = = 1\n"})
	for text, pattern := range map[string]string{
		`provider("builtin/none")`:          `error 1 <provider> this build has no library.*`,
		withServer:                          ``,
		withServer + "print(web.address)\n": ``,
		withCloud + `cloud.resource.server("a", image="😀é", corse=1)`:    `error 2 <corse> .*Did you mean "cores"\?`,
		"\ufeffx = \"😀\" + nothing":                                      `error 1 <nothing> undefined: nothing.*`,
		"x = 1\r\ny = \"😀\".nope\r\n":                                    `error 2 <nope> .*`,
		withCloud + `cloud.resource.server("a", cores=1)`:                `error 2 <cloud.resource.server> cloud_server.a: image: this argument is required.*`,
		"while True:\n    pass\n":                                        `error 1 <\w+> .*`,
		"x = [1,\n":                                                      `error 1 <\[1,> .*`,
		"n = input(\"n\")\nif n == \"a\":\n    pass\n":                   ``,
		loadSite + `site("a", p=cloud, title="t", pages="many")`:         `error 3 <site> lib/site.star:7:\d+: module.a.cloud_server.host: .*`,
		`load("broken.star", "x")`:                                       `error 1 <load> broken.star:1:\d+: .*`,
		"k = input(\"k\", sensitive=True, default=\"hunter2\")\nfail(k)": `error 2 <fail> [^2]*`,

		withCloud + `cloud.resource.server("a", for_each=["b"], image="a", cores=1, disk=[dict(size=1, from_=each.key)])`: ``,
		"def f(a):\n    pass\nf(1, 2)":                                        `error 3 <f> function f accepts 1 .*`,
		withCloud + `[cloud.resource.server(n, cores=1) for n in ["a", "b"]]`: `error 2 <cloud.resource.server> cloud_server.a: image: .*`,
	} {
		e.expect("main.star", text, pattern)
	}
}

func TestTheCheckGoesOnWithoutAProvider(t *testing.T) {
	const (
		withAWS = "aws = provider(\"aws\")\naws.region = \"a\"\nvpc = aws.resource.vpc(\"a\", for_each=2, cidr_block=each.key)[0]\n"
		hint    = `hint 1 <provider> provider hashicorp/aws is not installed.*`
	)
	e := start(t, nil)
	for text, pattern := range map[string]string{
		`std.resource.file("f", path=vpc.id + ".txt", content="", depends_on=[vpc])`: ``,
		"for zone in aws.data.zones().names:\n    pass":                              ``,
		`std.resource.file("f", pth=vpc.id)`:                                         `\nerror 4 <pth> .*`,
		`std.resource.file("f", content=vpc.id)`:                                     `\nerror 4 <std.resource.file> .*path: this argument is required`,
		`imported(vpc.__address__, "a")`:                                             ``,
		`stack.nodes[0]`:                                                             `\nhint 4 .*perhaps only for lack of a provider.*`,
	} {
		e.expect("main.star", withAWS+text, hint+pattern)
	}
	e.expect("main.star", "provider(\"aws\")\nfail(\"no\")", hint+`\nerror 2 <fail> .*`)
}

func TestHintsAreInTheCommandLinesWords(t *testing.T) {
	start(t, nil).expect("main.star", withCloud+`cloud.resource.server("a", nothing_like_it=1)`, "error 2 <nothing_like_it> .*`engine schema.*")
}

func TestTheStacksInputsApply(t *testing.T) {
	e := start(t, map[string]string{"main.star": "", "default.stack.toml": "[inputs]\nn = 7\n"})
	e.expect("main.star", `fail(input("n", type="number"))`, `error 1 <fail> .*7`)
}

func TestAnEditOfALoadedFileChecksItsUsers(t *testing.T) {
	const main = "load(\"lib/a.star\", \"f\")\nf()\n"
	e := start(t, map[string]string{"main.star": main, "lib/a.star": "def f():\n    pass\n"})
	e.expect("main.star", main, ``)
	e.expect("lib/a.star", "def f():\n    fail(\"unsaved\")\n", `error 2 <fail> .*unsaved`)
	shown := e.await("main.star", func(p published) bool { return len(p.Diagnostics) > 0 })
	if got := e.place(shown[0].RelatedInformation[0].Location); got != "lib/a.star:2 fail" {
		t.Errorf("the note is at %s", got)
	}
	e.notify("textDocument/didClose", map[string]any{"textDocument": map[string]any{"uri": e.uri("lib/a.star")}})
	for _, name := range []string{"lib/a.star", "main.star"} {
		e.await(name, func(p published) bool { return len(p.Diagnostics) == 0 })
	}
}

func TestAFileBesideAProjectIsCheckedByIt(t *testing.T) {
	const lib = "def f():\n    fail(\"called\")\n"
	e := start(t, map[string]string{"lib/a.star": lib})
	e.expect("lib/a.star", lib, ``)
	e.expect("app/main.star", "load(\"../lib/a.star\", \"f\")\nf()\n", `error 2 <f> ../lib/a.star:2:9: .*called`)
	e.expect("lib/a.star", lib, `error 2 <fail> .*called`)
}

func TestEachKindOfFileIsRunAsWhatItIs(t *testing.T) {
	e := start(t, map[string]string{"main.star": `evaluate("greeting.star", who="x")`})
	e.expect("greeting.star", "text = who\n", ``)
	e.expect("unused.star", "text = who\n", `error 1 <who> undefined: who.*`)
	e.expect("a_test.star", "def test_a(t):\n    fail(\"not run\")\n", ``)
	e.expect("a_test.star", "def test_a(t):\n    nothing\n", `error 2 <nothing> undefined.*`)
	e.expect("policy.star", `rule("a", lambda c: require(known(c.after), "no"))`, ``)
	e.expect("policy.star", `rule("a", lambda c: None, actions=["craete"])`, `error 1 <rule> .*craete.*`)
	e.expect("helpers.star", "def f(x):\n    return known(x)\n", ``)
}
