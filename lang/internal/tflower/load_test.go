package tflower_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/tflower"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/std"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// A fake is a library, and its catalog, with one type that has every shape of block.
type fake struct {
	libraries.Library
	source string
}

type fakeCatalog struct{ libraries.Catalog }

type resolver struct{ constraints map[string]string }

// resolving guards the constraints of every resolver.
var resolving sync.Mutex

func (r resolver) Resolve(_ context.Context, source, constraint string) (libraries.Library, error) {
	resolving.Lock()
	defer resolving.Unlock()
	if r.constraints[source] = constraint; source == libraries.StdSource {
		return std.New("."), nil
	}
	return fake{source: source}, nil
}

func (f fake) Info() libraries.Info                             { return libraries.Info{Source: f.source} }
func (fake) Catalog(context.Context) (libraries.Catalog, error) { return fakeCatalog{}, nil }

func leaf() *typecheck.Block {
	return &typecheck.Block{Attributes: map[string]*typecheck.Attribute{"v": {Type: cty.String, Optional: true}}}
}

func (fakeCatalog) Config() *typecheck.Block                  { return leaf() }
func (fakeCatalog) Meta() *typecheck.Block                    { return leaf() }
func (fakeCatalog) Types(stateref.Kind) []string              { return []string{"x_thing"} }
func (fakeCatalog) Functions() map[string]*libraries.Function { return nil }

func (fakeCatalog) Schema(_ stateref.Kind, name string) (*libraries.Schema, error) {
	if name != "x_thing" {
		return nil, nil
	}
	outer, top := leaf(), leaf()
	outer.Blocks = map[string]*typecheck.Nested{"inner": {Block: leaf(), Nesting: typecheck.NestList}}
	top.Blocks = map[string]*typecheck.Nested{"outer": {Block: outer, Nesting: typecheck.NestList}, "named": {Block: leaf(), Nesting: typecheck.NestMap}}
	top.Attributes["rule"] = &typecheck.Attribute{Type: cty.Set(leaf().Type()), Optional: true}
	return &libraries.Schema{Block: top}, nil
}

// options writes main.tf, and further files as pairs of name and text.
func options(t testing.TB, main string, more ...string) front.Options {
	dir, files := t.TempDir(), append([]string{"main.tf", main}, more...)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return front.Options{Dir: dir, Libraries: resolver{map[string]string{}}}
}

func load(t testing.TB, opts front.Options) *ir.Program {
	t.Helper()
	p, err := tflower.Load(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// value returns x, which reads no node or input, as JSON or as an error's text.
func value(p *ir.Program, x ir.ExprID) string {
	v, err := eval.New(p, analysis.NewLevels(p), nil, funcs.New(funcs.Options{})).Value(x, nil)
	if err != nil {
		return "error: " + err.Error()
	}
	v, _ = v.UnmarkDeep()
	text, err := ctyjson.Marshal(v, v.Type())
	if err != nil {
		return "error: " + err.Error()
	}
	return string(text)
}

func TestRefusalsNameTheConstructAndItsPlace(t *testing.T) {
	const child = `variable "needed" {}`
	// Each ^ marks the place of the error, and | stands for a new line.
	for text, want := range map[string]string{
		`resource "x_thing" "a" {|^provisioner "chef" {}|}`:                    `the provisioner "chef" is not supported`,
		`terraform {|^encryption {}|}`:                                         "the encryption block is not supported",
		`terraform { ^experiments = [a] }`:                                     "the experiments setting is not supported",
		`provider "x" { ^for_each = {} }`:                                      "a provider with for_each needs an alias",
		`locals { a = ^terraform.applying }`:                                   "terraform.applying is not supported",
		`removed {|from = x_thing.a|^provisioner "local-exec" {}|}`:            "a provisioner in a removed block needs when = destroy",
		`^thing "x_thing" "a" {}`:                                              "Unsupported block type",
		`resource ^"x_thinh" "a" {}`:                                           `the provider hashicorp/x has no resource type "x_thinh"`,
		`resource "x_thing" "a" { ^w = 1 }`:                                    "Unsupported argument",
		`resource "x_thing" "a" {|outer { ^w = 1 }|}`:                          "Unsupported argument",
		`resource "x_thing" "a" {|^dynamic "nope" {}|}`:                        `there is no block type "nope"`,
		`resource "x_thing" "a" {|^dynamic "outer" { for_each = [] }|}`:        "a dynamic block needs exactly one content block",
		`resource "x_thing" "a" {|count = 1|^for_each = {}|}`:                  "count and for_each cannot be used together",
		`resource "x_thing" "a" { v = ^each.key }`:                             "each.key has no meaning here",
		`resource "x_thing" "a" { count = ^count.index }`:                      "count.index has no meaning here",
		`resource "x_thing" "a" { v = ^self.v }`:                               "self has a meaning only",
		`resource "x_thing" "a" { provider = ^x.east }`:                        "there is no provider x.east",
		`resource "x_thing" "a" {|lifecycle { ignore_changes = [^w] }|}`:       `ignore_changes of x_thing: there is no argument "w"`,
		`resource "x_thing" "a" {|lifecycle { replace_triggered_by = [^1] }|}`: "replace_triggered_by takes the resources",
		`resource "x_thing" "a" {}|^resource "x_thing" "a" {}`:                 "resource x_thing.a is declared twice",
		`resource "x_thing" "a" {}|^removed { from = x_thing.a }`:              "x_thing.a is removed, but still declared",
		`locals { a = ^var.nope }`:                                             "var.nope is not declared",
		`locals { a = ^word }`:                                                 `"word" is not a complete reference`,
		`locals { a = ^uper("") }`:                                             `there is no function named "uper"`,
		`locals { a = ^provider::x::f() }`:                                     `the provider hashicorp/x has no function "f"`,
		`locals {|^a = local.b|b = local.a|}`:                                  "dependency cycle: local.a -> local.b -> local.a",
		`^variable "a" {}`:                                                     `variable "a" has no value`,
		`variable "a" {|type = number|default = ^"x"|}`:                        `bad default for variable "a"`,
		`import {|to = ^x_thing.a|id = "1"|}`:                                  "the target of an import must be a declared resource",
		`^moved { from = x_thing.a }`:                                          `the argument "to" is required`,
		`^module "m" { source = "./m" }`:                                       `the module needs a value for "needed"`,
		`module "m" {|source = "./m"|needed = 1|^neded = 1|}`:                  `the module in "m" has no variable "neded"`,
		`module "m" {|source = "./m"|needed = 1|^extra {}|}`:                   "Unsupported block type",
		`module "m" { source = ^"./nope" }`:                                    `there is no folder "nope"`,
		`module "m" { source = ^"./" }`:                                        `the module in "." calls itself`,
		`module "m" { source = ^module.m.a }`:                                  "module.m is not loaded",
		`resource "x_thing" "a" {}|module "m" { source = ^x_thing.a.v }`:       "x_thing.a is read by a value that is needed while loading",
		`^data "terraform_remote_state" "a" { backend = "consul" }`:            "that backend is not supported",
		`check "c" {|data "x_thing" "a" {}|}|locals { a = ^data.x_thing.a }`:   `data.x_thing.a belongs to the check "c"`,
		`locals { a = 1 }|resource "x_thing" "a" {|provisioner "local-exec" {|when = destroy|command = ^local.a|}|}`: "a provisioner that runs on destroy cannot refer to local.a",
	} {
		before, _, _ := strings.Cut(text, "^")
		want = fmt.Sprintf("main.tf:%d:%d: %s", strings.Count(before, "|")+1, len(before)-strings.LastIndex(before, "|"), want)
		_, err := tflower.Load(t.Context(), options(t, strings.NewReplacer("^", "", "|", "\n").Replace(text), "m/main.tf", child))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got: %v\nwant: %s", text, err, want)
		}
	}
}

func TestBlocksOfEveryShape(t *testing.T) {
	for body, want := range map[string]string{
		`dynamic "outer" {|for_each = {a = [1, 2]}|content {|dynamic "inner" {|for_each = outer.value|content { v = "${outer.key}${inner.value}" }|}|}|}`: `[{"inner":[{"v":"a1"},{"v":"a2"}]}]`,
		`named "a" { v = 1 }|dynamic "named" {|for_each = ["b"]|labels = [named.value]|content {}|}`:                                                      `{"a":{"v":1},"b":{}}`,
		`rule { v = 1 }|rule {}`:                       `[{"v":1},{}]`,
		`rule { v = 1 }|_ {|rule {}|}`:                 `[{"v":1},{}]`,
		`rule = []`:                                    `[]`,
		`dynamic "rule" {|for_each = []|content {}|}`:  `null`,
		`named "a" {}|named "a" {}`:                    `two blocks have the label "a"`,
		`dynamic "rule" {|for_each = "a"|content {}|}`: `main.tf:3:12: for_each needs a collection, not string`,
		"v = <<E\r|a\r|E\r":                            `"a\r\n"`,
	} {
		p := load(t, options(t, strings.ReplaceAll("\ufeff"+`resource "x_thing" "a" {|`+body+"|}", "|", "\n")))
		if got := value(p, p.Nodes[0].Args[0].Value); got != want && (!strings.HasPrefix(got, "error") || !strings.Contains(got, want)) {
			t.Errorf("%s\n got: %s\nwant: %s", body, got, want)
		}
	}
}

func TestErrorsQuoteNoSecret(t *testing.T) {
	for _, expr := range []string{
		`tonumber(local.s)`, `[for s in sensitive([nonsensitive(local.s)]) : file(s)]`, `[for s in local.list : parseint(s, 2)]`,
		`{for s in [1, 2] : local.s => s}`, `{}[local.s]`, `true ? {(local.s) = []} : {(local.s) = 1}`, `try(file(local.s))`,
		`templatestring("$${file(x)}", {x = local.s})`,
	} {
		p := load(t, options(t, "locals {\ns = sensitive(\"hunter2\")\nlist = split(\",\", local.s)\n}\noutput \"o\" { value = "+expr+" }"))
		if got := value(p, p.Outputs[0].Value); !strings.HasPrefix(got, "error: main.tf:5:") || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s", expr, got)
		}
	}
}

func TestProvidersReachModules(t *testing.T) {
	opts := options(t, `
terraform {
  required_providers { mine = { source = "hashicorp/x", version = "< 9" } }
}
provider "mine" { v = "plain" }
provider "mine" {
  alias = "east"
  v     = "east"
}
module "inherits" { source = "./m" }
module "own" { source = "./own" }
module "passed" {
  source    = "./m"
  providers = { x = mine.east }
}`, "m/main.tf", `
terraform {
  required_providers { x = "> 1" }
  provider_meta "x" { v = "meta" }
}
resource "x_thing" "a" {}`, "own/main.tf", `
provider "x" { v = "own" }
module "m" { source = "../m" }`)
	p, got := load(t, opts), ""
	for _, n := range p.Nodes {
		provider := p.Provider(n.Provider)
		got += fmt.Sprintln(p.Address(n, nil), provider.Alias, value(p, provider.Args[0].Value), value(p, n.Meta))
	}
	const want = `module.inherits.x_thing.a default "plain" {"v":"meta"}
module.own.module.m.x_thing.a module.own.default "own" {"v":"meta"}
module.passed.x_thing.a east "east" {"v":"meta"}
`
	if constraint := opts.Libraries.(resolver).constraints["hashicorp/x"]; got != want || constraint != "< 9, > 1" {
		t.Errorf("resolved %q, and got:\n%s", constraint, got)
	}
}

func TestRemoteStateBackends(t *testing.T) {
	for config, want := range map[string]string{
		`"local"|config = {path = "../a b.tfstate"}`: `file:..%2Fa%20b.tfstate default`,
		`"s3"|workspace = "prod"|config = {bucket = "b", key = "k/s", region = "r", encrypt = true, endpoints = {s3 = "http://h"}}`: `s3://b/k/s?endpoint=http%3A%2F%2Fh&region=r&workspace_key_prefix=env%3A prod`,
		`"s3"|config = {bucket = "b", key = "k", token = "other"}`:                                                                  `the setting "token" of the s3 backend is not supported`,
		`"pg"|config = {conn_str = "postgres://h/db", schema_name = "s"}`:                                                           `postgres://h/db?schema=s default`,
		`"http"|config = {address = "https://h/s", username = "u", password = sensitive("p")}`:                                      `https://u:p@h/s default`,
	} {
		opts := options(t, strings.ReplaceAll(`data "terraform_remote_state" "a" {|backend = `+config+`|}|output "o" { value = data.terraform_remote_state.a.outputs.asked }`, "|", "\n"))
		opts.ReadState = func(_ context.Context, url, stack string) (*state.Snapshot, error) {
			return &state.Snapshot{Outputs: map[string]state.Output{"asked": {Value: typecheck.Value{Value: cty.StringVal(url + " " + stack)}}}}, nil
		}
		p, err := tflower.Load(t.Context(), opts)
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.ReplaceAll(value(p, p.Outputs[0].Value), `\u0026`, "&")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s\n got: %s\nwant: %s", config, got, want)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, opener := range []string{"(", "!", "a?"} {
		_, err := tflower.Load(t.Context(), options(t, "locals { a = "+strings.Repeat(opener, 1<<20)+" }"))
		if err == nil || !strings.Contains(err.Error(), "nesting limit") {
			t.Errorf("%s: %v", opener, err)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "resource \"x_thing\" \"r%d\" { v = \"a-${x_thing.first.v}\" }\n", i)
		}
		opts := options(b, text.String()+`resource "x_thing" "first" {}`)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				load(b, opts)
			}
		})
	}
}

// Each of these would take minutes, or all memory, to evaluate or write out.
func TestLiteralsPastALimitAreRefused(t *testing.T) {
	loops := strings.Repeat("[for a in [0,1,2,3,4,5,6,7,8,9] : ", 9) + "1" + strings.Repeat("]", 9)
	for _, text := range []string{
		`variable "a" { description = 1e99999999 }`,
		`variable "a" { description = "${1e99999999}x" }`,
		`variable "a" { default = ` + loops + ` }`,
		"variable \"a\" {\ntype = string\ndefault = 1e99999999\n}",
		"import {\nto = x_thing.a[1e99999999]\nid = \"1\"\n}",
		"resource \"x_thing\" \"a\" {\nlifecycle { replace_triggered_by = [x_thing.a[1e99999999]] }\n}",
	} {
		_, err := tflower.Load(t.Context(), options(t, text))
		if !slices.ContainsFunc(diag.From(err), func(d *diag.Diagnostic) bool { return d.Code == "limit" && d.Pos.Line > 0 }) {
			t.Errorf("%s\ngot: %v", text, err)
		}
	}
}
