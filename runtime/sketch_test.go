package runtime_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/hclload"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/std"
	"github.com/engine/engine/runtime"
)

// A grammar gives the forms of a string (S), a list of strings (L), any value (V) and a condition (C).
// In a form, <S> stands for a string, and so on. The lower-case letters have the forms without such parts.
type grammar map[byte][]string

const sketchSecret = "hunter2"

var scriptGrammar = grammar{
	's': {`"a"`, `"-\"q\"\n"`, `"é<%>"`, `""`, `late["s"]`, `late["s"]`, `late["e"]`, `late["q"]`, `("arn:" + late["s"])`, `(late["q"] + "/*")`},
	'l': {`["a", "b"]`, `late["l"]`, `[late["s"], "z"]`, `[m.text for m in many.values()]`},
	'v': {`1.5`, `None`, `late["n"]`, `late["l"]`, `late["none"]`, `late["s"]`},
	'c': {`True`, `False`, `late["yes"]`, `(early["s"] == "x")`, `(early["s"] != "x")`, `(secret == "x")`},
	'S': {
		`(<S> + <S>)`, `(<S> + <S>)`, `(<S> + secret)`, `("%s:%r 100%%" % (<S>, <S>))`, `("%r|%s" % (<V>, <V>))`, `("%s:%d" % (<S>, late["n"]))`,
		`("[%s]" % <S>)`, `"{}-{x}".format(<V>, x = <S>)`, `"{!r}!".format(<V>)`, `<S>.join(<L>)`, `", ".join(<L>)`, `fn.join("+", <L>)`,
		`json.encode(<V>)`, `json.encode_indent(<V>)`, `fn.jsonencode(<V>)`, `fn.yamlencode(<V>)`, `str(<V>)`,
		`fn.format("%q %12s %.2s %03d", <S>, <S>, <S>, late["n"])`, `fn.format("%v.", <V>)`, `fn.templatestring("${a}=${upper(a)}", {"a": <S>})`,
		`<S>.upper()`, `str(len(<S>))`, `fn.md5(<S>)`, `("12345" + <S>)[2:]`, `<S>.replace("Z", "y")`, `(<S> if <C> else <S>)`, `(<S> or "d")`,
		`{"k": <S>}["k"]`, `{"x": <S>, "y": <S>}[early["s"]]`, `([<S>] + <L>)[0]`, `fn.lookup({"k": <S>}, "k", <S>)`, `one.text`,
		`many[early["s"]].text`,
	},
	'L': {
		`[<S>, <S>]`, `(<L> + <L>)`, `[x + "/" + x.upper() for x in <L>]`, `[x + "!" for x in <L> if x != "a"]`, `sorted(<L>)`, `fn.concat(<L>, <L>)`,
		`fn.flatten([<L>, [<S>]])`, `list(fn.toset(<L>))`, `[k + v for k, v in {"p": <S>}.items()]`, `list(dict([(<S>, 1)]))`, `(<L> if <C> else <L>)`,
		`[<S> + x for x in early["l"]]`, `[x + <S> for x in fn.split(",", secret)]`,
	},
	'V': {`<S>`, `<L>`, `{"a": <V>, "b": [<V>, <S>]}`, `{<S>: <V>}`, `fn.merge({"a": <V>}, {"b": <V>})`, `dict(a = <V>)`},
	'C': {`(<S> == <S>)`, `("Z" in <S>)`},
}

const scriptPrelude = `
secret = input("secret", default = "` + sketchSecret + `", sensitive = True)
late = std.resource.value("late", input = {"s": "x", "e": "", "q": "A\"b\n", "n": 7, "l": ["y", "a", "y"], "none": None, "yes": True}).output
early = std.resource.value("early", input = {"s": "x", "l": ["b", "a"]}).input
def parts(text):
    return {"text": "<" + text + ">"}
wrap = composite(parts)
one = wrap("one", text = late["q"])
many = wrap("many", for_each = {"x": "x" + late["s"], "y": "y"}, text = each.value)
`

var moduleGrammar = grammar{
	's': {`"a"`, `"-\"q\"\n"`, `"é<%>"`, `""`, `local.late.s`, `local.late.s`, `local.late.e`, `local.late.q`, `local.arn`, `"${local.late.q}/*"`},
	'l': {`["a", "b"]`, `local.late.l`, `[local.late.s, "z"]`, `values(module.many)[*].text`, `local.from_set`, `module.many["x"].in_set`},
	'v': {`1.5`, `null`, `local.late.n`, `local.late.l`, `local.late.none`, `local.late.s`},
	'c': {`true`, `false`, `local.late.yes`, `(var.secret == "x")`},
	'S': {
		`"${<S>}:${<S>}"`, `"${<S>}${<S>}"`, `"${<S>}"`, `"${<S>}${var.secret}"`, `"n=${local.late.n}"`, `"%{if <C>}${<S>}%{else}no%{endif}."`,
		`"%{for x in <L>}${x}=${length(x)};%{endfor}"`, `join(<S>, <L>)`, `join(", ", <L>, <L>)`, `jsonencode(<V>)`, `jsonencode(<V>)`, `yamlencode(<V>)`,
		`format("%q %12s %.2s %03d", <S>, <S>, <S>, local.late.n)`, `format("%v.", <V>)`, `format("%[2]s %[1]s", <S>, <S>)`,
		`templatefile("t.tftpl", { a = <S>, l = <L> })`, `upper(<S>)`, `tostring(length(<S>))`, `md5(<S>)`, `substr(<S>, 1, 9)`,
		`(<C> ? <S> : <S>)`, `{ k = <S> }["k"]`, `element(concat([<S>], <L>), 1)`, `lookup({ k = <S> }, "j", <S>)`, `try(<S>, "t")`, `coalesce(<S>, "d")`,
	},
	'L': {
		`[<S>, <S>]`, `concat(<L>, <L>)`, `[for x in <L> : "${x}/${upper(x)}"]`, `[for x in <L> : "${x}!" if x != "a"]`, `sort(<L>)`, `reverse(<L>)`,
		`flatten([<L>, [<S>]])`, `[for x in toset(<L>) : "(${x})"]`, `[for k, v in { p = <S> } : "${k}${v}"]`, `keys({ (<S>) = 1 })`, `(<C> ? <L> : <L>)`,
		`[for x in split(",", var.secret) : "${x}${<S>}"]`, `values(zipmap(["b", "a"], [<S>, <S>]))`,
	},
	'V': {`<S>`, `<L>`, `{ a = <V>, b = [<V>, <S>] }`, `{ (<S>) = <V> }`, `merge({ a = <V> }, { b = <V> })`, `toset(<L>)`, `(<C> ? toset(["k"]) : <L>)`},
	'C': {`(<S> == <S>)`, `strcontains(<S>, "Z")`},
}

var moduleFiles = map[string]string{
	"t.tftpl": "${a}=${upper(a)}\n%{ for x in l }- ${x}\n%{ endfor }",
	"prelude.tf": `
variable "secret" {
  default   = "` + sketchSecret + `"
  sensitive = true
}
resource "terraform_data" "late" { input = { s = "x", e = "", q = "A\"b\n", n = 7, l = ["y", "a", "y"], none = null, yes = true } }
locals {
  late     = terraform_data.late.output
  arn      = "arn:${local.late.s}"
  from_set = [for x in toset(["z", tostring(local.late.s)]) : x]
}
module "many" {
  source   = "./wrap"
  for_each = { x = "x${local.late.s}", y = "y" }
  text     = each.value
  set      = ["${local.late.s}1", "m", "${local.late.q}1"]
}
`,
	"wrap/main.tf": `
variable "text" { type = string }
variable "set" { type = set(string) }
output "text" { value = "<${var.text}>" }
output "in_set" { value = [for x in var.set : "${x}."] }
`,
}

var hole = regexp.MustCompile(`<[SLVC]>`)

func (g grammar) expand(r *rand.Rand, kind byte, depth int) string {
	if depth == 0 || r.IntN(5) == 0 {
		kind += 'a' - 'A'
	}
	form := g[kind][r.IntN(len(g[kind]))]
	return hole.ReplaceAllStringFunc(form, func(part string) string { return g.expand(r, part[1], depth-1) })
}

// TestSketchesAreTrue plans random strings in both languages, and holds what the plan says of
// them to the values that its apply gives.
func TestSketchesAreTrue(t *testing.T) {
	const perProgram = 40
	languages := map[string]func(s *stack, r *rand.Rand) (*ir.Program, []string){
		"script": func(s *stack, r *rand.Rand) (*ir.Program, []string) {
			script := scriptPrelude
			var sources []string
			for i := range perProgram {
				sources = append(sources, scriptGrammar.expand(r, 'S', 3))
				script += fmt.Sprintf("output(\"o%d\", std.resource.value(\"v%d\", input = %s).output, sensitive = True)\n", i, i, sources[i])
			}
			return s.compile(script), sources
		},
		"module": func(s *stack, r *rand.Rand) (*ir.Program, []string) {
			var module string
			var sources []string
			for i := range perProgram {
				// The unknown in front hides from apply's own checks what HCL gets wrong of a partly unknown set.
				sources = append(sources, `"${local.late.e}^${`+moduleGrammar.expand(r, 'S', 3)+`}|"`)
				module += fmt.Sprintf("resource \"terraform_data\" \"v%d\" { input = %s }\n", i, sources[i])
				module += fmt.Sprintf("output \"o%d\" {\n  value = terraform_data.v%d.output\n  sensitive = true\n}\n", i, i)
			}
			return s.load(module), sources
		},
	}
	for name, generate := range languages {
		t.Run(name, func(t *testing.T) {
			count := max(1, *seeds/25)
			checked := 0
			for seed := *firstSeed; seed < *firstSeed+count; seed++ {
				s := newStack(t, t.TempDir())
				s.Libraries = libraries.NewSet(s.cloud, std.New(s.Dir))
				program, sources := generate(s, rand.New(rand.NewPCG(uint64(seed), 0)))
				checked += s.checkSketches(seed, program, sources)
			}
			t.Logf("%d of %d strings had a sketch", checked, count*perProgram)
			if checked < count*perProgram/8 {
				t.Error("that is too few to say anything")
			}
		})
	}
}

func (s *stack) load(module string) *ir.Program {
	s.Helper()
	write := func(name, text string) {
		path := filepath.Join(s.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			s.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			s.Fatal(err)
		}
	}
	write("main.tf", module)
	for name, text := range moduleFiles {
		write(name, text)
	}
	program, err := hclload.Load(s.Context(), hclload.Options{Dir: s.Dir, Libraries: s.Libraries})
	if err != nil {
		s.Fatalf("load: %v\n%s", err, module)
	}
	return program
}

// checkSketches applies a program whose output oN is the input of its node vN. It counts the
// sketches, apart from those that only show the frame around the strings of a module.
func (s *stack) checkSketches(seed int, program *ir.Program, sources []string) (checked int) {
	plan := s.reopen(s.plan(program, runtime.PlanOptions{}))
	if _, err := s.ApplyPlan(s.Context(), plan); err != nil {
		s.Fatalf("seed %d: apply: %v", seed, err)
	}
	outputs := s.state().Outputs
	for _, step := range plan.Steps {
		var i int
		if _, err := fmt.Sscanf(step.Address.Name, "v%d", &i); err != nil {
			continue
		}
		for _, sketch := range step.Sketches {
			if onlyFrame := strings.HasPrefix(sketch.Parts[1], "^") && len(sketch.Parts) == 2 || slices.Equal(sketch.Parts, []string{"", "^", "|"}); !onlyFrame {
				checked++
			}
			final, _ := outputs[fmt.Sprint("o", i)].Value.UnmarkDeep()
			if !fits(sketch.Parts, final) {
				s.Errorf("seed %d: %s\nwas shown as %q\nand became %#v", seed, sources[i], sketch.Parts, final)
			}
			if shown := strings.ToLower(strings.Join(sketch.Parts, "")); strings.Contains(shown, sketchSecret[:4]) || strings.Contains(shown, "zgap") {
				s.Errorf("seed %d: %s\nshows a secret or the mark of a gap: %q", seed, sources[i], sketch.Parts)
			}
		}
	}
	return checked
}

func fits(parts []string, final cty.Value) bool {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = regexp.QuoteMeta(part)
	}
	pattern := regexp.MustCompile(`(?s)\A` + strings.Join(quoted, ".*") + `\z`)
	return final.Type() == cty.String && !final.IsNull() && pattern.MatchString(final.AsString())
}
