package planning

import (
	"maps"

	"github.com/engine/engine/runtime/internal/plan"
)

// fewestCopiesSaved is how many entries of state sightings must save. So many take about half
// a megabyte. 100 objects that each watch the same 104 instances save 99 × 104.
const fewestCopiesSaved = 10_000

// spellOutSightings gives each step its own copy of what its triggers see, unless sharing saves
// much. The first release refuses a state or a plan that has a sighting, and a team that still
// runs it must not be locked out of a stack to save a few kilobytes.
func spellOutSightings(steps []*plan.Step) {
	if copiesSaved(steps) >= fewestCopiesSaved {
		return
	}
	for _, step := range steps {
		work := plan.WorkOf(step)
		if len(work.Sightings) == 0 {
			continue
		}
		seen := map[string]string{}
		maps.Copy(seen, work.Seen)
		for _, sighting := range work.Sightings {
			maps.Copy(seen, sighting.Changes)
		}
		work.Seen = seen
		work.Sightings = nil
	}
}

func copiesSaved(steps []*plan.Step) (saved int) {
	stored := map[string]bool{}
	for _, step := range steps {
		for _, sighting := range plan.WorkOf(step).Sightings {
			if stored[sighting.ID] {
				saved += len(sighting.Changes)
			}
			stored[sighting.ID] = true
		}
	}
	return saved
}
