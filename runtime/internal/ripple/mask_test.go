package ripple

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/typecheck"
)

func TestMaskNewCopies(t *testing.T) {
	const secret = "billing-service"
	role := func(name cty.Value, policy string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"name": name, "policy": cty.StringVal(policy)})
	}
	for _, c := range []struct {
		what     string
		name     cty.Value
		was, now string
		want     bool
	}{
		{"a new copy", cty.StringVal("app"), "", "allow " + secret, true},
		{"an old copy", cty.StringVal("app"), "allow " + secret, "allow " + secret, false},
		{"the object's own name", cty.StringVal(secret), "", "allow " + secret, false},
		{"a name that is secret itself", cty.StringVal(secret).Mark(typecheck.Sensitive), "", "allow " + secret, true},
	} {
		got := maskNewCopies(role(c.name, c.was), role(c.name, c.now), []string{secret})
		if masked := got.GetAttr("policy").IsMarked(); masked != c.want {
			t.Errorf("%s: masked: %t; want %t", c.what, masked, c.want)
		}
	}
}
