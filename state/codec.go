package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/engine/engine/internal/parallel"
	"github.com/engine/engine/stateref"
)

// A stored snapshot is lines of JSON: its Revision, its extras, and then one line
// for each object. That is a Put without attributes, a tab, and the attributes,
// which are most of the bytes and so are never scanned. Lines are coded in parallel.

// A Revision describes one stored snapshot.
type Revision struct {
	ID        string    `json:"revision"`
	Parent    string    `json:"parent,omitempty"`
	Stack     string    `json:"stack"`
	Lineage   string    `json:"lineage"`
	Serial    uint64    `json:"serial"`
	Time      time.Time `json:"time"`
	Operation string    `json:"operation"`
	Who       string    `json:"who"`
	Objects   int       `json:"objects"`
	// Commit and Message are those of an apply: see [Summary].
	Commit  string `json:"commit,omitempty"`
	Message string `json:"message,omitempty"`
	// MovedTo is the URL to which [Store.Migrate] took the stack.
	MovedTo string `json:"moved_to,omitempty"`
	// Transfer is the mark of a move between stacks that was unfinished.
	Transfer *Transfer `json:"transfer,omitempty"`
	// Publication is zero unless the stack's outputs are published.
	Publication Publication `json:"publication,omitzero"`
	// Err says why [Store.History] knows no more than the ID.
	Err error `json:"-"`
}

// formatVersion returns the version of the revision's envelope. It is 2 only if the first
// release would do harm by dropping what it does not know.
func (r Revision) formatVersion() int {
	if r.Transfer != nil || r.Publication.ID != "" {
		return 2
	}
	return 1
}

type extras struct {
	Plan    string            `json:"plan,omitempty"`
	Project Project           `json:"project,omitzero"`
	Intents map[string]Intent `json:"intents,omitempty"`
	Outputs map[string]Output `json:"outputs,omitempty"`
	Readers Readers           `json:"readers,omitempty"`
	Runs    []LoggedRun       `json:"runs,omitempty"`

	Sightings Sightings `json:"sightings,omitempty"`
}

var newline, tab = []byte("\n"), []byte("\t")

// encodeSnapshot returns parts that are yet to be joined, and the version of their envelope.
// It counts the objects into rev.
func encodeSnapshot(rev *Revision, s *Snapshot) (parts [][]byte, version int, err error) {
	sightings := Sightings{}
	puts := make([]Put, 0, len(s.Entries))
	for a, e := range s.Entries {
		for key, o := range e.Objects() {
			puts = append(puts, Put{a, key, sightings.TakeFrom(o)})
		}
	}
	rev.Objects = len(puts)
	first, err := json.Marshal(rev)
	if err != nil {
		return nil, 0, err
	}
	second, err := json.Marshal(extras{s.Plan, s.Project, s.Intents, s.Outputs, s.Readers, s.Runs, sightings})
	if err != nil {
		return nil, 0, err
	}
	lines := make([]objectLine, len(puts))
	err = parallel.Each(len(puts), func(i int) (err error) {
		lines[i], err = encodeObject(puts[i])
		return err
	})
	slices.SortFunc(lines, func(a, b objectLine) int { return bytes.Compare(a.put, b.put) })
	parts = append(make([][]byte, 0, 3+4*len(lines)), first, newline, second)
	for _, line := range lines {
		parts = append(parts, newline, line.put, tab, line.attributes)
	}
	return parts, max(rev.formatVersion(), sightings.formatVersion()), err
}

type objectLine struct{ put, attributes []byte }

func encodeObject(p Put) (line objectLine, err error) {
	bare := *p.Object
	bare.Attributes = nil
	line.attributes = p.Object.Attributes
	p.Object = &bare
	line.put, err = json.Marshal(&p)
	// A newline would end the object's line, so indented attributes are compacted.
	if err == nil && bytes.IndexByte(line.attributes, '\n') >= 0 {
		line.attributes, err = json.Marshal(json.RawMessage(line.attributes))
	}
	return line, err
}

func decodeRevision(data []byte) (rev Revision, rest []byte, err error) {
	line, rest, _ := bytes.Cut(data, newline)
	if json.Unmarshal(line, &rev) != nil || rev.ID == "" || rev.Lineage == "" || rev.Objects < 0 {
		return Revision{}, nil, damaged("snapshot", "its first line is not valid")
	}
	return rev, rest, nil
}

// decodeSnapshot reads what follows the line of rev. The result keeps parts of data, and
// awaits [Snapshot.normalizeKeys].
func decodeSnapshot(rev Revision, data []byte) (*Snapshot, error) {
	lines := bytes.Split(data, newline)
	s := NewSnapshot(rev.Stack)
	x := extras{Intents: s.Intents, Outputs: s.Outputs}
	if json.Unmarshal(lines[0], &x) != nil || x.Intents == nil || x.Outputs == nil || checkOutputs(x.Outputs) != nil {
		return nil, damaged("snapshot", "its intents or outputs are not valid")
	}
	s.Lineage = rev.Lineage
	s.Revision = rev.ID
	s.Serial = rev.Serial
	s.Transfer = rev.Transfer
	s.Plan = x.Plan
	s.Project = x.Project
	s.Readers = x.Readers
	s.Runs = x.Runs
	s.respelt = respellings{}
	s.respelt.inSnapshotIntents(lines[0], s.Intents)
	lines = lines[1:]
	if len(lines) != rev.Objects {
		return nil, damaged("snapshot", fmt.Sprintf("it has %d objects of %d", len(lines), rev.Objects))
	}
	puts := make([]Put, len(lines))
	err := parallel.Each(len(lines), func(i int) error {
		line, attributes, _ := bytes.Cut(lines[i], tab)
		p := &puts[i]
		if json.Unmarshal(line, p) != nil || p.Object == nil || checkAddress(p.Address) != nil || !x.Sightings.RestoreTo(p.Object) {
			return damaged("snapshot", fmt.Sprintf("object %d is not valid", i+1))
		}
		if len(attributes) > 0 {
			p.Object.Attributes = slices.Clip(attributes)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.Entries = make(map[stateref.Address]*Entry, len(puts))
	for i, p := range puts {
		line, _, _ := bytes.Cut(lines[i], tab)
		s.respelt.inSnapshotPut(line, &p)
		if s.Object(p.Address, p.Deposed) != nil {
			return nil, damaged("snapshot", "it holds "+p.Address.String()+" twice")
		}
		s.put(p)
	}
	return s, nil
}

// damaged leaves out the parser's own message, which may quote a secret.
func damaged(what, why string) error { return fmt.Errorf("the %s is %w: %s", what, ErrDamaged, why) }
