package render

import (
	"io"

	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/cmd/internal/render/tfcli"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
)

// Plan writes a plan for review, ending with its summary. The plan's Warnings
// are left to [Diagnostics].
func Plan(w io.Writer, plan *runtime.PlanFile, style Style) error {
	p := newPrinter(w, style)
	p.heading(text.Plain, "Stack: "+plan.Stack)
	drift, otherDrift := review.RelevantDrift(plan, style.Detail, style.ShowSensitive)
	changes := review.Changes(plan, style.Detail, style.ShowSensitive)
	review.ListOnce(drift, changes)
	p.drift(drift, style)
	opened := len(drift) == 0
	open := func() {
		if !opened {
			p.heading(text.Plain, "Planned changes:")
			opened = true
		}
		p.paragraph()
	}
	if len(plan.Moves) > 0 {
		open()
		p.moves(plan.Moves)
	}
	if len(changes) > 0 {
		open()
		p.folds(changes, style)
	}
	p.outputChanges(plan, style)
	p.checks(plan)
	p.policies(plan)
	if style.Detail != Brief {
		p.recap("To be replaced:", plan, runtime.Replace)
		p.recap("To be destroyed:", plan, runtime.Destroy)
	}
	p.interrupted(review.PlanInterruptions(plan), style)
	if otherDrift != "" {
		p.paragraph()
		p.say(text.Purple, otherDrift)
	}
	if caveats := review.Caveats(plan); len(caveats) > 0 {
		p.paragraph()
		for _, caveat := range caveats {
			p.say(text.Yellow, caveat)
		}
	}
	summary := []string{review.Summary(plan)}
	if style.TerraformTotals {
		summary = tfcli.PlanSummary(plan)
	}
	for _, line := range summary {
		p.heading(text.Plain, line)
	}
	return p.Flush()
}

// Moves writes one line for each move.
func Moves(w io.Writer, moves []state.Move, style Style) error {
	p := newPrinter(w, style)
	p.moves(moves)
	return p.Flush()
}

// Refresh writes what a refresh saw and recorded.
func Refresh(w io.Writer, seen *runtime.PlanFile, style Style) error {
	p := newPrinter(w, style)
	style.Detail = Full // The state has changed, so no second run could show what was left out.
	p.drift(review.AllDrift(seen, style.Detail, style.ShowSensitive), style)
	p.outputChanges(seen, style)
	p.interrupted(review.PlanInterruptions(seen), style)
	if totals := review.DriftTotals(seen); totals != "" {
		p.heading(text.Plain, "Refresh: "+totals+". The state now records this.")
	} else {
		p.heading(text.Plain, "No drift.")
	}
	return p.Flush()
}

func (p *printer) folds(folds []review.Fold, style Style) {
	for i, f := range folds {
		if style.Detail == Brief {
			p.brief(f)
			continue
		}
		if i > 0 {
			p.paragraph()
		}
		p.fold(f)
	}
}

func (p *printer) fold(f review.Fold) {
	if f.Imports() {
		p.line(p.announce(review.Import, f.Name))
	}
	headings, members := f.Headings()
	for _, heading := range headings {
		p.line(p.announce(f.Action, heading))
	}
	for _, member := range members {
		p.say(text.Plain, "    "+member)
	}
	for _, note := range f.Notes {
		p.line("    ", p.Paint(f.Action.Tone, "# "+note))
	}
	p.diff(f.Lines)
}

func (p *printer) brief(f review.Fold) {
	p.line(p.announce(f.Action, f.Name), p.remarks(diff.Line{Text: f.Name, Note: f.Gist()}))
}

// announce returns the painted line that starts a step.
func (p *printer) announce(action review.Action, name string) string {
	return p.Paint(action.Tone.Strong(), action.String()) + " " + p.Paint(text.Bold, name)
}

func (p *printer) moves(moves []state.Move) {
	for _, m := range moves {
		p.line(p.Paint(text.Cyan.Strong(), "move"), " ", text.Clean(m.From.String()), " -> ", p.Paint(text.Bold, m.To.String()))
	}
}

func (p *printer) drift(folds []review.Fold, style Style) {
	if len(folds) > 0 {
		p.heading(text.Plain, "Changed outside the engine:")
		p.paragraph()
		p.folds(folds, style)
	}
}

func (p *printer) outputChanges(plan *runtime.PlanFile, style Style) {
	lines := review.Outputs(plan, style.ShowSensitive)
	if len(lines) == 0 {
		return
	}
	p.heading(text.Plain, "Changes to outputs:")
	if style.Detail != Brief {
		p.diff(style.Detail.Abridge(lines))
		return
	}
	for _, o := range plan.Outputs {
		if o.Decision != runtime.NoOp {
			p.line(p.announce(review.For(o.Decision), "output."+o.Name))
		}
	}
}

func (p *printer) checks(plan *runtime.PlanFile) {
	lines := review.Checks(plan)
	if len(lines) > 0 {
		p.heading(text.Plain, review.ChecksTitle)
	}
	for _, line := range lines {
		p.say(text.Plain, "    "+line)
	}
}

func (p *printer) policies(plan *runtime.PlanFile) {
	for _, section := range review.Policies(plan) {
		p.heading(text.Plain, section.Title)
		for _, line := range section.Lines {
			p.say(text.Plain, "    "+line)
		}
	}
}

// recap repeats the steps that delete something, next to where a reviewer decides.
func (p *printer) recap(title string, plan *runtime.PlanFile, d runtime.Decision) {
	first := true
	for _, s := range plan.Steps {
		if s.Decision != d {
			continue
		}
		if first {
			p.heading(text.Red, title)
			first = false
		}
		p.say(text.Plain, "    "+review.Name(s.Address, s.Deposed))
	}
}

func (p *printer) interrupted(all []review.Interruption, style Style) {
	for _, interruption := range all {
		lines := interruption.Explain(style.Scope)
		p.heading(text.Yellow, lines[0])
		for _, line := range lines[1:] {
			p.say(text.Plain, "    "+line)
		}
	}
}
