package state_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/state"
)

func TestASightingIsStoredOnceAndOnlyThenRaisesTheVersion(t *testing.T) {
	s := newStore(t)
	s.Encrypter = nil
	run(t, s, put("t.plain", "1"))
	if version := encrypt.VersionOf(must(s.Backend.Load(t.Context())).Snapshot); version != 1 {
		t.Errorf("a snapshot without sightings has version %d", version)
	}
	seen := state.NewSighting(map[string]string{"t.member": "its-change"})
	readsBack := func(form string, files [][]byte) {
		t.Helper()
		if n := bytes.Count(bytes.Join(files, nil), []byte("its-change")); n != 1 {
			t.Errorf("the %s holds the sighting %d times", form, n)
		}
		for _, file := range files {
			if version := encrypt.VersionOf(file); version != 2 {
				t.Errorf("the %s has version %d", form, version)
			}
		}
		got := must(s.Read(t.Context())).Object(addr("t.a[2]"), "").Sightings
		if len(got) != 1 || got[0].ID != seen.ID || got[0].Changes["t.member"] != "its-change" {
			t.Errorf("the %s gives back %v", form, got)
		}
	}
	w := start(t, s)
	for i := range 3 {
		r := put(fmt.Sprintf("t.a[%d]", i), "1")
		r.Puts[0].Object.Sightings = []state.Sighting{seen}
		check(t, w.Append(r))
	}
	readsBack("journal", must(s.Backend.Load(t.Context())).Journal)
	check(t, w.Close(t.Context()))
	readsBack("snapshot", [][]byte{must(s.Backend.Load(t.Context())).Snapshot})
}
