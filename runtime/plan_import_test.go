package runtime

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/state"
)

func TestAStandInIDIdentifiesNoObject(t *testing.T) {
	key := func(id, result string) [3]string {
		return objectKey(state.Binding{Type: "random_password"}, cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id), "result": cty.StringVal(result)}))
	}
	for id, same := range map[string]bool{"none": false, "-": false, "vpc-1": true} {
		if got := key(id, "one") == key(id, "two"); got != same {
			t.Errorf("two values with the ID %q are one object: %t; want %t", id, got, same)
		}
	}
}
