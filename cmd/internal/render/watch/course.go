package watch

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/cmd/internal/render/progress"
	"github.com/engine/engine/cmd/internal/render/text"
)

// An Outcome is how a command ends.
type Outcome string

// The outcomes.
const (
	Complete    Outcome = "complete"
	Deferred    Outcome = "deferred"
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted"
)

// A course holds what is known of the run as a whole.
type course struct {
	// applying holds the projects that are, each with the reason if it starts no more steps.
	applying map[string]string
	// due holds when each of them is expected to end, if that can be told.
	due     map[string]time.Duration
	planned bool
	// began is when the first apply did, if begun is set.
	began time.Duration
	begun bool
	// applied says that an apply has had a result, and failed that one has had an error.
	applied, failed bool
	// questions counts those that wait for an answer.
	questions int
	refused   bool
	outcome   Outcome
	facts     []fact
}

// A fact is one entry in the page's list about the whole run. Without a Value it is a
// clock, which shows the time that has passed Since, or that is left Until, in milliseconds.
type fact struct {
	Label string `json:"label"`
	Value string `json:"value,omitempty"`
	Since int64  `json:"since,omitempty"`
	Until int64  `json:"until,omitempty"`
}

func (c *course) addPlan(title, summary string) {
	c.planned = true
	c.facts = append(c.facts, fact{Label: text.Clean(title), Value: strings.TrimSuffix(strings.TrimPrefix(summary, "Plan: "), ".")})
}

func (c *course) begin(project string, at time.Duration) {
	c.applying[project] = ""
	if !c.begun {
		c.begun = true
		c.began = at
	}
}

// foretell takes the time that a project has left, which is zero if that cannot be told.
func (c *course) foretell(project string, at, left time.Duration) {
	delete(c.due, project)
	if left > 0 {
		c.due[project] = at + left
	}
}

func (c *course) addChain(project string, chain progress.Chain) {
	if chain.Summary != "" {
		c.facts = append(c.facts, fact{Label: labelIn("Longest chain", project), Value: chain.Summary + "\n" + strings.Join(chain.Links, "\n")})
	}
}

// labelIn names the project, if it is one of several.
func labelIn(label, project string) string {
	if project == "" {
		return label
	}
	return label + " in " + text.Clean(project)
}

// A runReport is a course as the page's script reads it.
type runReport struct {
	Status      string `json:"status"`
	Headline    string `json:"headline"`
	Explanation string `json:"explanation,omitempty"`
	Ended       bool   `json:"ended,omitempty"`
	Facts       []fact `json:"facts"`
}

func (c *course) report() runReport {
	report := c.present()
	if c.outcome != "" {
		report = c.final()
	}
	report.Facts = []fact{}
	if c.begun {
		report.Facts = append(report.Facts, fact{Label: "Elapsed", Since: c.began.Milliseconds()})
	}
	for _, project := range slices.Sorted(maps.Keys(c.due)) {
		report.Facts = append(report.Facts, fact{Label: labelIn("Time left", project), Until: c.due[project].Milliseconds()})
	}
	report.Facts = append(report.Facts, c.facts...)
	return report
}

func (c *course) present() runReport {
	reasons := slices.Sorted(maps.Values(c.applying))
	switch {
	case c.questions > 0:
		return runReport{Status: "asking", Headline: "Waiting for approval", Explanation: "Answer in the terminal. This page only shows the run."}
	case len(reasons) > 0 && reasons[0] != "":
		return runReport{Status: "stopping", Headline: "Stopping", Explanation: "No more steps start: " + reasons[0] + ". Those that are running may finish."}
	case c.planned:
		return runReport{Status: "applying", Headline: "Applying"}
	}
	return runReport{Status: "planning", Headline: "Planning", Explanation: "The plan appears here once it is made."}
}

func (c *course) final() runReport {
	report := runReport{Status: string(c.outcome), Ended: true, Explanation: "The engine has exited, so this page cannot be reloaded."}
	switch {
	case c.outcome == Complete:
		report.Headline = "Apply complete"
	case c.outcome == Deferred:
		report.Headline = "Deferred work remains"
	case c.outcome == Interrupted:
		report.Headline = "Interrupted"
	case c.refused && !c.failed:
		report.Status = "declined"
		report.Headline = "Not approved"
	case c.applied:
		report.Headline = "Apply failed"
	default:
		report.Headline = "Failed before any step ran"
	}
	return report
}
