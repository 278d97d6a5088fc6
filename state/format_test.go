package state_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/state"
	"github.com/engine/engine/state/local"
)

func fixtureEncrypters() map[string]encrypt.Encrypter {
	return map[string]encrypt.Encrypter{"plain": nil, "key": must(encrypt.NewKey(testKey)), "passphrase": must(encrypt.NewPassphrase("fixture"))}
}

// The files in testdata/v1 were written once, in format version 1, and are never
// written again. Each folder holds a snapshot, a journal and a recovery file that
// together make state.json.
func TestFormatVersion1StillOpens(t *testing.T) {
	want := must(os.ReadFile("testdata/v1/state.json"))
	for name, enc := range fixtureEncrypters() {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata/v1", name))))
		s := &state.Store{Backend: local.New(dir), Encrypter: enc, Stack: "prod"}
		if journal := must(s.Read(t.Context())).Journal; journal != 3 {
			t.Errorf("%s: %d records in the journal", name, journal)
		}
		must(s.Recover(t.Context(), must(os.ReadFile(filepath.Join(dir, "unsent.recovery"))), false))
		got := must(s.Read(t.Context()))
		got.Revision = ""
		if text := must(state.Export(got)); string(text) != string(want) {
			t.Errorf("%s reads as:\n%s", name, text)
		}
	}
	if again := must(state.Export(must(state.Import(want)))); string(again) != string(want) {
		t.Errorf("state.json reads as:\n%s", again)
	}
}

func TestImportRefusesBadEdits(t *testing.T) {
	const current = `"current":{"binding":{"library":"a/b","type":"t"}}`
	for text, want := range map[string]string{
		`{"version":4}`:                                    "not the JSON of",
		`{"engine_state":1} {}`:                            "not the JSON of",
		`{"engine_state":2,"new":1}`:                       "format version 2",
		`{"engine_state":1,"entries":[null]}`:              "is null",
		`{"engine_state":1,"entries":[{"address":"t.a"}]}`: "has no object",
		`{"engine_state":1,"entries":[{"address":"t.a","deposed":{"k":null}}]}`:                              "lacks its",
		`{"engine_state":1,"entries":[{"address":"t",` + current + `}]}`:                                     "bad address",
		`{"engine_state":1,"entries":[{` + current + `}]}`:                                                   "not the address",
		`{"engine_state":1,"entries":[{"address":"t.a",` + current + `},{"address":"t.a",` + current + `}]}`: "twice",
		`{"engine_state":1,"outputs":{"o":{}}}`:                                                              "no value",
	} {
		_, err := state.Import([]byte(text))
		wantError(t, err, want)
	}
}
