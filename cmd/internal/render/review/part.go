package review

import "github.com/engine/engine/runtime"

// A Part is one project's plan in a plan of several.
type Part struct {
	Project string
	// After names the parts whose outputs it reads, which come earlier in the list.
	After []string
	Plan  *runtime.PlanFile
}

// SummaryOfAll is [Summary] for all the parts together.
func SummaryOfAll(parts []Part) string {
	var all runtime.PlanFile
	for _, part := range parts {
		all.Steps = append(all.Steps, part.Plan.Steps...)
		all.Moves = append(all.Moves, part.Plan.Moves...)
		all.Outputs = append(all.Outputs, part.Plan.Outputs...)
		all.Options.RefreshOnly = part.Plan.Options.RefreshOnly // The parts were planned with the same flags.
	}
	return Summary(&all)
}
