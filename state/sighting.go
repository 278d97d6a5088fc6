package state

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
)

// A Sighting is what a trigger last saw of a large collection. Mostly many objects saw the same,
// so they share it in memory, and a file holds it once: see [Sightings]. Like an object's
// Triggers it is never shown.
type Sighting struct {
	// ID is a digest of Changes.
	ID string `json:"id"`
	// Changes holds the Change of each member, by its address.
	Changes map[string]string `json:"changes,omitempty"`
}

// NewSighting returns the sighting of changes, which must not be altered afterwards. One of
// no changes cannot be stored.
func NewSighting(changes map[string]string) Sighting {
	hash := sha256.New()
	for _, address := range slices.Sorted(maps.Keys(changes)) {
		_, _ = fmt.Fprintf(hash, "%q%q", address, changes[address]) // a hash takes all
	}
	return Sighting{ID: base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:18]), Changes: changes}
}

func sameSighting(a, b Sighting) bool { return a.ID == b.ID }

// Sightings is the table in which a file holds the Changes of its sightings, by their IDs.
// Its objects then hold only those IDs.
type Sightings map[string]map[string]string

// Take moves the Changes of list into t, and returns a copy of list without them.
func (t Sightings) Take(list []Sighting) []Sighting {
	var bare []Sighting
	for _, s := range list {
		t[s.ID] = s.Changes
		bare = append(bare, Sighting{ID: s.ID})
	}
	return bare
}

// TakeFrom is [Sightings.Take] for those of an object, which may be nil.
func (t Sightings) TakeFrom(o *Object) *Object {
	if o == nil || len(o.Sightings) == 0 {
		return o
	}
	bare := *o
	bare.Sightings = t.Take(o.Sightings)
	return &bare
}

// Restore gives a list that was just decoded its Changes back. It is false if t lacks some.
func (t Sightings) Restore(list []Sighting) bool {
	for i, s := range list {
		if len(t[s.ID]) == 0 {
			return false
		}
		list[i].Changes = t[s.ID]
	}
	return true
}

// RestoreTo is [Sightings.Restore] for those of an object, which may be nil.
func (t Sightings) RestoreTo(o *Object) bool { return o == nil || t.Restore(o.Sightings) }

// takeFromPuts returns a copy of puts whose sightings are in t.
func (t Sightings) takeFromPuts(puts []Put) []Put {
	bare := slices.Clone(puts)
	for i, p := range bare {
		bare[i].Object = t.TakeFrom(p.Object)
	}
	return bare
}

// formatVersion returns the version of an envelope whose objects refer to t. The first release
// would drop their sightings, and so miss a replacement.
func (t Sightings) formatVersion() int {
	if len(t) > 0 {
		return 2
	}
	return 1
}
