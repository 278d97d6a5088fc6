package render

import (
	"io"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/markdown"
	"github.com/engine/engine/runtime"
)

// MarkdownBytes is the size of Markdown that fits a comment on a pull request.
const MarkdownBytes = markdown.DefaultMaxBytes

// PlanMarkdown writes the plan of the named project as at most maxBytes of Markdown.
func PlanMarkdown(w io.Writer, project string, plan *runtime.PlanFile, maxBytes int, style Style) error {
	scopeOf := func(string) cmdline.Scope { return style.Scope }
	return markdown.Plan(w, Part{Project: project, Plan: plan}, markdownOptions(maxBytes, style, scopeOf))
}

// PartsMarkdown is [PlanMarkdown] for a plan of several projects.
func PartsMarkdown(w io.Writer, parts []Part, maxBytes int, style Style) error {
	return markdown.Parts(w, parts, markdownOptions(maxBytes, style, style.Scope.Below))
}

func markdownOptions(maxBytes int, style Style, scopeOf func(string) cmdline.Scope) markdown.Options {
	return markdown.Options{Detail: style.Detail, ShowSensitive: style.ShowSensitive, MaxBytes: maxBytes, ScopeOf: scopeOf}
}
