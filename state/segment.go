package state

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// A journal segment is lines of JSON too: its header, then one Record a line. The
// header is sealed with the records, so they cannot be reordered or moved.
type segmentHeader struct {
	Stack    string `json:"stack"`
	Revision string `json:"revision"`
	First    int    `json:"first"` // the number of records before it
	// Run says whose journal it is, in the first segment. An older engine leaves it out.
	Run *LoggedRun `json:"run,omitempty"`
	// Sightings holds those of its records that no earlier segment has.
	Sightings Sightings `json:"sightings,omitempty"`
}

// encodeRecords returns a line for each record, each with the newline before it. Their
// sightings go into the table.
func encodeRecords(records []Record, table Sightings) ([]byte, error) {
	var b bytes.Buffer
	b.WriteByte('\n')
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false) // attributes must read back as they do from a snapshot
	for _, r := range records {
		if err := checkRecord(r); err != nil {
			return nil, err
		}
		r.Puts = table.takeFromPuts(r.Puts)
		if err := enc.Encode(&r); err != nil {
			return nil, err
		}
	}
	return b.Bytes()[:b.Len()-1], nil
}

// encodeSegment returns parts that are yet to be joined.
func encodeSegment(header segmentHeader, lines [][]byte) ([][]byte, error) {
	first, err := json.Marshal(header)
	return append([][]byte{first}, lines...), err
}

// A segment is a decoded part of the journal.
type segment struct {
	header  segmentHeader
	records []Record
	respelt respellings
}

func decodeSegment(data []byte) (segment, error) {
	lines := bytes.Split(data, newline)
	s := segment{records: make([]Record, len(lines)-1), respelt: respellings{}}
	if json.Unmarshal(lines[0], &s.header) != nil || len(s.records) == 0 {
		return segment{}, damaged("journal", "a segment's first line is not valid")
	}
	for i, line := range lines[1:] {
		if json.Unmarshal(line, &s.records[i]) != nil || checkRecord(s.records[i]) != nil {
			return segment{}, damaged("journal", fmt.Sprintf("record %d is not valid", s.header.First+i+1))
		}
		s.respelt.inRecord(line, &s.records[i])
	}
	return s, nil
}
