package flags_test

import (
	"fmt"
	"slices"
	"testing"

	flags "github.com/engine/engine/examples/library/flags/v1"
	"github.com/engine/engine/libraries/librarytest"
)

func TestFlagUpdatesInPlace(t *testing.T) {
	stack := librarytest.New(t, flags.Library)
	script := `provider("builtin/flags", dir=%q).resource.flag("beta", name="beta", enabled=%s)`
	stack.Apply(fmt.Sprintf(script, stack.Dir, "False"))

	changes := stack.Apply(fmt.Sprintf(script, stack.Dir, "True"))
	if !slices.Equal(changes, []string{"update flags_flag.beta"}) {
		t.Errorf("changes = %q", changes)
	}
}
