package ahead

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A read is that of one stored object, as the type that its address names.
type read struct {
	slot     stateref.Slot
	node     ir.NodeID // zero for an orphan
	provider *provider.Provider
	old      *state.Object

	// The Reader's lock guards these two.
	begun, claimed bool
	// exposed says that it began before the walk had passed every data source and ephemeral.
	exposed bool
	running sync.WaitGroup
	// answer is final once running is done. It stays nil if the engine has found fault with the read.
	answer *answer
}

// An answer is what a read found, with all that it was asked with.
type answer struct {
	client *provider.Client
	meta   cty.Value
	loaded *object.Loaded // nil if the provider has failed
	said   *provider.Held
}

// A question is the plan's own wish to read an object.
type question struct {
	in     *object.Instance
	client *provider.Client
	meta   object.Meta
}

// ask makes the read. It keeps the provider's own errors, and returns any other.
func (one *read) ask(r *run.Run, client *provider.Client) error {
	in, err := r.Instances.Undeclared(one.slot.Address, one.provider)
	if err != nil {
		return err
	}
	in.Slot = one.slot
	a := &answer{client: client, said: client.Hold()}
	a.meta, err = r.Views.StoredMeta(in)
	if err != nil {
		return err
	}
	meta := func(*object.Instance) (cty.Value, error) { return a.meta, nil }
	a.loaded, err = in.Via(a.said.Client()).Refresh(one.old, meta)
	if err != nil && !a.said.Failed() {
		return err
	}
	one.answer = a
	return nil
}

// take waits for the answer, and returns it if it serves q. Only then are its warnings logged.
//
// An exposed read may have come before something that it needed, such as a tunnel. It may then
// fail, or report an object that is gone or has lost its parts, so such news is not believed.
func (one *read) take(q question) (*object.Loaded, error) {
	one.running.Wait()
	a := one.answer
	if a == nil || a.client != q.client || q.in.Type != one.slot.Address.Type {
		return nil, nil
	}
	if one.exposed && (a.loaded == nil || a.loaded.Gone || a.loaded.Drifted) {
		return nil, nil
	}
	if !a.asksWithMetaOf(q) {
		return nil, nil
	}
	return a.loaded, a.said.Release(q.in.Origin)
}

// asksWithMetaOf reports whether q has the provider_meta that a was asked with.
func (a *answer) asksWithMetaOf(q question) bool {
	meta, err := q.meta(q.in)
	return err == nil && sameMeta(meta, a.meta)
}

func sameMeta(a, b cty.Value) bool {
	if a.Type() == cty.NilType || b.Type() == cty.NilType {
		return a.Type() == cty.NilType && b.Type() == cty.NilType
	}
	return a.RawEquals(b)
}
