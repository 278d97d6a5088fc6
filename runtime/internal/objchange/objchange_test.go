package objchange

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/engine/engine/typecheck"
)

var (
	item = &typecheck.Block{Attributes: map[string]*typecheck.Attribute{
		"key": {Type: cty.String, Optional: true},
		"id":  {Type: cty.String, Computed: true},
	}}
	schema = &typecheck.Block{
		Attributes: map[string]*typecheck.Attribute{
			"name":   {Type: cty.String, Optional: true},
			"zone":   {Type: cty.String, Optional: true, Computed: true},
			"tags":   {Type: cty.Map(cty.String), Optional: true},
			"nested": {Nested: &typecheck.Nested{Block: item, Nesting: typecheck.NestSingle}, Optional: true, Computed: true},
		},
		Blocks: map[string]*typecheck.Nested{
			"list": {Block: item, Nesting: typecheck.NestList},
			"set":  {Block: item, Nesting: typecheck.NestSet},
		},
	}
)

// object reads JSON for the schema, in which "?" is unknown.
func object(t *testing.T, text string) cty.Value {
	t.Helper()
	v, err := ctyjson.Unmarshal([]byte(text), schema.Type())
	if err == nil {
		v, err = cty.Transform(v, func(_ cty.Path, v cty.Value) (cty.Value, error) {
			if v.RawEquals(cty.StringVal("?")) {
				return cty.UnknownVal(cty.String), nil
			}
			return v, nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return Normalize(schema, v)
}

func TestPropose(t *testing.T) {
	for _, c := range []struct{ name, prior, config, want string }{
		{"create adds no unknowns", `null`, `{"name":"a"}`, `{"name":"a"}`},
		{"computed keeps the prior", `{"name":"a","zone":"z"}`, `{}`, `{"zone":"z"}`},
		{"config wins", `{"zone":"z"}`, `{"zone":"?"}`, `{"zone":"?"}`},
		{"nested, once configured", `{"nested":{"key":"k","id":"1"}}`, `{}`, `{}`},
		{"nested, only computed", `{"nested":{"id":"1"}}`, `{}`, `{"nested":{"id":"1"}}`},
		{"list by index", `{"list":[{"key":"a","id":"1"}]}`, `{"list":[{"key":"b"},{"key":"a"}]}`, `{"list":[{"key":"b","id":"1"},{"key":"a"}]}`},
		{"set by arguments", `{"set":[{"key":"a","id":"1"},{"key":"b","id":"2"}]}`, `{"set":[{"key":"b"},{"key":"c"}]}`, `{"set":[{"key":"b","id":"2"},{"key":"c"}]}`},
	} {
		if got := Propose(schema, object(t, c.prior), object(t, c.config)); !got.RawEquals(object(t, c.want)) {
			t.Errorf("%s: got %#v", c.name, got)
		}
	}
}

func where(v *Violation) string {
	if v == nil {
		return "ok"
	}
	return typecheck.Path(v.Path).String()
}

func TestCheckPlan(t *testing.T) {
	for _, c := range []struct{ prior, config, planned, want string }{
		{`null`, `{"name":"a"}`, `{"name":"a","zone":"?"}`, "ok"},
		{`{"name":"A"}`, `{"name":"a"}`, `{"name":"A"}`, "ok"},
		{`{"name":"A"}`, `{}`, `{"name":"A"}`, "name"},
		{`null`, `{"zone":"z"}`, `{"zone":"?"}`, "zone"},
		{`null`, `{"list":[{}]}`, `{}`, "list"},
		{`null`, `{"list":[{"key":"a"}]}`, `{"list":[{"key":"b"}]}`, "list[0].key"},
		{`null`, `{}`, `null`, ""},
	} {
		if got := where(CheckPlan(schema, object(t, c.prior), object(t, c.config), object(t, c.planned))); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestCompatible(t *testing.T) {
	for _, c := range []struct{ planned, actual, want string }{
		{`{"name":"?"}`, `{"name":"a"}`, "ok"},
		{`{"name":"a"}`, `{"name":"b"}`, "name"},
		{`{"name":"a"}`, `{"name":"?"}`, "name"},
		{`{}`, `{"name":""}`, "name"},
		{`{"tags":{"a":"1"}}`, `{"tags":{"a":"1","b":"2"}}`, "tags"},
		{`{"tags":{"a":"1","b":"?"}}`, `{"tags":{"a":"1"}}`, "ok"},
		{`{"list":[{"id":"?"},{"id":"?"}]}`, `{"list":[{"id":"1"}]}`, "list"},
		{`{"set":[{"key":"?"},{"key":"a"}]}`, `{"set":[{"key":"a"}]}`, "ok"},
		{`{"set":[{"key":"?"}]}`, `{"set":[{"key":"a"},{"key":"b"}]}`, "set"},
	} {
		if got := where(Compatible(object(t, c.planned), object(t, c.actual))); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	prefixed := cty.UnknownVal(cty.String).Refine().StringPrefixFull("arn:").NewValue()
	if Compatible(prefixed, cty.StringVal("arn:x")) != nil || Compatible(prefixed, cty.StringVal("x")) == nil {
		t.Error("a refinement is not held to")
	}
}

func TestForcesKeepsOnlyWhatChanges(t *testing.T) {
	prior, planned := object(t, `{"name":"a","zone":"z"}`), object(t, `{"name":"a","zone":"?","tags":{"k":"v"}}`)
	paths := []cty.Path{cty.GetAttrPath("name"), cty.GetAttrPath("zone"), cty.GetAttrPath("tags").IndexString("k")}
	if got, v := Forces(prior, planned, paths, nil); fmt.Sprint(got) != `[zone tags["k"]]` || v != nil {
		t.Errorf("got %v, %v", got, v)
	}
	if _, v := Forces(prior, planned, []cty.Path{cty.GetAttrPath("nothing")}, nil); v == nil {
		t.Error("a path that leads nowhere was accepted")
	}
}

func TestDrifted(t *testing.T) {
	if Drifted(object(t, `{}`), object(t, `{"tags":{},"name":""}`)) || !Drifted(object(t, `{}`), object(t, `{"tags":{"a":""}}`)) {
		t.Error("only another spelling of nothing is no drift")
	}
}
