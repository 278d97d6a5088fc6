package markdown

import (
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
)

const indent = "    "

// A document is all that the comment would say if it had room.
type document struct {
	Options
	head string

	projects, destroys, replacements, policies, notices       section
	updates, creates, others, moves, outputs, drift, warnings section
	checks                                                    section
}

func newDocument(options Options) *document {
	return &document{
		Options:      options,
		projects:     section{title: "Projects", urgent: true},
		destroys:     section{title: "To destroy", urgent: true},
		replacements: section{title: "To replace", urgent: true},
		policies:     section{title: "Policy findings", urgent: true},
		notices:      section{title: "Notices", urgent: true},
		updates:      section{title: "To update"},
		creates:      section{title: "To create"},
		others:       section{title: "Other steps"},
		moves:        section{title: "Moves"},
		outputs:      section{title: "Outputs"},
		drift:        section{title: "Changed outside the engine"},
		checks:       section{title: "Checks"},
		warnings:     section{title: "Warnings"},
	}
}

// sections returns those that have entries, in the order in which they are written.
func (d *document) sections() []*section {
	all := []*section{
		&d.projects, &d.destroys, &d.replacements, &d.policies, &d.notices,
		&d.updates, &d.creates, &d.others, &d.moves, &d.outputs, &d.drift, &d.checks, &d.warnings,
	}
	return slices.DeleteFunc(all, func(s *section) bool { return len(s.entries) == 0 })
}

// add adds what there is to say of one plan. Each entry starts with prefix.
func (d *document) add(part review.Part, prefix string) {
	plan := part.Plan
	for _, f := range review.Changes(plan, d.Detail, d.ShowSensitive) {
		d.sectionOf(f.Steps[0].Decision).add(d.foldEntry(f, prefix))
	}
	for _, m := range plan.Moves {
		d.moves.addLine("move " + prefix + m.From.String() + " -> " + m.To.String())
	}
	d.addOutputs(plan, prefix)
	drift, otherDrift := review.RelevantDrift(plan, d.Detail, d.ShowSensitive)
	for _, f := range drift {
		d.drift.add(d.foldEntry(f, prefix))
	}
	for _, finding := range review.PolicyFindings(plan) {
		d.policies.addLine("! " + prefix + finding)
	}
	for _, interruption := range review.PlanInterruptions(plan) {
		d.notices.addProse(prefix + strings.Join(interruption.Explain(d.ScopeOf(part.Project)), "\n"))
	}
	if otherDrift != "" {
		d.notices.addProse(prefix + otherDrift)
	}
	for _, caveat := range review.Caveats(plan) {
		d.notices.addProse(prefix + caveat)
	}
	if plan.Policy != nil {
		d.checks.addLine(indent + prefix + review.CheckedAgainst(plan.Policy))
	}
	for _, check := range review.Checks(plan) {
		d.checks.addLine(indent + prefix + "At apply: " + check)
	}
	for _, warning := range plan.Warnings {
		d.warnings.addProse(prefix + cmdline.Reword(warning).Error())
	}
}

func (d *document) sectionOf(decision runtime.Decision) *section {
	switch decision {
	case runtime.Destroy:
		return &d.destroys
	case runtime.Replace:
		return &d.replacements
	case runtime.Update:
		return &d.updates
	case runtime.Create:
		return &d.creates
	}
	return &d.others
}

func (d *document) foldEntry(f review.Fold, prefix string) entry {
	start := f.Action.String() + " " + prefix
	short := start + f.Names()
	if gist := f.Gist(); gist != "" {
		short += "  # " + gist
	}
	var lines []string
	if f.Imports() {
		lines = append(lines, review.Import.String()+" "+prefix+f.Name)
	}
	headings, members := f.Headings()
	for _, heading := range headings {
		lines = append(lines, start+heading)
	}
	for _, member := range members {
		lines = append(lines, indent+member)
	}
	for _, note := range f.Notes {
		lines = append(lines, indent+"# "+note)
	}
	return d.entry(len(f.Steps), short, append(lines, diffLines(f.Lines)...))
}

func (d *document) addOutputs(plan *runtime.PlanFile, prefix string) {
	for _, o := range plan.Outputs {
		lines := review.Outputs(&runtime.PlanFile{Outputs: []runtime.OutputChange{o}}, d.ShowSensitive)
		if len(lines) > 0 {
			heading := review.For(o.Decision).String() + " " + prefix + "output." + o.Name
			d.outputs.add(d.entry(1, heading, append([]string{heading}, diffLines(d.Detail.Abridge(lines))...)))
		}
	}
}

func (d *document) entry(count int, short string, long []string) entry {
	if d.Detail == review.Brief {
		return entry{count: count, short: block(short), long: block(short)}
	}
	return entry{count: count, short: block(short), long: block(long...) + "\n"}
}

// diffLines puts each sign first, where a viewer looks for it to colour the line.
func diffLines(lines []diff.Line) []string {
	out := make([]string, len(lines))
	for i, l := range lines {
		parts := []string{l.Text}
		if l.Forces {
			parts = append(parts, "# forces replacement")
		}
		if l.Note != "" {
			parts = append(parts, "# "+l.Note)
		}
		if l.Text == "" {
			parts = parts[1:]
		}
		out[i] = string(l.Op) + "   " + strings.Repeat(indent, l.Depth) + strings.Join(parts, "  ")
	}
	return out
}

// block joins lines, none of which can then hold a line break of its own.
func block(lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(text.Clean(line) + "\n")
	}
	return b.String()
}
