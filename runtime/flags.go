package runtime

import (
	"cmp"

	"github.com/engine/engine/runtime/internal/order"
	"github.com/engine/engine/state"
)

// flagsOf returns the flags that govern an object in state. Its own declaration
// outranks what is stored. A namesake can only pass on a protection that it gains now.
func (r *run) flagsOf(slot order.Slot, old *state.Object) flags {
	l := r.lifecycle(&site{Slot: slot})
	f := flags{old.CreateBeforeDestroy || l.CreateBeforeDestroy || slot.Deposed != "", old.PreventDestroy, old.Retain}
	if r.declared.owner(slot.Address) != 0 {
		f.PreventDestroy, f.Retain = flagOr(l.PreventDestroy, f.PreventDestroy), flagOr(l.Retain, f.Retain)
	} else if id := r.declared.sibling(slot.Address); id != 0 {
		had := cmp.Or(r.snap.Object(r.program.Address(r.program.Node(id), nil), ""), &state.Object{})
		f.PreventDestroy = f.PreventDestroy || flagOr(l.PreventDestroy, false) && !had.PreventDestroy
		f.Retain = f.Retain || flagOr(l.Retain, false) && !had.Retain
	}
	return f
}

func flagOr(declared *bool, stored bool) bool {
	if declared == nil {
		return stored
	}
	return *declared
}

type flags struct {
	CreateBeforeDestroy bool `json:"create_before_destroy,omitempty"`
	PreventDestroy      bool `json:"prevent_destroy,omitempty"`
	Retain              bool `json:"retain,omitempty"`
}

func (f flags) setOn(o *state.Object) {
	o.CreateBeforeDestroy, o.PreventDestroy, o.Retain = f.CreateBeforeDestroy, f.PreventDestroy, f.Retain
}

func changedFlags(old, now *state.Object) map[string]bool {
	if old == nil || old.PreventDestroy == now.PreventDestroy && old.Retain == now.Retain {
		return nil
	}
	changed := map[string]bool{}
	if old.PreventDestroy != now.PreventDestroy {
		changed["prevent_destroy"] = now.PreventDestroy
	}
	if old.Retain != now.Retain {
		changed["retain"] = now.Retain
	}
	return changed
}
