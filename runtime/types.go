package runtime

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/libraries"
)

// sharedTypes lets the values of a schema share one type, which halves their size.
// Where the schema leaves a type open, values are mostly like the one before.
type sharedTypes struct {
	last sync.Map // *libraries.Schema to cty.Type
}

func (t *sharedTypes) share(schema *libraries.Schema, v cty.Value) cty.Value {
	if last, ok := t.last.Load(schema); ok {
		if shared, equal := quick.Share(v, last.(cty.Type)); equal {
			return shared
		}
	}
	t.last.Store(schema, v.Type())
	return v
}
