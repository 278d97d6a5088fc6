package ripple

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/engine/engine/typecheck"
)

func TestExplained(t *testing.T) {
	text := &typecheck.Attribute{Type: cty.String, Optional: true}
	role := &typecheck.Block{
		Attributes: map[string]*typecheck.Attribute{
			"id":          {Type: cty.String, Computed: true},
			"description": text,
			"uses":        {Type: cty.Number, Computed: true},
			"arns":        {Type: cty.Set(cty.String), Optional: true, Computed: true},
		},
		Blocks: map[string]*typecheck.Nested{"inline": {
			Nesting: typecheck.NestSet,
			Block:   &typecheck.Block{Attributes: map[string]*typecheck.Attribute{"name": text, "effect": text, "policy": text}},
		}},
	}
	const unset = `{"inline": []}`
	for _, c := range []struct {
		name, config, stored, now string
		want                      bool
	}{
		{"a count", unset, `{"uses": 0}`, `{"uses": 1}`, true},
		{"our attachment", unset, `{}`, `{"arns": ["ours"]}`, true},
		{"our detachment", unset, `{"arns": ["ours", "old"]}`, `{"arns": ["old"]}`, true},
		{"their attachment beside ours", unset, `{"arns": []}`, `{"arns": ["ours", "theirs"]}`, false},
		{"their detachment", unset, `{"arns": ["old"]}`, `{"arns": ["ours"]}`, false},
		{"our block", unset, `{}`, `{"inline": [{"name": "ours", "effect": "other"}]}`, true},
		{"a document in another spelling", unset, `{"inline": [{"name": "ours", "policy": "{1}"}]}`, `{"inline": [{"name": "ours", "policy": "{ 2 }"}]}`, true},
		{"their block, which is like ours", unset, `{"inline": [{"name": "old", "effect": "allow"}]}`, `{"inline": [{"name": "old", "effect": "allow"}, {"name": "theirs", "effect": "allow"}]}`, false},
		{"a plain argument", unset, `{}`, `{"description": "ours"}`, false},
		{"an identifier", unset, `{"id": "a"}`, `{"id": "b"}`, false},
		{"an argument that is set to nothing", `{"arns": []}`, `{"arns": []}`, `{"arns": ["ours"]}`, false},
		{"blocks that are given", `{"inline": [{"name": "old"}]}`, `{"inline": [{"name": "old"}]}`, `{"inline": [{"name": "old"}, {"name": "ours"}]}`, false},
	} {
		parse := func(object string) cty.Value {
			v, err := ctyjson.Unmarshal([]byte(object), role.Type())
			if err != nil {
				t.Fatal(err)
			}
			return v
		}
		if got := explained(role, parse(c.config), parse(c.stored), parse(c.now), texts{"ours": true, "allow": true}); got != c.want {
			t.Errorf("%s: explained = %v, want %v", c.name, got, c.want)
		}
	}
}
