package state

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// A journal segment is lines of JSON too: its place, then one Record a line. The
// place is sealed with the records, so they cannot be reordered or moved.
type place struct {
	Stack    string `json:"stack"`
	Revision string `json:"revision"`
	First    int    `json:"first"` // the number of records before it
}

// encodeRecords returns a line for each record, each with the newline before it.
func encodeRecords(records []Record) ([]byte, error) {
	var b bytes.Buffer
	b.WriteByte('\n')
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false) // attributes must read back as they do from a snapshot
	for i := range records {
		if err := checkRecord(records[i]); err != nil {
			return nil, err
		}
		if err := enc.Encode(&records[i]); err != nil {
			return nil, err
		}
	}
	return b.Bytes()[:b.Len()-1], nil
}

func encodeSegment(at place, lines []byte) ([]byte, error) {
	first, err := json.Marshal(at)
	return append(first, lines...), err
}

func decodeSegment(data []byte) (at place, records []Record, err error) {
	lines := bytes.Split(data, newline)
	if json.Unmarshal(lines[0], &at) != nil || len(lines) == 1 {
		return at, nil, damaged("journal", "a segment's first line is not valid")
	}
	records = make([]Record, len(lines)-1)
	for i, line := range lines[1:] {
		if json.Unmarshal(line, &records[i]) != nil || checkRecord(records[i]) != nil {
			return at, nil, damaged("journal", fmt.Sprintf("record %d is not valid", at.First+i+1))
		}
	}
	return at, records, nil
}
