package cfg

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/engine/engine/typecheck"
)

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// valueOf returns the input as JSON, or the error's text.
func valueOf(t *testing.T, o InputOptions, name, typeText string) string {
	t.Helper()
	in, err := LoadInputs(o)
	if err != nil {
		return err.Error()
	}
	ty, err := typecheck.ParseType(typeText)
	if err != nil {
		t.Fatal(err)
	}
	g, ok := in.Lookup(name)
	if !ok {
		return "unset"
	}
	v, err := g.As(ty)
	if err != nil {
		return err.Error()
	}
	text, err := ctyjson.SimpleJSONValue{Value: v}.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryFormatGivesTheSameValues(t *testing.T) {
	files := map[string]string{
		"v.toml":   "version = 1.10\nday = 2026-01-02\nempty = \"\"\n[db]\nports = [1, 2.5]\nid = \"0123\"\n",
		"v.json":   `{"version": 1.10, "day": "2026-01-02", "empty": "", "db": {"ports": [1, 2.5], "id": "0123"}}`,
		"v.yaml":   "---\nversion: 1.10\nday: 2026-01-02\nempty: ''\ndb:\n  ports: [1, 2.5]\n  id: 0123\n",
		"v.tfvars": "version = 1.10\nday = \"2026-01-02\"\nempty = \"\"\ndb = { ports = [1, 2.5], id = \"0123\" }",
	}
	dir := folder(t, files)
	for file := range files {
		for _, c := range [][3]string{
			{"version", "string", `"1.10"`},
			{"version", "number", `1.1`},
			{"day", "any", `"2026-01-02"`},
			{"empty", "string", `""`},
			{"db", "any", `{"id":"0123","ports":[1,2.5]}`},
		} {
			if got := valueOf(t, InputOptions{Dir: dir, VarFiles: []string{file}}, c[0], c[1]); got != c[2] {
				t.Errorf("%s: %s as %s = %s, want %s", file, c[0], c[1], got, c[2])
			}
		}
	}
}

func TestYAMLKeepsAnchorsAndStandardTags(t *testing.T) {
	dir := folder(t, map[string]string{"v.yaml": "base: &base {a: !!str 1, b: !!float 2}\nx: !!map {<<: *base, c: '!quoted'}"})
	got := valueOf(t, InputOptions{Dir: dir, VarFiles: []string{"v.yaml"}}, "x", "any")
	if want := `{"a":"1","b":2,"c":"!quoted"}`; got != want {
		t.Errorf("x = %s, want %s", got, want)
	}
}

func TestNoDirMeansTheWorkingFolder(t *testing.T) {
	t.Chdir(folder(t, map[string]string{"terraform.tfvars": "x = 1"}))
	if got := valueOf(t, InputOptions{Terraform: true}, "x", "number"); got != "1" {
		t.Errorf("x = %s, want 1", got)
	}
}

func TestTextTakesTheInputsType(t *testing.T) {
	for _, c := range [][3]string{
		{"a=b,[c]", "string", `"a=b,[c]"`},
		{"", "string", `""`},
		{"True", "bool", `true`},
		{" 8 ", "number", `8`},
		{`["${a}"]`, "list(string)", `["${a}"]`},
		{`{a = 1}`, "object({a=number, b=optional(number, 2)})", `{"a":1,"b":2}`},
		{"plain", "any", `"plain"`},
		{"[1]", "any", `[1]`},
		{"[hunter2]", "list(string)", "a list(string) is written as JSON or HCL"},
		{strings.Repeat("[", 200_000), "any", "the text is over the nesting limit"},
	} {
		got := valueOf(t, InputOptions{Vars: []string{"x=" + c[0]}}, "x", c[1])
		if !strings.HasPrefix(got, c[2]) || strings.Contains(got, "hunter2") {
			t.Errorf("%.20s as %s = %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestTheStrongestSourceWins(t *testing.T) {
	dir := folder(t, map[string]string{
		"terraform.tfvars": "f = 2\ng = 2\ne = 2",
		"z.auto.tfvars":    "e = 3\nd = 3",
		"s.stack.toml":     "[inputs]\nd = 4\nc = 4",
		"one.json":         `{"b": 6, "a": 6}`,
	})
	stack, err := LoadStack(dir, "s")
	if err != nil {
		t.Fatal(err)
	}
	o := InputOptions{
		Dir: dir, Stack: stack, Terraform: true, Vars: []string{"a=0", "a=7"}, VarFiles: []string{"one.json"},
		Environ: []string{"TF_VAR_h=1", "TF_VAR_f=1", "ENGINE_INPUT_c=5", "ENGINE_INPUT_b=5"},
	}
	for name, want := range map[string]string{"a": "7", "b": "6", "c": "5", "d": "4", "e": "3", "f": "2", "h": "1", "i": "unset"} {
		if got := valueOf(t, o, name, "number"); got != want {
			t.Errorf("%s = %s, want %s", name, got, want)
		}
	}
	in, _ := LoadInputs(o)
	unused := in.Unused([]string{"a", "b", "d", "e", "f"}).Sorted()
	if len(unused) != 2 || unused[0].Warning || unused[0].Pos.String() != "s.stack.toml:3:1" || !unused[1].Warning {
		t.Errorf("want an error for c and a warning for g, got:\n%v", unused)
	}
}

func TestBadVarFilesNameThePlace(t *testing.T) {
	for file, c := range map[string][2]string{
		"twice.json":   {"{\"x\": 1,\n\"x\": 2}", "twice.json:2:1: Duplicate"},
		"twice.yaml":   {"x: 1\nx: 2", `"x" already defined at line 1`},
		"twice.toml":   {"x = 1\nx = 2", "twice.toml:2"},
		"bare.tfvars":  {"x = hunter2", "bare.tfvars:1:5: Variables not allowed"},
		"bare.json":    {`{"x": hunter2}`, "bare.json:1:7"},
		"list.yaml":    {"- hunter2", "must be a mapping"},
		"several.yaml": {"x: 1\n---\nx: 2", "more than one document"},
		"alias.yaml":   {"x: *hunter2", "starts with * and names no anchor"},
		"anchor.yaml":  {"x: &hunter2", "anchor.yaml:1:4: this is not a valid YAML var file: this anchor has no value"},
		"tag.yaml":     {"y: 1\nx: [!hunter2 ]", "tag.yaml:2:5: this is not a valid YAML var file: this tag is not known"},
		"misfit.yaml":  {"x: !!int hunter2", "does not fit its value"},
		"braces.yaml":  {"x: {{hunter2}}", "a key must be text"},
		"nan.toml":     {"x = nan", "nan.toml:1:1: bad value"},
		"nbsp.toml":    {"y = 1\nx =\u00a01", "nbsp.toml:2: this line holds a no-break space"},
		"curly.tfvars": {"x = “a”", "curly.tfvars:1: this line holds curly quotes"},
		"tab.yaml":     {"x:\n\ty: 1", "tab.yaml:2: this line is indented by a tab"},
		"comment.json": {"{\n  // why\n}", "comment.json:2: this is a comment"},
		"vars.txt":     {"x = 1", "does not tell its format"},
	} {
		o := InputOptions{Dir: folder(t, map[string]string{file: c[0]}), VarFiles: []string{file}}
		if got := valueOf(t, o, "x", "any"); !strings.Contains(got, c[1]) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s, want %s", file, got, c[1])
		}
	}
}

func TestBadStackFilesNameThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"paralelism = 3":                 "s.stack.toml:1:1: a stack file has no setting \"paralelism\"\n  Did you mean \"parallelism\"?",
		"\n[state]\n  uri = 'x'":         `s.stack.toml:3:3: a stack file has no setting "state.uri"`,
		"[State]\nurl = 'x'":             `Did you mean "state"?`,
		"state = 's3://b'":               "state must be a table",
		"parallelism = 0":                "at least 1",
		"parallelism = 'Auto'":           `a whole number, or "auto"`,
		"parallelism = ['auto']":         `a whole number, or "auto"`,
		"parallelism = '2'":              "a whole number",
		"[encryption]\nkey_id = 'alias'": "[encryption] has no type",
		"[inputs]\nenv = prod":           "s.stack.toml:2:7: this is not valid TOML",
	} {
		_, err := LoadStack(folder(t, map[string]string{"s.stack.toml": text}), "s")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOnlyTheDefaultStackNeedsNoFile(t *testing.T) {
	dir := folder(t, map[string]string{"prod.stack.toml": "", "v1.2.stack.toml": ""})
	const bad = "cannot name a stack"
	for name, want := range map[string]string{
		"default": "", "prod": "", "prd": `Did you mean "prod"?`, "v1.2": "", "v1.3": `Did you mean "v1.2"?`,
		"../x": bad, "..": bad, ".x": bad, "x.": bad, "a..b": bad, "prod.stack.toml": bad,
	} {
		_, err := LoadStack(dir, name)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestAnOverflowingNumberIsNotQuoted(t *testing.T) {
	for _, number := range []string{"73519e999", "7351973519735197351973519", "0x7351973519735197351973519"} {
		_, err := LoadStack(folder(t, map[string]string{"s.stack.toml": "[inputs]\npin = " + number}), "s")
		if err == nil || !strings.Contains(err.Error(), "s.stack.toml:2:") || strings.Contains(err.Error(), "73519") {
			t.Errorf("%s: got %v, want its place without its digits", number, err)
		}
	}
}
