package lookup

import (
	"math"
	"regexp"
	"strings"
	"sync"

	star "go.starlark.net/syntax"
)

// docstring returns the string that a file or function begins with, without its margin.
func docstring(body []star.Stmt) string {
	if len(body) == 0 {
		return ""
	}
	first, ok := body[0].(*star.ExprStmt)
	if !ok {
		return ""
	}
	text, _ := stringOf(first.X)
	return Unindent(text)
}

// Unindent returns a docstring without its margin.
func Unindent(text string) string {
	lines := strings.Split(text, "\n")
	margin := math.MaxInt
	for _, line := range lines[1:] {
		if strings.TrimSpace(line) != "" {
			margin = min(margin, indentOf(line))
		}
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(margin, indentOf(lines[i])):]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// argumentEntry matches "name: text" and "name (type): text".
var argumentEntry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\**(\w+)\s*(?:\(.*?\))?:(.*)$`) })

// cutArguments takes the section that describes the parameters out of a docstring:
//
//	Args:
//	    size: How many there are. An entry goes on in lines
//	        that are indented further.
func cutArguments(doc string) (rest string, described map[string]string) {
	described = map[string]string{}
	var kept []string
	var inSection bool
	var name string
	var entryIndent int
	for line := range strings.SplitSeq(doc, "\n") {
		text := strings.TrimSpace(line)
		entry := argumentEntry().FindStringSubmatch(text)
		switch {
		case text == "Args:" || text == "Arguments:":
			inSection = true
			name = ""
		case inSection && text == "":
		case inSection && name != "" && indentOf(line) > entryIndent:
			described[name] = strings.TrimSpace(described[name] + " " + text)
		case inSection && entry != nil && indentOf(line) > 0:
			name = entry[1]
			entryIndent = indentOf(line)
			described[name] = strings.TrimSpace(entry[2])
		default:
			inSection = false
			kept = append(kept, line)
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n")), described
}
