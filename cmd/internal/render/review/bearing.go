package review

import (
	"slices"

	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/cmd/internal/render/trace"
	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/stateref"
)

// RelevantDrift describes the drift that bears on a plan: that of an object which is gone or
// has a step, or of an attribute from which a change is made. It also returns a sentence
// that counts the rest, if there is any.
func RelevantDrift(p *runtime.PlanFile, detail Detail, showSensitive bool) (folds []Fold, rest string) {
	all := drifted(p)
	if len(all) == 0 || detail == Full || p.Options.RefreshOnly || slices.ContainsFunc(p.Steps, hasUntracedCause) {
		return foldDrift(all, detail, showSensitive), ""
	}
	sources := sourcesOf(p)
	var relevant []*runtime.Step
	var others []stateref.Address
	for _, s := range all {
		if _, shown := Of(s); shown || s.Gone || sources.driftedIn(s) {
			relevant = append(relevant, s)
		} else {
			others = append(others, s.Address)
		}
	}
	if len(others) > 0 {
		rest = "Drift in " + text.Count(len(others), "object") + " has no bearing on this plan, and -full shows it: " + text.Some(others) + "."
	}
	return foldDrift(relevant, detail, showSensitive), rest
}

// hasUntracedCause reports whether a step follows from something other than arguments. A trace
// does not find what that was made from, so any drift may be the reason.
func hasUntracedCause(s *runtime.Step) bool {
	return s.Cause == runtime.CauseDroppedKey || s.Cause == runtime.CauseDisabled || s.Cause == runtime.CauseTriggered
}

// sources holds the attributes from which a plan's changes are made, under the address of their
// object, which may lack keys. An empty name stands for the whole object.
type sources map[stateref.Address][]string

func sourcesOf(p *runtime.PlanFile) sources {
	found := sources{}
	for _, a := range trace.Sources(p) {
		address, err := stateref.Parse(a.Resource)
		if err != nil {
			continue // No object has such a key.
		}
		// A trace may know the keys of some calls and not of others, so it is taken to know none.
		address = address.Template().WithKey(address.Key)
		if !slices.Contains(found[address], a.Name()) {
			found[address] = append(found[address], a.Name())
		}
	}
	return found
}

// driftedIn reports whether the drift of a step's object is in one of the sources.
func (all sources) driftedIn(s *runtime.Step) bool {
	template := s.Address.Template()
	names := slices.Concat(all[template], all[template.WithKey(s.Address.Key)])
	if len(names) == 0 {
		return false
	}
	stored, now, _ := Values(s)
	return slices.ContainsFunc(names, func(name string) bool { return name == "" || !value.Equal(stored.Get(name), now.Get(name)) })
}
