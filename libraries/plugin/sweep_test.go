package plugin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/engine/engine/internal/testprovider"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
)

const frameworkName = "github.com/hashicorp/terraform-plugin-framework/providerserver.Serve"

// openLinked opens the test provider, which then seems to hold the given names.
func openLinked(t *testing.T, names string) *fixture {
	f := newFixture(t, "6.0.0")
	_, script, _ := testprovider.Program("6.0.0")
	f.writeProgram(string(script) + "\n# " + names + "\n")
	return f.open()
}

// swept makes the call at which a sweep is due, and reports whether one was made.
func (f *fixture) swept() bool {
	in := f.p.(*provider).instance
	in.mu.Lock()
	in.current.served = callsPerSweep - 1
	in.mu.Unlock()
	f.planCreate("due")
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.current.served == 1
}

func TestASweepStopsNoRunningCall(t *testing.T) {
	f := openLinked(t, frameworkName)
	f.SetFaults("data slow wait go")
	request := libraries.DataRequest{Type: "test_echo", Config: f.config(stateref.Data, "test_echo", "name", "slow")}
	done := make(chan libraries.Diagnostics)
	go func() {
		_, diags := f.p.ReadData(t.Context(), request)
		done <- diags
	}()
	f.awaitCall("data slow")
	if f.swept() {
		t.Error("swept while a call was running")
	}
	f.release("go")
	f.ok(<-done)
	if !f.swept() {
		t.Error("not swept between calls")
	}
}

func TestAProviderWithTheOlderSDKIsNeverSwept(t *testing.T) {
	if openLinked(t, frameworkName+" github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema").swept() {
		t.Error("it was swept")
	}
}

func TestOnlyFramework(t *testing.T) {
	straddle := strings.Repeat(" ", 1<<20-10) // what follows lies across two reads
	for content, want := range map[string]bool{
		"":                                      false,
		"terraform-plugin-go":                   false,
		frameworkName:                           true,
		straddle[30:] + frameworkName:           true,
		"terraform-plugin-mux " + frameworkName: false,
		frameworkName + straddle[len(frameworkName):] + "terraform-plugin-sdk": false,
	} {
		path := filepath.Join(t.TempDir(), "provider")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := onlyFramework(path); got != want {
			t.Errorf("%q: got %t", strings.Fields(content), got)
		}
	}
}
