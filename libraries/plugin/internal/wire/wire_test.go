package wire

import (
	"strings"
	"testing"
)

func TestEveryNameResolves(t *testing.T) {
	for _, version := range []int{5, 6} {
		for _, m := range methods {
			if b := m.resolve(version); b.err != nil {
				t.Errorf("%s: %v", b.path, b.err)
			}
		}
		if _, err := DecodeSchema(version, nil); err != nil {
			t.Errorf("schema of protocol %d: %v", version, err)
		}
	}
}

func TestWrongNamesAndTypesAreRefused(t *testing.T) {
	type misspelt struct {
		Text string `pb:"eror"`
	}
	type mistyped struct {
		Text bool `pb:"Error"`
	}
	stop := [2]string{"Stop", "StopProvider"}
	for want, b := range map[string]*boundMethod{
		"Provider/Halt":       (&Method[Empty, Empty]{names: [2]string{"Halt", "Halt"}}).resolve(6),
		`has no field "eror"`: (&Method[Empty, misspelt]{names: stop}).resolve(6),
		"does not fit bool":   (&Method[Empty, mistyped]{names: stop}).resolve(5),
	} {
		if b.err == nil || !strings.Contains(b.err.Error(), want) {
			t.Errorf("error = %v, want %q", b.err, want)
		}
	}
}
