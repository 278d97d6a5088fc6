package runtime

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
