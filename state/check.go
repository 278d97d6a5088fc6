package state

import (
	"errors"
	"fmt"

	"github.com/engine/engine/stateref"
)

// checkAddress refuses what names no entry, or would not read back as itself.
func checkAddress(a stateref.Address) error {
	if a.IsZero() || a.Kind == stateref.Composite || !stateref.ValidName(a.Type) || !stateref.ValidName(a.Name) {
		return fmt.Errorf("%q is not the address of an entry", a)
	}
	return nil
}

func checkOutputs(outputs map[string]Output) error {
	for name, o := range outputs {
		if o.Value.IsZero() {
			return fmt.Errorf("output %q has no value", name)
		}
	}
	return nil
}

// checkRecord runs before a record is written as well as after it is read, so
// that no caller can store state that would be refused.
func checkRecord(r Record) error {
	err := checkOutputs(r.Outputs)
	for _, m := range r.Moves {
		err = errors.Join(err, checkAddress(m.From), checkAddress(m.To))
	}
	for _, p := range r.Puts {
		err = errors.Join(err, checkAddress(p.Address))
	}
	if r.Open != nil {
		err = errors.Join(err, checkAddress(r.Open.Address))
	}
	return err
}
