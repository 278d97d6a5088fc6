package state_test

import (
	"testing"

	"github.com/engine/engine/state"
)

func move(pairs ...string) (r state.Record) {
	for i := 0; i < len(pairs); i += 2 {
		r.Moves = append(r.Moves, state.Move{From: addr(pairs[i]), To: addr(pairs[i+1])})
	}
	return r
}

func depose(address, key string, o *state.Object) state.Record {
	return state.Record{Puts: []state.Put{{Address: addr(address), Deposed: key, Object: o}}}
}

func TestRecordsChangeASnapshot(t *testing.T) {
	type records = []state.Record
	for name, c := range map[string]struct {
		records records
		want    string
	}{
		"an outcome closes its intent": {records{intend("t.a"), intend("t.b"), outcome(put("t.a", "1"))}, "t.a=1 t.b?"},
		"a deposed object outlives the current one": {
			records{put("t.a", "2"), depose("t.a", "k", object("1")), remove("t.a")}, "t.a/k=1"},
		"an entry goes with its last object": {records{depose("t.a", "k", object("1")), depose("t.a", "k", nil), remove("t.b")}, ""},
		"order survives a chain of removals": {
			records{put("t.a", "1"), put("t.b", "2", "t.a"), put("t.c", "3", "t.b"), put("t.d", "4", "t.c"), remove("t.b"), remove("t.c")},
			"t.a=1 t.d=4<t.a<t.b<t.c"},
		"order survives a removal from a collection": {
			records{put("t.a", "1"), put("t.b[0]", "2", "t.a"), put("t.c", "3", "t.b"), remove("t.b[0]")}, "t.a=1 t.c=3<t.a<t.b"},
		"a replacement leaves edges alone": {
			records{put("t.a", "1"), put("t.b", "2", "t.a"), put("t.c", "3", "t.b"), remove("t.b"), put("t.b", "4")}, "t.a=1 t.b=4 t.c=3<t.b"},
		"removing a cycle ends": {
			records{put("t.a", "1", "t.b"), put("t.b", "2", "t.a"), put("t.c", "3", "t.a"), remove("t.a"), remove("t.b")}, "t.c=3<t.a<t.b"},
		"a swap carries edges, deposed objects and intents": {
			records{put("t.a", "1"), depose("t.a", "k", object("0")), intend("t.a"), put("t.b", "2"), put("t.c", "3", "t.a"), move("t.a", "t.b", "t.b", "t.a")},
			"t.a=2 t.b=1 t.b/k=0 t.c=3<t.b t.b?"},
		"an edge to a collection follows it whole": {
			records{put("t.a[0]", "1"), put("t.a[1]", "2"), put("t.c", "3", "t.a"), move("t.a[0]", "t.b[0]", "t.a[1]", "t.b[1]")},
			"t.b[0]=1 t.b[1]=2 t.c=3<t.b"},
		"an edge to a composite follows what leaves it": {
			records{put("module.m.t.a", "1"), put("module.m.t.b", "2"), put("t.c", "3", "module.m"), move("module.m.t.a", "t.a")},
			"t.a=1 t.c=3<t.a<module.m.t.b module.m.t.b=2"},
	} {
		t.Run(name, func(t *testing.T) {
			s := state.NewSnapshot("prod")
			for _, r := range c.records {
				before, next := summary(s), s.Clone()
				if next.Apply(r); summary(s) != before {
					t.Fatalf("changing a clone turned %q into %q", before, summary(s))
				}
				s = next
			}
			if s.Settle(); summary(s) != c.want {
				t.Errorf("got %q, want %q", summary(s), c.want)
			}
			// A dead run's journal, and a finished run's snapshot, say the same.
			dead, finished := newStore(t), newStore(t)
			die(t, dead, c.records...)
			run(t, finished, c.records...)
			expect(t, dead, c.want)
			expect(t, finished, c.want)
		})
	}
}
