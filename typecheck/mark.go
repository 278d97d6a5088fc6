package typecheck

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
)

// A Mark is a cty mark that follows a value through every expression.
type Mark string

const (
	// Sensitive values are stored, and masked wherever they would be shown.
	Sensitive Mark = "sensitive"
	// Ephemeral values are masked too, and never reach a plan or state.
	Ephemeral Mark = "ephemeral"
)

// Unmark returns v without any mark, and the sorted paths of its sensitive parts.
func Unmark(v cty.Value) (cty.Value, []Path) {
	if !quick.Marked(v) {
		return v, nil
	}
	plain, marks := v.UnmarkDeepWithPaths()
	var paths []Path
	for _, m := range marks {
		if m.Marks.Has(Sensitive) {
			paths = append(paths, Path(m.Path))
		}
	}
	slices.SortFunc(paths, func(a, b Path) int { return strings.Compare(a.String(), b.String()) })
	return plain, paths
}

// MarkSensitive marks the parts of v at paths. An attribute and a map key of the
// same name are one step, since conversion turns each into the other. A path
// that meets an unknown or a set marks that; one that leads nowhere is dropped.
func MarkSensitive(v cty.Value, paths []Path) cty.Value {
	if len(paths) == 0 {
		return v
	}
	v, marks := v.Unmark()
	below := map[string][]Path{}
	for _, p := range paths {
		if len(p) == 0 || !v.IsKnown() || v.Type().IsSetType() {
			return v.WithMarks(marks).Mark(Sensitive)
		}
		name := stepName(p[0])
		below[name] = append(below[name], p[1:])
	}
	return quick.MapElements(v, func(key, elem cty.Value) cty.Value {
		return MarkSensitive(elem, below[stepName(cty.IndexStep{Key: key})])
	}).WithMarks(marks)
}

func stepName(step cty.PathStep) string {
	if attr, ok := step.(cty.GetAttrStep); ok {
		return attr.Name
	}
	index, _ := step.(cty.IndexStep)
	if plainKey(index.Key) && index.Key.Type() == cty.String {
		return index.Key.AsString()
	}
	return strings.Trim(Path{step}.String(), "[]")
}
