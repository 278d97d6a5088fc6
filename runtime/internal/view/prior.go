package view

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/memo"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A Reading says whether loading an object from state also asks how it is now.
type Reading bool

// The kinds of [Reading].
const (
	AsStored  Reading = false
	ReadAgain Reading = true
)

// Prior is the stack before the run: resources and actions as state has them, with data
// sources read and ephemerals opened afresh. It fetches only what it is asked for.
type Prior struct {
	maker   *Maker
	view    *View
	snap    *state.Snapshot
	reading Reading
	early   Early
	loaded  memo.Map[loadKey, *object.Loaded]

	mu        sync.Mutex
	consulted map[stateref.Address]bool
}

// A loadKey includes the type, since an object that is moving to another type may
// be wanted as both.
type loadKey struct {
	slot stateref.Slot
	typ  string
}

// Prior returns the stack as snap has it. snap must not change once it has been asked.
func (m *Maker) Prior(snap *state.Snapshot, reading Reading) *Prior {
	p := &Prior{maker: m, snap: snap, reading: reading, consulted: map[stateref.Address]bool{}}
	p.view = m.New(Once(p.node))
	return p
}

// An Early gives an object that has been read already, just as reading it now would. It gives
// two nils if it has no such answer.
type Early func(*object.Instance, *provider.Client, object.Meta) (*object.Loaded, error)

// Prefer makes p ask early before it reads an object. Call it before anything else.
func (p *Prior) Prefer(early Early) { p.early = early }

// View evaluates the program against prior state.
func (p *Prior) View() *View { return p.view }

// Consulted reports whether an expression has read the instance at addr from prior state.
func (p *Prior) Consulted(addr stateref.Address) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.consulted[addr]
}

// Load brings old up to date, once in a run.
func (p *Prior) Load(in *object.Instance, client *provider.Client, old *state.Object) (*object.Loaded, error) {
	return p.loaded.Get(loadKey{in.Slot, in.Type}, func() (*object.Loaded, error) {
		if p.reading == AsStored {
			return in.Via(client).Upgrade(old)
		}
		if p.early != nil {
			if now, err := p.early(in, client, p.Meta); now != nil || err != nil {
				return now, err
			}
		}
		return in.Via(client).Refresh(old, p.Meta)
	})
}

func (p *Prior) node(v *View, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
	in, err := p.maker.Instances.Declared(id, frame)
	if err != nil {
		return cty.NilVal, err
	}
	p.mu.Lock()
	p.consulted[in.Address()] = true
	p.mu.Unlock()
	old := p.snap.Object(in.Address(), "")
	switch kind := in.Node.Kind; {
	case kind == stateref.Data, kind == stateref.Ephemeral:
		return v.Fetch(in)
	case old == nil, in.Node.Lifecycle.OnDemand:
		return v.Absent(in)
	case kind == stateref.Action:
		if outcome, ok := in.Decode(old); ok {
			return outcome, nil
		}
		return v.Absent(in)
	}
	client, err := v.clientOf(in)
	if err != nil || client == nil {
		return in.Unknown(), err
	}
	now, err := p.Load(in, client, old)
	if err != nil || now.Gone {
		return in.Unknown(), err
	}
	return now.Value, nil
}
