package document

import (
	"slices"

	"github.com/engine/engine/cmd/internal/lookup"
	"github.com/engine/engine/syntax"
)

// Composite describes the composite that the top level assigns to name.
func (d *Document) Composite(name string) (lookup.Composite, bool) {
	all := d.composites()
	if i := slices.IndexFunc(all, func(c lookup.Composite) bool { return c.Name == name }); i >= 0 {
		return all[i], true
	}
	return lookup.Composite{}, false
}

// findComposites does without the statements that do not parse, such as the one being typed.
func (d *Document) findComposites() []lookup.Composite {
	var sound []byte
	for _, s := range d.Statements {
		text := d.Text[s.Start:s.End] + "\n"
		if _, err := syntax.Parse(d.Path, text); err == nil {
			sound = append(sound, text...)
		}
	}
	found, _ := lookup.Composites(d.Path, string(sound)) // If even that fails, there is nothing to describe.
	return found
}
