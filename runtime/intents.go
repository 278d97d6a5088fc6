package runtime

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/engine/engine/state"
)

// interruptions returns the open intents, by address.
func interruptions(snap *state.Snapshot) []state.Intent {
	return slices.SortedFunc(maps.Values(snap.Intents), func(a, b state.Intent) int {
		return cmp.Or(a.Address.Compare(b.Address), strings.Compare(a.ID, b.ID))
	})
}

// openIntents returns the IDs of the open intents that match.
func openIntents(snap *state.Snapshot, match func(state.Intent) bool) (ids []string) {
	for _, intent := range interruptions(snap) {
		if match(intent) {
			ids = append(ids, intent.ID)
		}
	}
	return ids
}

// announce starts to write an intent, with puts. Its result waits until that is
// durable, and gives the intent's ID.
func (a *applier) announce(s *site, op state.Operation, puts ...state.Put) (durable func() (string, error)) {
	intent := &state.Intent{ID: ulid.Make().String(), Address: s.Address, Deposed: s.Deposed, Operation: op, Binding: s.provider.binding(s.typ), Time: time.Now().UTC()}
	begun := a.begun()
	wait := a.writer.Submit(state.Record{Open: intent, Puts: puts})
	return func() (string, error) {
		if cmp.Or(begun, a.written(wait())) != nil {
			// It may have landed, or be recovered, and nothing was done.
			_ = a.writer.Append(state.Record{Close: []string{intent.ID}})
			return "", errDrained
		}
		return intent.ID, nil
	}
}
