package plugin

import (
	"os"
	"testing"

	"github.com/engine/engine/stateref"
	"github.com/engine/engine/testbed/testprovider"
)

func TestHeadStart(t *testing.T) {
	t.Setenv("TEST_SCHEMA", "large")
	f := newFixture(t, "6.0.0")
	_, script, _ := testprovider.Program("6.0.0")
	f.writeProgram("#!/bin/sh\nmkdir -p ledger; echo started >> ledger/starts\n" + string(script))
	f.open().library.Close() // It fills the cache.

	for _, c := range []struct {
		name                  string
		expect, lookUp, opens bool
		starts                int
	}{
		{name: "no call is expected", lookUp: true},
		{name: "no type is used", expect: true},
		{name: "the process is never taken", expect: true, lookUp: true, starts: 1},
		{name: "Open takes the process", expect: true, lookUp: true, opens: true, starts: 1},
	} {
		before := len(f.Lines("starts"))
		f.library = f.newLibrary()
		if c.expect {
			f.library.ExpectCalls()
		}
		catalog, err := f.library.Catalog(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if c.lookUp {
			for _, name := range []string{thing, "test_other"} {
				if _, err := catalog.Schema(stateref.Resource, name); err != nil {
					t.Fatal(err)
				}
			}
		}
		if c.opens {
			f.open()
		}
		f.library.background.Wait()
		f.library.Close()
		if got := len(f.Lines("starts")) - before; got != c.starts || len(f.library.running) > 0 {
			t.Errorf("%s: %d started, want %d; %d are left", c.name, got, c.starts, len(f.library.running))
		}
	}
}

func TestCloseEndsAHeadStartThatHangs(t *testing.T) {
	t.Setenv("TEST_SCHEMA", "large")
	f := newFixture(t, "6.0.0")
	f.open().library.Close()
	if err := os.Remove(f.opts.Path); err != nil {
		t.Fatal(err)
	}
	f.writeProgram("#!/bin/sh\necho hanging >> ledger/calls.log; sleep 600")
	l := f.newLibrary()
	l.ExpectCalls()
	catalog, err := l.Catalog(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := catalog.Schema(stateref.Resource, thing); err != nil {
		t.Fatal(err)
	}
	f.awaitCall("hanging")
	ready := l.early.ready
	l.Close()
	if len(ready) != 1 || <-ready != nil {
		t.Error("Close returned before the start had been given up")
	}
}
