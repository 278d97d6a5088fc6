package tfjson

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/engine/engine/cmd/internal/render/trace"
	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/runtime"
)

// A relevantAttribute is a part of an object that a change rests on. Tools use these to
// tell the drift that matters from the rest.
type relevantAttribute struct {
	Resource  string `json:"resource"`
	Attribute []any  `json:"attribute"`
}

// relevantAttributes lists what the plan's changed objects and outputs are made from.
func relevantAttributes(p *runtime.PlanFile) []relevantAttribute {
	distinct := map[string]relevantAttribute{}
	for _, a := range trace.OfPlan(p) {
		described := relevantAttribute{a.Resource, pathOf(a.Path)}
		distinct[fmt.Sprintf("%s %q", described.Resource, described.Attribute)] = described
	}
	var all []relevantAttribute
	for _, key := range slices.Sorted(maps.Keys(distinct)) {
		all = append(all, distinct[key])
	}
	return all
}

func pathOf(steps hcl.Traversal) []any {
	path := []any{}
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			path = append(path, step.Name)
		case hcl.TraverseIndex:
			if key := value.Of(step.Key); key.Kind == value.Number {
				path = append(path, json.Number(key.Text))
			} else {
				path = append(path, key.Text)
			}
		}
	}
	return path
}
