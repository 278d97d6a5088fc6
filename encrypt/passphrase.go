package encrypt

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/crypto/argon2"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/envelope"
)

const (
	passphraseType = envelope.PassphraseType
	passphraseVar  = envelope.PassphraseVar

	saltSize = 16

	// The Argon2id costs belong to the envelope's version, so that a file can
	// neither weaken them nor exhaust memory.
	argonPasses  = 3
	argonKiB     = 64 << 10
	argonThreads = 4
)

// NewPassphrase returns an encrypter that derives its keys with Argon2id.
func NewPassphrase(phrase string) (Encrypter, error) {
	if phrase == "" {
		return nil, diag.Failf("bad-encryption", "a passphrase cannot be empty")
	}
	return newPassphrase(phrase, passphraseVar), nil
}

func newPassphrase(phrase, variable string) *passphrase {
	derive := func(salt []byte) []byte {
		return argon2.IDKey([]byte(phrase), salt, argonPasses, argonKiB, argonThreads, KeySize)
	}
	return &passphrase{derive: derive, variable: variable, keys: map[string][]byte{}}
}

func passphraseFromEnv(_ context.Context, c Config) (Encrypter, error) {
	variable := cmp.Or(c.Variable, passphraseVar)
	phrase := c.env(variable)
	if phrase == "" {
		return nil, diag.Failf("bad-encryption", "the encryption type is %q but %s is not set", passphraseType, variable)
	}
	return newPassphrase(phrase, variable), nil
}

type passphrase struct {
	derive   func(salt []byte) []byte
	variable string // for messages

	mu   sync.Mutex
	keys map[string][]byte // by salt
	salt []byte            // for sealing; it is the first one opened, so that a run derives only one key
}

func (*passphrase) Type() string { return passphraseType }

// SecretVariable is what the error about a wrong key tells the user to set.
func (p *passphrase) SecretVariable() string { return p.variable }

func (p *passphrase) SealingKey(context.Context) (key, ref []byte, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.salt == nil {
		p.salt = random(saltSize)
	}
	return p.key(p.salt), p.salt, nil
}

func (p *passphrase) OpeningKey(_ context.Context, salt []byte) ([]byte, error) {
	if len(salt) != saltSize {
		return nil, fmt.Errorf("%w: its salt has the wrong length", ErrDamaged)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.salt == nil {
		p.salt = salt
	}
	return p.key(salt), nil
}

func (p *passphrase) key(salt []byte) []byte {
	if p.keys[string(salt)] == nil {
		p.keys[string(salt)] = p.derive(salt)
	}
	return p.keys[string(salt)]
}
