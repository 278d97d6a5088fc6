package footprint

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/runtime/internal/digest"
	"github.com/engine/engine/runtime/internal/intents"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// A digester gives the digests of what one state holds. It is safe for concurrent use.
type digester struct {
	snap    *state.Snapshot
	intents map[stateref.Address][]string
}

func newDigester(snap *state.Snapshot) digester {
	d := digester{snap: snap, intents: map[stateref.Address][]string{}}
	for _, intent := range intents.Open(snap) {
		d.intents[intent.Address] = append(d.intents[intent.Address], intent.ID)
	}
	return d
}

// entry covers the current and deposed objects at addr, and its open intents. It returns ""
// if there are none.
//
// The ID of an object's last change counts, or else an update that repairs drift would
// leave no trace, and a second plan would repair the same drift again.
func (d digester) entry(addr stateref.Address, opaque bool) string {
	entry := d.snap.Entries[addr]
	if entry == nil && len(d.intents[addr]) == 0 {
		return ""
	}
	hash := sha256.New()
	fmt.Fprintln(hash, d.intents[addr])
	if entry != nil {
		for key, o := range entry.Objects() {
			rest, attributes := significant(*o, opaque)
			// All that state holds has been through JSON, so this cannot fail.
			text, _ := json.Marshal(rest)
			fmt.Fprintf(hash, "%s %s %q", key, text, attributes)
		}
	}
	return base64.RawStdEncoding.EncodeToString(hash.Sum(nil)[:18])
}

// significant returns o without its bookkeeping. The attributes come apart, as a digest.
func significant(o state.Object, opaque bool) (rest state.Object, attributes string) {
	attributes = Unrippled(&o)
	o.Attributes = nil
	o.Unrippled = ""
	o.Linked = 0
	o.Applied = ""
	o.Sightings = state.Sightings{}.Take(o.Sightings) // their IDs say as much
	if !opaque {
		return o, attributes
	}
	o.Flat = nil
	o.Private = nil
	o.Identity = nil
	o.Triggers = nil
	o.Sightings = nil
	o.OnDestroy = nil
	return o, ""
}

// Unrippled returns a digest of the attributes of o, without what the changes of other objects
// have done to them. So two plans that each add a rule to one group do not refuse each other.
func Unrippled(o *state.Object) string {
	if o.Unrippled != "" {
		return o.Unrippled
	}
	sum := sha256.Sum256(o.Attributes)
	return base64.RawStdEncoding.EncodeToString(sum[:18])
}

// mayHoldSecret reports whether guessing at a digest of the entry could reveal a secret.
func mayHoldSecret(entry *state.Entry) bool {
	if entry == nil {
		return false
	}
	for _, o := range entry.Objects() {
		if len(o.Sensitive)+len(o.Triggers)+len(o.Sightings)+len(o.OnDestroy) > 0 {
			return true
		}
	}
	return false
}

// output covers the value, its sensitive parts and the description. It returns "" if there
// is no such output.
func (d digester) output(name string) string {
	out, exists := d.snap.Outputs[name]
	if !exists {
		return ""
	}
	bare, sensitive := typecheck.Unmark(out.Value.Value)
	return digest.Of(bare, out.Description, spell(sensitive), spell(typecheck.MaskedPaths(out.Value.Value)))
}

func spell(paths []typecheck.Path) string {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = "at " + path.String()
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}
