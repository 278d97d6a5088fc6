package runtime

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// priorValue is the world before the run: resources and actions as state has
// them, with data sources read and ephemerals opened afresh. It configures
// providers for reads and deletes, and fetches only what it is asked for.
func (r *run) priorValue(w *world, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
	return w.pulled.get(instanceKey{id, frame}, func() (cty.Value, error) {
		s, err := r.declaredSite(id, frame)
		if err != nil {
			return cty.NilVal, err
		}
		old := r.snap.Object(s.Address, "")
		switch kind := s.node.Kind; {
		case kind == stateref.Data, kind == stateref.Ephemeral:
			return w.fetch(s)
		case old == nil:
			return w.absent(s)
		case kind == stateref.Action:
			if v, ok := r.storedValue(s, old); ok {
				return v, nil
			}
			return w.absent(s)
		}
		c, err := w.conn(s.provider)
		if err != nil || c == nil {
			return s.unknown(), err
		}
		now, err := r.load(s, c, old)
		if err != nil || now.gone {
			return s.unknown(), err
		}
		return now.value, nil
	})
}
