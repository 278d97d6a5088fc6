// Package markdown writes plans as one comment for a pull request, within a number of bytes.
//
// Users' text appears only in code: in the code spans of the title, and in fenced blocks. No
// line of a block can end it, since each starts with a sign, a word of ours or four spaces.
package markdown

import (
	"fmt"
	"io"
	"strings"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
)

// DefaultMaxBytes leaves a little of the 65,536 characters that a comment on GitHub holds.
const DefaultMaxBytes = 65_000

// Options shape the comment.
type Options struct {
	Detail        review.Detail
	ShowSensitive bool
	MaxBytes      int
	// ScopeOf completes the commands that are suggested for a project.
	ScopeOf func(project string) cmdline.Scope
}

// Plan writes the plan of one project. It writes nothing if not even the totals fit.
func Plan(w io.Writer, part review.Part, options Options) error {
	doc := newDocument(options)
	doc.head = title(code(part.Project), part.Plan.Stack, review.Summary(part.Plan))
	doc.add(part, "")
	return doc.write(w)
}

// Parts is [Plan] for several projects. They share the sections, so that whatever is
// destroyed in any of them comes first.
func Parts(w io.Writer, parts []review.Part, options Options) error {
	doc := newDocument(options)
	doc.head = title(text.Count(len(parts), "project"), parts[0].Plan.Stack, review.SummaryOfAll(parts))
	for _, part := range parts {
		doc.projects.addLine(indent + part.Project + ": " + review.Summary(part.Plan))
		doc.add(part, part.Project+": ")
	}
	return doc.write(w)
}

func title(what, stack, totals string) string {
	return fmt.Sprintf("### Plan for %s, stack %s\n\n**%s**\n", what, code(stack), totals)
}

// code returns s as a code span, whose backticks outnumber any run of them in s.
func code(s string) string {
	s = text.Clean(s)
	if s != "" && !strings.Contains(s, "`") {
		return "`" + s + "`"
	}
	ticks := strings.Repeat("`", strings.Count(s, "`")+1)
	return ticks + " " + s + " " + ticks
}
