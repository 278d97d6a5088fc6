package lang_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
)

const prelude = `cloud = provider("cloud"); net = cloud.resource.net("main", cidr="x"); box = cloud.resource.box` + "\n"

func compile(t testing.TB, script string) *ir.Program {
	t.Helper()
	p, err := lang.Compile(t.Context(), options(t, script))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestMistakesThatStopTheScript(t *testing.T) {
	for script, want := range map[string]string{
		`box(name="web")`:                          "needs a name",
		`box("a.b")`:                               `("name", "a.b")`,
		`box(net.id)`:                              "a name cannot be a late value",
		`box(("a", net.id))`:                       "a name cannot be a late value",
		`box(("a", -1))`:                           "the key of a name",
		`box(("a", 1), for_each=1)`:                "both a key in its name and for_each",
		`box("a", "b")`:                            "Pass arguments by keyword",
		`box("a", for_each=["x", "x"])`:            "main.star:2:10",
		`box("a", for_each=each.value)`:            "each is used where there is no for_each",
		`box("a", for_each=2, size=[1][each.key])`: "for the instance [1]",
		`box("a", for_each=2000000)`:               "1000000",
		`box("a") if net.ready else None`:          "enabled",
		`[box(("a", z)) for z in net.zones]`:       "for_each",
		`box.id`:                                   "Call it to declare a node",
		`box.search("sise", 1)`:                    `Did you mean "size"?`,
		`box("a", spec=dict(container=[{}, {}])).spec.container.image = "x"`:             "has 2 blocks",
		`box("a").spec[1].replicas = 1`:                                                  "has no block 1",
		`provider("nope").resource`:                                                      "there is no provider hashicorp/nope",
		`provider("nope")`:                                                               "there is no provider hashicorp/nope",
		`provider("cloud", region="eu")`:                                                 "Give one an alias=",
		`provider("cloud", alias="a", lifecycle=dict(retain=True))`:                      "parallelism",
		`cloud.fn.shout([1])`:                                                            "bad value for text",
		`cloud.fn.shout()`:                                                               "got 0 arguments, and takes 1",
		`input("a", type=int)`:                                                           `Write type="number"`,
		`input("a", default=0, min=1)`:                                                   "the default must be at least 1",
		`input("a", type="number", default="x")`:                                         "the default does not fit",
		`input("a", default=net.id)`:                                                     "a default cannot be late",
		`input("a", default="x", min=1)`:                                                 "are for a number",
		`input("a", pattern="(")`:                                                        "missing closing )",
		`input("a", default=1); input("a", default=2)`:                                   "declared twice",
		`composite(lambda: box("a"), kind="data")("a")`:                                  `kind "data" cannot declare a resource`,
		`composite(lambda: box("a"), kind="action")("a")`:                                `kind "action" cannot declare a resource`,
		`composite(lambda: box("a"))("a")`:                                               "must return None or a plain dict",
		`composite(lambda a: None, inputs={"b": "string"})`:                              "not a parameter",
		`composite(lambda a: None)("a", a=[each.key])`:                                   "each is used where there is no for_each",
		`composite(lambda: output("a", 1))("a", for_each=net.zones)`:                     "Return the value from the composite",
		`constraint.exactly_one_of(1, 2)`:                                                "takes keywords",
		`moved("a", "b")`:                                                                "bad address",
		`provisioner("chef")`:                                                            `There are "local-exec", "remote-exec" and "file"`,
		`provisioner("remote-exec", inline=[])`:                                          "connection: this argument is required",
		`provisioner("remote-exec", inline=[], connection={})`:                           "connection.host: this argument is required",
		`provisioner("remote-exec", connection=dict(host="h"))`:                          "exactly one of inline, script, scripts",
		`provisioner("file", content="", connection=dict(host="h"))`:                     "destination: this argument is required",
		`provisioner("remote-exec", inline=[], connection=dict(host="h", type="winrm"))`: "WinRM connections are not supported",
		`provisioner("local-exec")`:                                                      "exactly one of argv, command",
		`module("a")`:                                                                    "needs a name and a source",
		`print(f"{net.id}")`:                                                             "no f-strings",
		`import os`:                                                                      "load(",
		`x = net is None`:                                                                "== None",
		`@composite`:                                                                     "composite(_name)",
		`try: pass`:                                                                      "no exceptions",
		`isinstance(1, int)`:                                                             "type(x)",
		`x = 2 ** 8`:                                                                     "math.pow",
		`while True: pass`:                                                               "Loop over range(n)",
		`a = []; a.append(a); box("a").ingress[0] = {"note": a}`:                         "contains itself",
		`a = []; a.append(a); b = box("a", any={"k": {}}); b.any["k"]["x"] = a`:          "contains itself",
		`box(("a", "é"[:1]))`:                                                            "not valid UTF-8",
		`provider("cloud", lifecycle=dict(parallelism=2))`:                               "declared twice",
		`x = true`:                                       "True",
		`cloud.box("a")`:                                 "write cloud.resource.box",
		`box("a", name="in %s" % net)`:                   "<resource cloud_net.main>",
		`box("a", tags={"k": net.id + str(net)})`:        "<resource cloud_net.main>",
		`b = box("a"); n = b.name; b.net = n`:            "r.__dict__",
		`b = box("a"); b.depends_on(require(b.id, "x"))`: "the check at main.star:2",
		`a = []; a.append(a); box("a", depends_on=a)`:    "contains itself",
	} {
		_, err := lang.Compile(t.Context(), options(t, prelude+script))
		list := diag.From(err)
		if len(list) != 1 || list[0].Pos.Line != 2 || !strings.Contains(list.Error(), want) {
			t.Errorf("%s\ngave: %v\nwant one error on line 2 with: %s", script, err, want)
		}
	}
}

func TestSharedPartsCannotBlowUpAnArgument(t *testing.T) {
	_, err := lang.Compile(t.Context(), options(t, prelude+"x = [None] * 1000\nfor i in range(60): x = [x, x]\nbox('a', any=x)"))
	if err == nil || !strings.Contains(err.Error(), "main.star:4:10") || !strings.Contains(err.Error(), "size limit") {
		t.Errorf("got %v, want the size limit", err)
	}
}

func TestRepeatsThatChangeNothing(t *testing.T) {
	for _, script := range []string{
		`require(provider("cloud", alias="a", region="eu", token="t") == provider("cloud", alias="a", token="t", region="eu"), "two providers")`,
		`require(validate([net, net, cloud]) == [], "problems")`,
	} {
		compile(t, prelude+script)
	}
}

func dataNames(t *testing.T, script string) []string {
	var names []string
	for _, n := range compile(t, prelude+script).Nodes {
		if n.Type == "cloud_image" {
			names = append(names, n.Name)
		}
	}
	return names
}

func TestGeneratedNamesSurviveUnrelatedEdits(t *testing.T) {
	const sources = `
cloud.data.image().filter(name="a")
cloud.data.image(name=cloud.data.image(name="in " + net.id).id)
cloud.data.image(for_each=net.zones, name=each.key + ",".join([z for z in net.zones]))
cloud.data.image()
cloud.data.image()
`
	before := dataNames(t, sources)
	after := dataNames(t, `box("new", for_each=net.zones, any=[z for z in net.zones]); cloud.data.image().filter(name="b")`+sources)
	if !slices.Equal(before, after[1:]) {
		t.Errorf("names changed:\n%v\n%v", before, after[1:])
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(after))); len(distinct) != 7 {
		t.Errorf("want 7 distinct names, got %v", after)
	}
}

func TestCollectionsInDependsOnAreShared(t *testing.T) {
	for name, script := range map[string]string{
		"for_each":   `a = box("a", for_each=N); box("b", for_each=N, depends_on=a)`,
		"loop":       "a = [box(('a', i)) for i in range(N)]\nfor i in range(N): box(('b', i), depends_on=[net, a])",
		"method":     "a = box('a', for_each=[str(i) for i in range(N)])\nfor i in range(N): box(('b', i)).depends_on(a)",
		"composites": "a = composite(lambda: box('x') and None)('a', for_each=N)\nfor i in range(N): box(('b', i), depends_on=a)",
	} {
		size := func(n int) int {
			data, err := json.Marshal(compile(t, fmt.Sprintf("%sN = %d\n%s", prelude, n, script)))
			if err != nil {
				t.Fatal(err)
			}
			return len(data)
		}
		if small, large := size(50), size(500); large > 12*small {
			t.Errorf("%s: ten times the nodes made the program grow from %d to %d bytes", name, small, large)
		}
	}
}

func TestDependsOnSeesAListAsItWas(t *testing.T) {
	p := compile(t, prelude+"so_far = []\nfor i in range(12): so_far.append(box(('a', i), depends_on=so_far))")
	for i, line := range strings.Split(strings.TrimSpace(describe(t, p)), "\n")[1:] {
		if got := strings.Count(line, "cloud_box") - 1; got != i {
			t.Errorf("instance %d waits for %d others: %s", i, got, line)
		}
	}
}

func TestUnusedSecretsOfAnotherStackStayOut(t *testing.T) {
	p := compile(t, `s = backend("x").state(stack="net"); output("a", [s.outputs.vpc_id, s.resources['cloud_box.db["a"]'].id])`)
	for x := range p.Exprs {
		if v, ok := p.Constant(ir.ExprID(x + 1)); ok && v.ContainsMarked() {
			t.Errorf("the program holds %#v", v)
		}
	}
}

// meeting resolves only once all that it expects are resolving.
type meeting struct{ arrived *sync.WaitGroup }

func (m meeting) Resolve(ctx context.Context, source, constraint string) (libraries.Library, error) {
	m.arrived.Done()
	met := make(chan struct{})
	go func() { m.arrived.Wait(); close(met) }()
	select {
	case <-met:
		return resolver{}.Resolve(ctx, source, constraint)
	case <-time.After(time.Minute):
		return nil, errors.New("the providers were loaded one after the other")
	}
}

func TestProvidersLoadTogether(t *testing.T) {
	opts, m := options(t, `provider("cloud", region="eu"); provider("strict", account="a")`), meeting{&sync.WaitGroup{}}
	m.arrived.Add(2)
	opts.Libraries = m
	if _, err := lang.Compile(t.Context(), opts); err != nil {
		t.Fatal(err)
	}
}

func TestAProgramThatLacksAProviderCannotBePlanned(t *testing.T) {
	for _, use := range []string{"", `p.region = "eu"`, `p.resource.box("a")`, "if input(\"i\"):\n    p.resource.box(\"a\")"} {
		opts := options(t, "p = provider(\"none\")\n"+use)
		opts.AllowMissingProviders = true
		opts.AllowMissingInputs = true
		opts.OnlyValidate = true
		program, err := lang.Compile(t.Context(), opts)
		if program.Incomplete == "" || !strings.Contains(fmt.Sprint(err), "there is no provider") {
			t.Errorf("%s: Incomplete is %q, and the error %v", use, program.Incomplete, err)
		}
	}
}

func TestInterruptStopsTheScript(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	opts := options(t, "print(1)\nfor i in range(1 << 40): pass")
	opts.Print = func(string) { cancel() }
	if _, err := lang.Compile(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("Compile = %v, want context.Canceled", err)
	}
}

func TestHCLGetsWhatIsSetSoFar(t *testing.T) {
	opts := options(t, prelude+`b = box("a"); b.size = 2; b.name = cloud.data.image().id; print(hcl(b))`)
	var printed string
	opts.Print = func(line string) { printed = line }
	want := regexp.MustCompile(`^resource "cloud_box" "a" {\s+size += 2\s+name += data\.cloud_image\.id_\w{26}\.id\s+}\s*$`)
	if _, err := lang.Compile(t.Context(), opts); err != nil || !want.MatchString(printed) {
		t.Errorf("printed %q, error %v", printed, err)
	}
}

func TestSessionGoesOnAfterErrors(t *testing.T) {
	s := lang.NewSession(t.Context(), options(t, ""))
	for _, step := range []struct{ chunk, want, wantErr string }{
		{chunk: prelude},
		{chunk: `provider("nope")`, wantErr: "there is no provider"},
		{chunk: `b = box("a", sise=1)`, wantErr: `Did you mean "size"?`},
		{chunk: `1 // 0`, wantErr: "division by zero"},
		{chunk: `b.size = 2`},
		{chunk: `b.__dict__`, want: `{"size": 2}`},
		{chunk: `b.id + "x"`, want: "<late string>"},
		{chunk: `len(validate(stack))`, want: "1"},
	} {
		got, err := s.Eval(step.chunk)
		if got != step.want || (err != nil) != (step.wantErr != "") || !strings.Contains(fmt.Sprint(err), step.wantErr) {
			t.Errorf("Eval(%s) = %q, %v; want %q, %q", step.chunk, got, err, step.want, step.wantErr)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, shape := range []struct{ name, script string }{
		{"loop", `for i in range(N): box(("a", i), name="box-%d" % i, net=net.id, tags={"n": i}).ingress(port=80)`},
		{"chain", "last = net\nfor i in range(N): last = box('a%d' % i, net=last.id)"},
		{"for_each", `box("a", for_each=N, name="box-%d" % each.key, net=net.id)`},
		{"composites", `composite(lambda n: dict(id=box("a", size=n).id))("a", for_each=N, n=each.key)`},
		{"depends_on", "a = box('a', for_each=N // 2)\nfor i in range(N // 2): box(('b', i), depends_on=[a])"},
		{"lookup", `a = box("a", for_each=[str(i) for i in range(N // 2)]); box("b", for_each=a, net=a[each.key].id)`},
	} {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				opts := options(b, fmt.Sprintf("%sN = %d\n%s", prelude, n, shape.script))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := lang.Compile(b.Context(), opts); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
