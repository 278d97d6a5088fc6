package review

import (
	"slices"

	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/runtime"
)

// DriftOf returns the action of a step whose object drifted or is gone.
func DriftOf(s *runtime.Step) Action {
	if s.Gone {
		return Gone
	}
	return Drifted
}

// Drift describes what happened to a step's object outside the engine.
func Drift(s *runtime.Step, showSensitive bool) Item { return compareDrift(s, showSensitive).item() }

func compareDrift(s *runtime.Step, showSensitive bool) comparison {
	c := comparison{head: Item{Action: DriftOf(s), Name: nameOf(s)}}
	if s.Gone {
		return c
	}
	c.before, c.after, _ = Values(s)
	c.options = diff.Options{ShowSensitive: showSensitive, FoldBlanks: true}
	// If blanks are all that changed, they are what there is to show.
	c.options.FoldBlanks = slices.ContainsFunc(c.item().Lines, func(l diff.Line) bool { return l.Op != diff.Keep })
	return c
}

// AllDrift describes every object that changed outside the engine.
func AllDrift(p *runtime.PlanFile, detail Detail, showSensitive bool) []Fold {
	return foldDrift(drifted(p), detail, showSensitive)
}

func drifted(p *runtime.PlanFile) []*runtime.Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(s *runtime.Step) bool { return !s.Drifted && !s.Gone })
}

func foldDrift(steps []*runtime.Step, detail Detail, showSensitive bool) []Fold {
	return fold(steps, detail, func(s *runtime.Step) comparison { return compareDrift(s, showSensitive) })
}
