package graph

import (
	"slices"

	"github.com/engine/engine/runtime"
)

// Round is the kind of the vertex between two rounds of one project.
const Round = "round"

// WithRound returns g followed by a later round of a project, whose name is empty if it runs
// alone. Step i of the plan is the vertex start + i. The round's first steps need a vertex
// with that title, which in turn needs the last of what the project had before.
func (g Graph) WithRound(project, title string, p *runtime.PlanFile) (longer Graph, start int) {
	longer = slices.Clone(g)
	between := longer.add(Vertex{Kind: Round, Name: title, Project: project, Needs: g.lastOf(project)})
	start = len(longer)
	for _, v := range OfPlan(p) {
		for i, need := range v.Needs {
			v.Needs[i] = start + need
		}
		if len(v.Needs) == 0 {
			v.Needs = []int{between}
		}
		v.Project = project
		if project != "" && v.Name != "" {
			v.Name = project + ": " + v.Name
		}
		longer.add(v)
	}
	return longer, start
}

// lastOf returns the vertices of a project that no other of them needs.
func (g Graph) lastOf(project string) []int {
	needed := make([]bool, len(g))
	for _, v := range g {
		if v.Project == project {
			for _, need := range v.Needs {
				needed[need] = true
			}
		}
	}
	last := []int{}
	for _, v := range g {
		if v.Project == project && !needed[v.ID] {
			last = append(last, v.ID)
		}
	}
	return last
}
