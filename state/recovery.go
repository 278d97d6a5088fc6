package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/safefile"
)

// A recovery is the content of a recovery file.
type recovery struct {
	Stack   string   `json:"stack"`
	After   Position `json:"after"` // the last that was known to be durable
	Changes []change `json:"changes"`

	// mayHoldTwins says that a key may have been written in another form than it is read in.
	mayHoldTwins bool
	// nothingDurable says that the run's very first write failed, so no change was begun.
	nothingDurable bool
}

// A change is an unsent record, with what each of its puts replaced.
type change struct {
	Record Record    `json:"record"`
	Before []*Object `json:"before,omitempty"`
}

func newChange(s *Snapshot, r Record) change {
	c := change{Record: r}
	for _, p := range r.Puts {
		c.Before = append(c.Before, s.Object(p.Address, p.Deposed))
	}
	return c
}

// A RecoveryError says that the backend failed during a run, and where the
// records are that it did not take.
type RecoveryError struct {
	Stack   string
	File    string
	Records int
	Cause   error
}

func (e *RecoveryError) Error() string {
	return fmt.Sprintf("%v\n%d unsent record(s) are saved in a recovery file. When the backend is back, and before another apply, run:\n  %s",
		e.Cause, e.Records, e.Remedies()[0])
}

// Remedies returns what the error's text advises, for package diagnostics.
func (e *RecoveryError) Remedies() []diag.Remedy {
	return []diag.Remedy{diag.Recover.For(e.File, e.Stack)}
}

// DiagnosticCode returns the error's code, for package diagnostics.
func (e *RecoveryError) DiagnosticCode() string { return "recovery-needed" }

func (e *RecoveryError) Unwrap() error { return e.Cause }

// save writes the recovery file of a store whose backend failed with cause. It returns
// the error to report, which says where the file is.
func (r recovery) save(ctx context.Context, s *Store, cause error) error {
	data, err := json.Marshal(r)
	if err == nil {
		data, err = encrypt.SealVersion(ctx, s.Encrypter, encrypt.KindRecovery, r.formatVersion(), data)
	}
	if err == nil {
		// The disk that holds the project may be the very thing that failed.
		for _, dir := range []string{cmp.Or(s.RecoveryDir, "."), os.TempDir()} {
			path := filepath.Join(dir, "engine-"+s.Stack+"-"+newID()+".recovery")
			failure := safefile.MkdirAll(dir)
			if failure == nil {
				failure = safefile.Write(path, data)
			}
			if failure == nil {
				return &RecoveryError{s.Stack, path, len(r.Changes), cause}
			}
			err = errors.Join(err, failure)
		}
	}
	if r.nothingDurable {
		return fmt.Errorf("%w\nNothing was recorded, and no change was begun. Mend that, and try again", cause)
	}
	return fmt.Errorf("%w\nNo recovery file could be written either, so the next plan will report the unfinished changes: %w", cause, err)
}

// formatVersion is that of a journal with the same records. Here each object holds its sightings whole.
func (r recovery) formatVersion() int {
	sightings := Sightings{}
	for _, c := range r.Changes {
		sightings.takeFromPuts(c.Record.Puts)
	}
	return sightings.formatVersion()
}

func decodeRecovery(data []byte) (recovery, error) {
	r := recovery{mayHoldTwins: mayNeedRespelling(data)}
	if json.Unmarshal(data, &r) != nil {
		return r, damaged("recovery file", "it is not valid JSON")
	}
	for i, c := range r.Changes {
		if len(c.Before) != len(c.Record.Puts) || checkRecord(c.Record) != nil {
			return r, damaged("recovery file", fmt.Sprintf("record %d is not valid", i+1))
		}
	}
	return r, nil
}
