package syntax_test

import (
	"strings"
	"testing"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/syntax"
)

func TestBadFilesAreRefusedWithAPlace(t *testing.T) {
	for src, want := range map[string]string{
		"x = 1\ny = (1 +* 2)":                                   "f.star:2:",
		strings.Repeat("#", 16<<20+1):                           "f.star: the file is over the source size limit",
		"x = " + strings.Repeat("[", 100_000):                   "nesting limit",
		"\nx = 1" + strings.Repeat("+1", 5000):                  "f.star:2:3: the code is over the nesting limit",
		"\nx" + strings.Repeat(".a", 5000):                      "nesting limit",
		"if 0: pass\n" + strings.Repeat("elif 0: pass\n", 6000): "nesting limit",
	} {
		if _, err := syntax.Parse("f.star", src); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives %v, want %s", src, err, want)
		}
	}
}

func TestPythonThatStarlarkLacksGetsAHint(t *testing.T) {
	for src, want := range map[string]string{
		"x = 1\nprint(f'a {x}')": "no f-strings",
		"x = ['of' 'b']":         "side by side",
		"y = x is None":          "x == None",
		"import os":              "load(",
		"f(from=1)":              "from_",
		"x.from":                 "from_",
		"try:\n  pass":           "no exceptions",
		"raise x":                "fail(",
		"any(x for x in y)":      "Add brackets",
		"x = 2 ** 8":             "math.pow",
		"x = {**a, **b}":         "a | b",
		"x = 1 < y < 3":          "do not chain",
		"@composite":             "composite(_name)",
		"del x[0]":               "pop(",
		"class A: pass":          "no classes",
		"from a import b":        "load(",
		"assert x":               "require(",
	} {
		_, err := syntax.Parse("f.star", src)
		if err == nil || !strings.Contains(diag.From(err)[0].Hint, want) {
			t.Errorf("%q gives %v, want a hint with %q", src, err, want)
		}
	}
}

func TestIncomplete(t *testing.T) {
	for src, want := range map[string]bool{
		"x = 1": false, "": false, "x = )": false, "x = [1,": true, "x = '''a": true,
		"def f():": true, "def f():\n  pass\n": true, "def f():\n  pass\n\n": false,
	} {
		if got := syntax.Incomplete(src); got != want {
			t.Errorf("Incomplete(%q) = %v", src, got)
		}
	}
}
