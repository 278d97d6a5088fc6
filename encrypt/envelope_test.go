package encrypt

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	secret  = "the secret\npayload"
	testKey = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func seal(enc Encrypter, kind Kind) []byte {
	return must(Seal(context.Background(), enc, kind, []byte(secret)))
}

// trailerSize is the length of the digest that ends an envelope, with its newlines.
const trailerSize = len("\n\n") + 2*sha256.Size

// redigest repairs the digest, as someone who alters a file on purpose would.
func redigest(sealed []byte) []byte {
	content := sealed[:len(sealed)-trailerSize]
	return fmt.Appendf(slices.Clone(content), "\n%x\n", sha256.Sum256(content))
}

func TestRoundTrip(t *testing.T) {
	for name, open := range map[string]func() Encrypter{
		"none":       func() Encrypter { return nil },
		"key":        func() Encrypter { return must(NewKey(testKey + "\n")) },
		"passphrase": func() Encrypter { return must(NewPassphrase(secret)) },
	} {
		enc := open()
		sealed := seal(enc, KindPlan)
		if got, err := Open(t.Context(), open(), KindPlan, sealed); err != nil || string(got) != secret {
			t.Errorf("%s: Open = %q, %v", name, got, err)
		}
		if enc != nil && (bytes.Contains(sealed, []byte("secret")) || bytes.Equal(sealed, seal(enc, KindPlan))) {
			t.Errorf("%s: the payload shows, or seals the same way twice", name)
		}
		if text := fmt.Sprintf("%v %+v %#v", enc, enc, enc); strings.Contains(text, "secret") || strings.Contains(text, "1 2 3 4") {
			t.Errorf("%s prints as %s", name, text)
		}
	}
}

func TestEachMismatchHasItsOwnError(t *testing.T) {
	key, phrase := must(NewKey(testKey)), must(NewPassphrase("one"))
	for _, c := range []struct {
		sealer, opener Encrypter
		want           error
		advice         string
	}{
		{key, must(NewKey(GenerateKey())), ErrWrongKey, "ENGINE_KEY"},
		{phrase, must(NewPassphrase("two")), ErrWrongKey, "ENGINE_PASSPHRASE"},
		{phrase, key, ErrWrongKey, "ENGINE_PASSPHRASE"},
		{key, nil, ErrMissingKey, "ENGINE_KEY"},
		{nil, key, ErrUnencrypted, "Store.Rekey"},
	} {
		_, err := Open(t.Context(), c.opener, KindSnapshot, seal(c.sealer, KindSnapshot))
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.advice) {
			t.Errorf("got %v, want %v and %q", err, c.want, c.advice)
		}
	}
}

func TestAnyCutOrFlipIsDamage(t *testing.T) {
	for _, enc := range []Encrypter{nil, must(NewKey(testKey))} {
		sealed := seal(enc, KindPlan)
		for i := range sealed {
			flipped := slices.Clone(sealed)
			flipped[i] ^= 2
			for _, bad := range [][]byte{sealed[:i], flipped} {
				if _, err := Open(t.Context(), enc, KindPlan, bad); !errors.Is(err, ErrDamaged) {
					t.Fatalf("Open(%q) = %v", bad, err)
				}
			}
			if _, err := Open(t.Context(), enc, KindPlan, redigest(flipped)); err == nil && enc != nil && i < len(sealed)-trailerSize {
				t.Fatalf("a forgery at byte %d was accepted", i)
			}
		}
	}
}

func TestKindAndVersionAreChecked(t *testing.T) {
	key := must(NewKey(testKey))
	journal := seal(key, KindJournal)
	for want, sealed := range map[string][]byte{
		`holds a "journal"`: journal,
		"altered after":     redigest(bytes.Replace(journal, []byte("journal"), []byte("plan"), 1)),
		"format version 3":  redigest(bytes.Replace(journal, []byte(":1,"), []byte(":3,"), 1)),
	} {
		if _, err := Open(t.Context(), key, KindPlan, sealed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type renamed struct{ Encrypter }

func (renamed) Type() string { return "vault" }

func init() {
	Register("vault", func(_ context.Context, c Config) (Encrypter, error) { return renamed{must(NewKey(c.KeyID))}, nil })
}

func TestNewFollowsConfigThenEnvironment(t *testing.T) {
	for _, c := range []struct{ kind, key, phrase, want string }{
		{"", "", "", "<nil>"},
		{"", testKey, "", "key"},
		{"", "", "p", "passphrase"},
		{"", testKey, "p", "both ENGINE_KEY and ENGINE_PASSPHRASE"},
		{"", "hunter2", "", "ENGINE_KEY: a key must be"},
		{"passphrase", testKey, "p", "passphrase"},
		{"key", "", "p", `the encryption type is "key" but ENGINE_KEY is not set`},
		{"vault", testKey, "", "vault"},
		{"rot13", "", "", `unknown encryption type "rot13": use one of key, passphrase, vault`},
	} {
		env := map[string]string{keyVar: c.key, passphraseVar: c.phrase}
		enc, err := New(t.Context(), Config{Type: c.kind, KeyID: testKey, Getenv: func(name string) string { return env[name] }})
		got := fmt.Sprint(err)
		if enc != nil {
			got = enc.Type()
		}
		if !strings.HasPrefix(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func FuzzOpen(f *testing.F) {
	key := must(NewKey(testKey))
	f.Add(seal(nil, KindPlan))
	f.Add(seal(key, KindPlan))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) >= trailerSize {
			data = redigest(data)
		}
		if got, err := Open(t.Context(), nil, KindPlan, data); err == nil && !bytes.Contains(data, got) {
			t.Fatalf("%q came from nowhere", got)
		}
		if got, err := Open(t.Context(), key, KindPlan, data); err == nil && string(got) != secret {
			t.Fatalf("forged %q", got)
		}
	})
}
