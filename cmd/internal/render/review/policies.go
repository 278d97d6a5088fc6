package review

import (
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime"
)

// A Section is a title with the lines below it.
type Section struct {
	Title string
	Lines []string
}

// mostNamed is how many objects a line about one rule names.
const mostNamed = 10

// Policies says what a plan was checked against, and where a rule did not simply hold.
// The warnings of rules are among the plan's own.
func Policies(p *runtime.PlanFile) []Section {
	report := p.Policy
	if report == nil {
		return nil
	}
	sections := []Section{{CheckedAgainst(report), unchecked(report)}}
	if waiting := byRule(report, policy.Waiting, "waits for", awaited); len(waiting) > 0 {
		sections = append(sections, Section{"Rules that wait for apply:", waiting})
	}
	if len(report.Waivers) > 0 {
		sections = append(sections, Section{"Waivers:", waivers(report)})
	}
	return sections
}

// CheckedAgainst returns the sentence that names a plan's policies.
func CheckedAgainst(report *policy.Report) string {
	var names []string
	for _, one := range report.Policies {
		names = append(names, one.Name)
	}
	return "Checked against " + text.Count(report.Rules, "rule") + " of " + strings.Join(names, ", ") + "."
}

// PolicyFindings has a line for each way in which a rule did not simply hold, the gravest first.
func PolicyFindings(p *runtime.PlanFile) []string {
	report := p.Policy
	if report == nil {
		return nil
	}
	var lines []string
	for _, f := range report.Findings {
		if f.Status != policy.Warned {
			continue
		}
		subject := "the plan"
		if !f.Address.IsZero() {
			subject = Name(f.Address, f.Deposed)
		}
		lines = append(lines, f.Rule+" warns of "+subject+": "+strings.Join(strings.Fields(f.Text), " "))
	}
	for _, waiver := range waivers(report) {
		lines = append(lines, "waived: "+waiver)
	}
	return slices.Concat(lines, byRule(report, policy.Waiting, "waits for", awaited), unchecked(report))
}

// unchecked describes what rules could not look at.
func unchecked(report *policy.Report) []string {
	skipped := byRule(report, policy.Skipped, "passes over", func(f policy.Finding) string { return f.Address.Type + " (no field " + f.Text + ")" })
	idle := byRule(report, policy.Idle, "finds no provider for", func(f policy.Finding) string { return f.Text })
	return append(skipped, idle...)
}

func awaited(f policy.Finding) string {
	if f.Text == "" {
		return Name(f.Address, f.Deposed)
	}
	return f.Text + " of " + Name(f.Address, f.Deposed)
}

// byRule returns a line for each rule that has findings of that status.
func byRule(report *policy.Report, status policy.Status, verb string, describe func(policy.Finding) string) []string {
	var heads []string
	items := map[string][]string{}
	seen := map[[2]string]bool{}
	for _, f := range report.Findings {
		if f.Status != status {
			continue
		}
		head := f.Rule + " " + verb + " "
		if !f.Pos.IsZero() {
			head = f.Pos.String() + ": " + head
		}
		if items[head] == nil {
			heads = append(heads, head)
		}
		if item := describe(f); !seen[[2]string{head, item}] {
			seen[[2]string{head, item}] = true
			items[head] = append(items[head], item)
		}
	}
	lines := make([]string, len(heads))
	for i, head := range heads {
		lines[i] = head + text.UpTo(mostNamed, items[head])
	}
	return lines
}

func waivers(report *policy.Report) []string {
	var lines []string
	for _, w := range report.Waivers {
		line := w.Rule + " for " + w.Address.String()
		used := slices.ContainsFunc(report.Findings, func(f policy.Finding) bool {
			return f.Status == policy.Waived && f.Rule == w.Rule && w.Address.Contains(f.Address)
		})
		if !used {
			line += " (not needed by this plan)"
		}
		lines = append(lines, line+": "+strings.Join(strings.Fields(w.Reason), " "))
	}
	return lines
}
