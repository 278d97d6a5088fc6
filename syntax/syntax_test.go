package syntax_test

import (
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/syntax"
)

func TestBadFilesAreRefusedWithAPlace(t *testing.T) {
	for src, want := range map[string]string{
		"x = 1\ny = (1 +* 2)":                                   "f.star:2:",
		strings.Repeat("#", syntax.MaxFileBytes+1):              "f.star: the file is over the source size limit",
		"x = " + strings.Repeat("[", 100_000):                   "nesting limit",
		"\nx = 1" + strings.Repeat("+1", syntax.MaxDepth):       "f.star:2:3: the code is over the nesting limit",
		"\nx" + strings.Repeat(".a", syntax.MaxDepth):           "nesting limit",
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

// Lifting must leave a file as valid, or as invalid, as it was.
func FuzzLift(f *testing.F) {
	for _, src := range []string{
		"a, b += 1", "f(x) = 1", "-x += 1", "[x + 1] = y", "f(a=1, a=2)", "f(*a, b)", "while x: pass", "return 1", "x = [y for 1 in z]",
		"a.b[c].d |= {e: f for e, (f, g) in h if i}", "def f(a, *, b=1 or 2, **k): k[a:] = lambda: -a",
	} {
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		valid := func(lift bool) bool {
			file, err := syntax.Parse("f.star", src)
			if err != nil {
				return false
			}
			if lift {
				syntax.Lift(file)
			}
			_, err = starlark.FileProgram(file, func(string) bool { return true })
			return err == nil
		}
		if before, after := valid(false), valid(true); before != after {
			t.Errorf("valid before lifting: %v, after: %v", before, after)
		}
	})
}
