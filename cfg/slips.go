package cfg

import (
	"regexp"
	"strings"

	"github.com/engine/engine/internal/diag"
)

// slips are what editors and web pages put in a file, and a parser's message does not name.
var slips = []struct {
	formats string
	pattern string
	note    string
}{
	{".toml .json .yaml .yml .tfvars", "(?m)^```", "this is a Markdown fence; delete it"},
	{".toml .json .yaml .yml .tfvars", `\x{a0}`, "this line holds a no-break space; type a plain one"},
	{".toml .json .tfvars", `[=:] *[“”‘’]`, "this line holds curly quotes; type straight ones"},
	{".yaml .yml", `(?m)^ *\t`, "this line is indented by a tab; YAML needs spaces"},
	{".json", `(?m)^[ \t]*(//|#|/\*)`, "this is a comment, which JSON does not allow"},
}

// noteSlips adds to a parser's error the likely causes that the text shows.
func noteSlips(err error, format, file, text string) error {
	problems := diag.From(err)
	if len(problems) == 0 {
		return nil
	}
	for _, slip := range slips {
		if at := regexp.MustCompile(slip.pattern).FindStringIndex(text); at != nil && strings.Contains(slip.formats, format) {
			line := int32(strings.Count(text[:at[0]], "\n") + 1)
			problems[0].Related = append(problems[0].Related, diag.Note{Pos: diag.Pos{File: file, Line: line}, Text: slip.note})
		}
	}
	return problems
}
