package state

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/engine/engine/encrypt"
)

// seed adds the payloads of the unencrypted fixtures that match a pattern.
func seed(f *testing.F, pattern string, kind encrypt.Kind) {
	names, _ := filepath.Glob(filepath.Join("testdata", "v1", "plain", pattern))
	if len(names) == 0 {
		f.Fatalf("no fixture matches %s", pattern)
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err == nil {
			data, err = encrypt.Open(f.Context(), nil, kind, data)
		}
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
}

// rewrite checks that s survives being stored.
func rewrite(t *testing.T, s *Snapshot) {
	s.Settle()
	encode := func(s *Snapshot) []byte {
		data, _, err := encodeSnapshot(&Revision{ID: "r", Lineage: "l"}, s)
		if err != nil {
			t.Fatal(err)
		}
		return bytes.Join(data, nil)
	}
	rev, rest, err := decodeRevision(encode(s))
	var again *Snapshot
	if err == nil {
		again, err = decodeSnapshot(rev, rest)
	}
	if err != nil || len(again.Entries) != len(s.Entries) || len(again.Intents) != len(s.Intents) || len(again.Outputs) != len(s.Outputs) {
		t.Fatalf("%q does not read back: %v", encode(s), err)
	}
}

func FuzzSnapshot(f *testing.F) {
	seed(f, "*.snapshot", encrypt.KindSnapshot)
	f.Fuzz(func(t *testing.T, data []byte) {
		if rev, rest, err := decodeRevision(data); err == nil {
			if s, err := decodeSnapshot(rev, rest); err == nil {
				rewrite(t, s)
			}
		}
	})
}

func FuzzSegment(f *testing.F) {
	f.Add([]byte(`{"stack":"s","revision":"r","first":0}
{"puts":[{"address":"t.a[0]","object":{"dependencies":["t.b"],"attributes":{}}},{"address":"t.b","deposed":"k","object":{}}]}
{"moves":[{"from":"t.b","to":"module.m.t.c"}],"open":{"id":"i","address":"t.a"},"close":["j"],"outputs":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if segment, err := decodeSegment(data); err == nil {
			s := NewSnapshot("s")
			for _, r := range segment.records {
				s.Apply(r)
			}
			rewrite(t, s)
		}
	})
}

func FuzzRecovery(f *testing.F) {
	seed(f, "*.recovery", encrypt.KindRecovery)
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := decodeRecovery(data)
		if err != nil {
			return
		}
		for _, at := range []Position{r.After, {Revision: "later"}} {
			s := NewSnapshot("s")
			s.Position = at
			if got, _ := r.merge(s); got.Restored+got.Present+got.Obsolete+len(got.Conflicts) != len(r.Changes) {
				t.Fatalf("%+v does not account for %d records", got, len(r.Changes))
			}
			rewrite(t, s)
		}
	})
}

func FuzzImport(f *testing.F) {
	data, err := os.ReadFile(filepath.Join("testdata", "v1", "state.json"))
	var short bytes.Buffer
	if err != nil || json.Compact(&short, data) != nil {
		f.Fatal("bad fixture: ", err)
	}
	f.Add(short.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := Import(data); err == nil {
			rewrite(t, s)
		}
	})
}
