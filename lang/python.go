package lang

import (
	"slices"
	"strings"

	"github.com/engine/engine/internal/diag"
)

const (
	hintImport    = `There is no import. json, math and fn are predeclared, and load("./file.star", "name") reads another file.`
	hintException = "There are no exceptions. fail(message) stops the script, and require(condition, message) checks a value."
)

// pythonSyntax holds what to write for the Python that stops the parser, by how that begins.
var pythonSyntax = []struct{ start, hint string }{
	{"import ", hintImport},
	{"from ", hintImport},
	{"is ", "Write == or != in place of is and is not, as in x == None."},
	{"@", "There are no decorators. Define _name, and then write name = composite(_name)."},
	{"try:", hintException},
	{"raise ", hintException},
	{"class ", "There are no classes. Use a dict, struct(...) or a composite."},
	{"while ", "There is no while. Loop over range(n), and break."},
	{"del ", "There is no del. Use d.pop(key), or assign None to an argument."},
	{"**", "There is no ** operator. Use math.pow(x, y) or 1 << n, and a | b to merge dicts."},
}

// pythonNames holds what to write for names that Python or HCL has.
var pythonNames = map[string]string{
	"isinstance": `Compare the name of the type: type(x) == "string".`,
	"open":       "fn.file(path) reads a file, and std.resource.file writes one.",
	"sum":        "Write fn.sum(numbers).",
	"round":      "Write math.round(x).",
	"map":        "Write a comprehension: [f(x) for x in items].",
	"filter":     "Write a comprehension: [x for x in items if test(x)].",
	"true":       "Write True.",
	"false":      "Write False.",
	"null":       "Write None.",
	"var":        `Declare an input and keep its value: region = input("region").`,
	"resource":   `Resources belong to a provider: aws.resource.vpc("main", ...).`,
}

// withPythonHints says what to write where a script was refused for being Python.
func (c *compiler) withPythonHints(list diag.List) diag.List {
	for _, d := range list {
		if rest, ok := strings.CutPrefix(d.Summary, "undefined: "); ok {
			if name, _, _ := strings.Cut(rest, " "); pythonNames[name] != "" {
				d.Summary, d.Hint = "undefined: "+name, pythonNames[name]
			}
		} else if d.Code == "syntax" && d.Hint == "" {
			d.Hint = syntaxHint(c.p.Sources[d.Pos.File], d.Pos)
		}
	}
	return list
}

func syntaxHint(source string, pos diag.Pos) string {
	lines := strings.Split(source, "\n")
	if pos.Line < 1 || int(pos.Line) > len(lines) {
		return ""
	}
	// The parser points at the start or the end of the token that it did not expect.
	line := []rune(lines[pos.Line-1])
	at := max(0, min(int(pos.Col)-1, len(line)))
	before, after := string(line[:at]), string(line[at:])
	for _, habit := range pythonSyntax {
		if strings.HasPrefix(after, habit.start) || strings.HasSuffix(before, strings.TrimRight(habit.start, " :")) {
			return habit.hint
		}
	}
	formatted := func(quote string) bool {
		return strings.HasSuffix(before, quote) && strings.Contains(before, "f"+quote)
	}
	if slices.ContainsFunc([]string{`"`, `'`}, formatted) {
		return `There are no f-strings. Write "%s-web" % name or "{}-web".format(name); both work on late values.`
	}
	return ""
}
