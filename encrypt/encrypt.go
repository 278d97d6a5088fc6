// Package encrypt seals plans and state in a versioned envelope.
//
// Start with [Seal] and [Open]. With an [Encrypter] the payload is encrypted and
// cannot be forged; with nil it only carries a digest against damage. The
// encrypter given decides which is expected, never the file.
package encrypt

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/envelope"
)

// KeySize is the length in bytes of the keys that an [Encrypter] supplies.
const KeySize = envelope.KeySize

// An Encrypter supplies the keys for envelopes. It is safe for concurrent use.
// It is asked once for each envelope, so it should remember what is costly.
type Encrypter interface {
	// Type is the name under which the encrypter is registered.
	Type() string
	// SealingKey returns a secret key, and a public reference that is stored with
	// what the key seals.
	SealingKey(ctx context.Context) (key, ref []byte, err error)
	// OpeningKey returns the key for a reference, which may have been tampered
	// with. If that is another's key, the error wraps [ErrWrongKey].
	OpeningKey(ctx context.Context, ref []byte) (key []byte, err error)
}

// Config chooses an encrypter.
type Config struct {
	Type  string // "key", "passphrase", "aws-kms", "gcp-kms" or a registered name
	KeyID string // names the key, for types that keep it elsewhere
	// Getenv reads ENGINE_KEY and ENGINE_PASSPHRASE. The default is os.Getenv.
	Getenv func(string) string
	// Variable, if set, is read in place of those two. It needs a Type.
	Variable string
	// StateURL is where the state is kept. A key service on the same cloud is called as
	// the identity that it names.
	StateURL string
}

// A Factory makes the encrypter of one type.
type Factory func(context.Context, Config) (Encrypter, error)

var (
	factoriesMu sync.Mutex
	factories   = map[string]Factory{keyType: keyFromEnv, passphraseType: passphraseFromEnv}
)

// Register makes a type known to [New]. It panics if the name is taken.
func Register(name string, f Factory) {
	factoriesMu.Lock()
	defer factoriesMu.Unlock()
	if factories[name] != nil {
		panic("encrypt: " + name + " is registered twice")
	}
	factories[name] = f
}

// New returns the encrypter that c describes. Without a Type the environment
// decides: ENGINE_KEY, ENGINE_PASSPHRASE, or else a nil Encrypter.
func New(ctx context.Context, c Config) (Encrypter, error) {
	if c.Type == "" {
		key := c.env(keyVar) != ""
		phrase := c.env(passphraseVar) != ""
		switch {
		case key && phrase:
			return nil, diag.Failf("bad-encryption", "both %s and %s are set: unset one, or choose with type under [encryption] in the stack file", keyVar, passphraseVar)
		case key:
			c.Type = keyType
		case phrase:
			c.Type = passphraseType
		default:
			return nil, nil
		}
	}
	factoriesMu.Lock()
	f := factories[c.Type]
	known := slices.Sorted(maps.Keys(factories))
	factoriesMu.Unlock()
	if f == nil {
		return nil, diag.Failf("bad-encryption", "unknown encryption type %q: use one of %s", c.Type, strings.Join(known, ", "))
	}
	return f(ctx, c)
}
