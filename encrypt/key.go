package encrypt

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"strings"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/envelope"
)

const (
	keyType = envelope.KeyType
	keyVar  = envelope.KeyVar
)

func (c Config) env(name string) string {
	if c.Getenv != nil {
		return c.Getenv(name)
	}
	return os.Getenv(name)
}

// GenerateKey returns a new random key in the form that [NewKey] reads.
func GenerateKey() string { return base64.StdEncoding.EncodeToString(random(KeySize)) }

// NewKey returns the encrypter for a key from [GenerateKey].
func NewKey(text string) (Encrypter, error) {
	enc, err := parseKey(text)
	if err != nil {
		return nil, err
	}
	return enc, nil
}

func parseKey(text string) (*fixedKey, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != KeySize {
		return nil, diag.Failf("bad-encryption", "a key must be 32 bytes in base64: make one with %s", diag.GenerateKey)
	}
	return &fixedKey{variable: keyVar, key: func() []byte { return key }}, nil
}

func keyFromEnv(_ context.Context, c Config) (Encrypter, error) {
	variable := cmp.Or(c.Variable, keyVar)
	text := c.env(variable)
	if text == "" {
		return nil, diag.Failf("bad-encryption", "the encryption type is %q but %s is not set: set it to the stack's key, or make a first one with %s", keyType, variable, diag.GenerateKey)
	}
	enc, err := parseKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	enc.variable = variable
	return enc, nil
}

// The key hides in a function so that no formatting verb can print it.
type fixedKey struct {
	key      func() []byte
	variable string // for messages
}

func (*fixedKey) Type() string { return keyType }

// SecretVariable is what the error about a wrong key tells the user to set.
func (k *fixedKey) SecretVariable() string { return k.variable }

func (k *fixedKey) SealingKey(context.Context) (key, ref []byte, err error) { return k.key(), nil, nil }

func (k *fixedKey) OpeningKey(context.Context, []byte) ([]byte, error) { return k.key(), nil }

func random(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}
