package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/engine/engine/internal/diag"
)

const documentVersion = 1

// A document is a snapshot as one JSON value, for people and their tools.
type document struct {
	Version  int               `json:"engine_state"`
	Stack    string            `json:"stack"`
	Lineage  string            `json:"lineage"`
	Revision string            `json:"revision"`
	Serial   uint64            `json:"serial"`
	Entries  []*Entry          `json:"entries"`
	Intents  []Intent          `json:"intents,omitempty"`
	Outputs  map[string]Output `json:"outputs,omitempty"`
	// The first release refuses a document that has Sightings.
	Sightings Sightings `json:"sightings,omitempty"`
}

// Export returns s as indented JSON, secrets included.
func Export(s *Snapshot) ([]byte, error) {
	d := document{
		Version: documentVersion, Stack: s.Stack, Lineage: s.Lineage, Revision: s.Revision, Serial: s.Serial,
		Entries: []*Entry{}, Outputs: s.Outputs, Sightings: Sightings{},
	}
	for _, a := range s.Addresses() {
		d.Entries = append(d.Entries, exported(s.Entries[a], d.Sightings))
	}
	for _, id := range slices.Sorted(maps.Keys(s.Intents)) {
		d.Intents = append(d.Intents, s.Intents[id])
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(d)
	return b.Bytes(), err
}

// exported returns e without [Object.Unrippled], for which the first release would refuse the
// whole document. It is no loss, since no plan is rebased over a state that was replaced.
// Its sightings go into the table.
func exported(e *Entry, table Sightings) *Entry {
	bare := func(o *Object) *Object {
		if o == nil {
			return nil
		}
		c := *table.TakeFrom(o)
		c.Unrippled = ""
		return &c
	}
	c := *e
	c.Current = bare(e.Current)
	c.Deposed = maps.Clone(e.Deposed)
	for key, o := range c.Deposed {
		c.Deposed[key] = bare(o)
	}
	return &c
}

// IsExport reports whether data is JSON that claims to be from [Export].
func IsExport(data []byte) bool {
	var probe struct {
		Version json.RawMessage `json:"engine_state"`
	}
	return json.Unmarshal(data, &probe) == nil && probe.Version != nil
}

// Import reads what [Export] wrote, which a person may have edited.
func Import(data []byte) (*Snapshot, error) {
	var d document
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	err := dec.Decode(&d)
	switch {
	case !IsExport(data):
		return nil, diag.Failf("bad-state", "this is not the JSON of %s", diag.PullState)
	case d.Version != documentVersion && (err == nil || d.Version != 0):
		return nil, diag.Failf("format-version", "the state has format version %d, and this engine reads version %d", d.Version, documentVersion)
	case err != nil:
		return nil, diag.Failf("bad-state", "bad state: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	s := NewSnapshot(d.Stack)
	s.Lineage = d.Lineage
	s.Revision = d.Revision
	s.Serial = d.Serial
	maps.Copy(s.Outputs, d.Outputs)
	err = checkOutputs(d.Outputs)
	for _, intent := range d.Intents {
		s.Intents[intent.ID] = intent
		err = errors.Join(err, checkAddress(intent.Address))
	}
	for i := 0; i < len(d.Entries) && err == nil; i++ {
		err = s.importEntry(d.Entries[i], d.Sightings)
	}
	if err != nil {
		return nil, diag.Failf("bad-state", "bad state: %w", err)
	}
	return s, nil
}

func (s *Snapshot) importEntry(e *Entry, table Sightings) error {
	switch {
	case e == nil:
		return errors.New("an entry is null")
	case s.Entries[e.Address] != nil:
		return fmt.Errorf("%s is there twice", e.Address)
	case e.Current == nil && len(e.Deposed) == 0:
		return fmt.Errorf("%s has no object", e.Address)
	}
	for key, o := range e.Objects() {
		if o == nil || o.Binding.Library == "" || o.Binding.Type == "" || key == "" && o != e.Current {
			return fmt.Errorf("an object of %s lacks its key, library or type", e.Address)
		}
		if !table.RestoreTo(o) {
			return fmt.Errorf("an object of %s names a sighting that the document lacks", e.Address)
		}
		o.Attributes = compact(o.Attributes)
		o.Identity = compact(o.Identity)
	}
	s.Entries[e.Address] = e
	return checkAddress(e.Address)
}

func compact(raw json.RawMessage) json.RawMessage {
	var b bytes.Buffer
	if json.Compact(&b, raw) != nil {
		return raw
	}
	return b.Bytes()
}
