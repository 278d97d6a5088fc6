package plan

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
)

// longText is the length from which equal texts are worth looking for.
const longText = 16 << 10

// A textPool lets the equal long texts of a plan share their memory. The file repeats a text
// in the program, in each version of its object, and in each attribute that echoes it.
type textPool struct{ texts sync.Map }

func (p *textPool) share(text string) string {
	if len(text) < longText {
		return text
	}
	first, _ := p.texts.LoadOrStore(text, text)
	shared, _ := first.(string)
	return shared
}

// shareIn shares the texts among the attributes of v, which has no marks.
func (p *textPool) shareIn(v cty.Value) cty.Value {
	switch {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		return cty.StringVal(p.share(v.AsString()))
	case v.Type().IsObjectType():
		return quick.MapElements(v, func(_, attribute cty.Value) cty.Value { return p.shareIn(attribute) })
	}
	return v
}
