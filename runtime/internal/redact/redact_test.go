package redact

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/typecheck"
)

func TestRedact(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"hunter2", "bad password hunter2.", "bad password (sensitive)."},
		{`pa"ss`, `got "pa\"ss"`, `got "(sensitive)"`},
		{"p@ss word", "GET /?p=p%40ss+word", "GET /?p=(sensitive)"},
		{"a<b&cd", `{"p":"a\u003cb\u0026cd"}`, `{"p":"(sensitive)"}`},
		{"first line of the key\nsecond line of the key\n", "at: second line of the key", "at: (sensitive)"},
		{"ab", `about "ab"`, `about "(sensitive)"`},
		{"hunter2", "nothing here", "nothing here"},
	} {
		var s Secrets
		s.Note(cty.TupleVal([]cty.Value{cty.StringVal("nothing"), cty.StringVal(c.secret).Mark(typecheck.Sensitive)}))
		if got := s.Redact(c.text); got != c.want {
			t.Errorf("with the secret %q, %q became %q; want %q", c.secret, c.text, got, c.want)
		}
	}
}

func TestWithoutMeasures(t *testing.T) {
	schema := &typecheck.Block{Attributes: map[string]*typecheck.Attribute{
		"size":  {Type: cty.Number, Computed: true},
		"pin":   {Type: cty.Number, Computed: true, Sensitive: true},
		"port":  {Type: cty.Number, Computed: true, Optional: true},
		"value": {Type: cty.DynamicPseudoType, Computed: true},
	}}
	secret := func(n int64) cty.Value { return cty.NumberIntVal(n).Mark(typecheck.Sensitive) }
	object := cty.ObjectVal(map[string]cty.Value{"pin": secret(1), "port": secret(2), "size": secret(3), "value": secret(4)})
	for _, c := range []struct {
		name   string
		schema *typecheck.Block
		object cty.Value
		want   string
	}{
		{"with a schema", schema, object, "1 2 4"},
		{"without one", nil, object, ""},
		{"secret as a whole", schema, object.Mark(typecheck.Ephemeral), "1 2 3 4"},
	} {
		if got := strings.Join(Texts(WithoutMeasures(c.schema, c.object)), " "); got != c.want {
			t.Errorf("%s: the secrets are %q; want %q", c.name, got, c.want)
		}
	}
}

func TestMaskCopies(t *testing.T) {
	for _, c := range []struct {
		secret, text string
		want         bool
	}{
		{"ab", "ab", true},
		{"ab", "about", false},
		{"long-secret", "db://u:long-secret@host", true},
		{"long-secret", "long-secre", false},
	} {
		got := MaskCopies(cty.StringVal(c.text), []string{c.secret})
		if got.HasMark(typecheck.Masked) != c.want || got.HasMark(typecheck.Sensitive) {
			t.Errorf("%q beside the secret %q became %#v; want masked: %t", c.text, c.secret, got, c.want)
		}
	}
}

func TestInID(t *testing.T) {
	secrets := []string{"7", "ab", "hunter2"}
	for id, want := range map[string]string{"7,1,9": "7", "17,1,9": "", "xhunter2x": "hunter2", "about": "", "ab": "ab"} {
		if got := strings.Join(InID(id, secrets), " "); got != want {
			t.Errorf("the ID %q gives away %q; want %q", id, got, want)
		}
	}
}
