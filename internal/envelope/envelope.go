// Package envelope is the format in which plans and state are sealed.
//
// Package encrypt is its public face, and supplies the keys. [SealTo] and [OpenInPlace],
// which spare the copies of a large plan, are for the engine alone.
package envelope

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/engine/engine/internal/diag"
)

// KindPlan is the kind of a saved plan. An envelope of one kind is never accepted as another.
const KindPlan = "plan"

// KeySize is the length in bytes of the keys that an [Encrypter] supplies.
const KeySize = 32

// An Encrypter supplies keys. The interface of that name in package encrypt has the contract.
type Encrypter interface {
	Type() string
	SealingKey(ctx context.Context) (key, ref []byte, err error)
	OpeningKey(ctx context.Context, ref []byte) (key []byte, err error)
}

// The built-in types of encrypter, and the variables that they read by default.
const (
	KeyType        = "key"
	KeyVar         = "ENGINE_KEY"
	PassphraseType = "passphrase"
	PassphraseVar  = "ENGINE_PASSPHRASE"
)

// The errors of [Open] wrap one of these where it applies.
var (
	ErrDamaged     = diag.Failf("damaged", "damaged")
	ErrWrongKey    = diag.Failf("wrong-key", "sealed with a different key")
	ErrMissingKey  = diag.Failf("missing-key", "no key is configured")
	ErrUnencrypted = diag.Failf("unencrypted", "not encrypted")
)

// An envelope is a line of JSON, the body, and a line with the SHA-256 of both.
// The digest tells damage from a wrong key; only encryption stops forgery.
const (
	newestVersion = 2
	magic         = `{"engine":`
	trailerSize   = len("\n\n") + 2*sha256.Size
	saltSize      = 16
	checkSize     = 8
	nonceSize     = 12
)

type header struct {
	Version   int    `json:"engine"`
	Kind      string `json:"kind"`
	Encrypter string `json:"encrypter,omitempty"`
	Ref       []byte `json:"ref,omitempty"`
	Salt      []byte `json:"salt,omitempty"`
	Check     []byte `json:"check,omitempty"` // tells a wrong key from a forged body
}

// Seal puts data, its parts joined, in an envelope of that format version, encrypted unless
// enc is nil.
func Seal(ctx context.Context, enc Encrypter, kind string, version int, data ...[]byte) ([]byte, error) {
	if version < 1 || version > newestVersion {
		return nil, diag.Failf("format-version", "there is no format version %d", version)
	}
	line, box, err := begin(ctx, enc, kind, version)
	if err != nil {
		return nil, err
	}
	size := len(line) + 1 + aes.BlockSize + trailerSize
	for _, part := range data {
		size += len(part)
	}
	out := append(append(make([]byte, 0, size), line...), '\n')
	body := len(out)
	for _, part := range data {
		out = append(out, part...)
	}
	if box != nil {
		out = box.Seal(out[:body], box.nonce, out[body:], line)
	}
	return append(out, trailer(out)...), nil
}

// begin returns the first line of a new envelope, and its box unless enc is nil.
func begin(ctx context.Context, enc Encrypter, kind string, version int) (line []byte, b *box, err error) {
	h := header{Version: version, Kind: kind}
	if enc != nil {
		key, ref, err := enc.SealingKey(ctx)
		if err != nil {
			return nil, nil, diag.Failf("encrypter", "cannot encrypt the %s: %w", kind, err)
		}
		h.Encrypter = enc.Type()
		h.Ref = ref
		h.Salt = make([]byte, saltSize)
		rand.Read(h.Salt)
		b, err = newBox(key, h.Salt)
		if err != nil {
			return nil, nil, err
		}
		h.Check = b.check
	}
	line, err = json.Marshal(h)
	return line, b, err
}

// Open returns what [Seal] was given. The result may share memory with sealed.
func Open(ctx context.Context, enc Encrypter, kind string, sealed []byte) ([]byte, error) {
	h, line, body, err := split(kind, sealed)
	if err != nil {
		return nil, err
	}
	box, err := h.unlock(ctx, enc)
	if err != nil {
		return nil, err
	}
	if box == nil {
		return body, nil
	}
	return box.decrypt(kind, nil, body, line)
}

// unlock returns the box that opens the envelope, or nil if that is rightly unencrypted.
func (h header) unlock(ctx context.Context, enc Encrypter) (*box, error) {
	kind := h.Kind
	switch {
	case enc == nil && h.Encrypter == "":
		return nil, nil
	case enc == nil:
		return nil, fmt.Errorf("the %s is encrypted (type %q), but %w: %s", kind, h.Encrypter, ErrMissingKey, howToConfigure(h.Encrypter))
	case h.Encrypter == "":
		return nil, unencrypted(kind)
	case h.Encrypter != enc.Type():
		return nil, fmt.Errorf("the %s was %w (type %q, not %q): %s", kind, ErrWrongKey, h.Encrypter, enc.Type(), howToConfigure(h.Encrypter))
	}
	key, err := enc.OpeningKey(ctx, h.Ref)
	if err != nil {
		return nil, diag.Failf("encrypter", "cannot decrypt the %s: %w", kind, err)
	}
	box, err := newBox(key, h.Salt)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(box.check, h.Check) {
		return nil, fmt.Errorf("the %s was %w: %s", kind, ErrWrongKey, howToCorrect(enc))
	}
	return box, nil
}

// decrypt appends the content of body to dst.
func (b *box) decrypt(kind string, dst, body, line []byte) ([]byte, error) {
	data, err := b.Open(dst, b.nonce, body, line)
	if err != nil {
		return nil, fmt.Errorf("the %s is %w: it was altered after it was sealed", kind, ErrDamaged)
	}
	return data, nil
}

func isSealed(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// KindOf returns the kind that an envelope's first line claims, unchecked, or "" if
// data does not begin with such a line.
func KindOf(data []byte) string { return claimedHeader(data).Kind }

// VersionOf is [KindOf] for the format version, which is 0 without such a line.
func VersionOf(data []byte) int { return claimedHeader(data).Version }

func claimedHeader(data []byte) header {
	var h header
	if line, _, _ := bytes.Cut(data, []byte("\n")); !isSealed(data) || json.Unmarshal(line, &h) != nil {
		return header{}
	}
	return h
}

func split(kind string, sealed []byte) (h header, line, body []byte, err error) {
	if !isSealed(sealed) {
		return h, nil, nil, fmt.Errorf("the %s is %w, or is not an engine %[1]s at all", kind, ErrDamaged)
	}
	line, rest, _ := bytes.Cut(sealed, []byte("\n"))
	parsed := json.Unmarshal(line, &h) == nil
	end := len(sealed) - trailerSize
	switch {
	case !parsed || len(rest) < trailerSize || !bytes.Equal(sealed[end:], trailer(sealed[:end])):
		err = fmt.Errorf("the %s is %w: it is cut short or altered", kind, ErrDamaged)
	case h.Version < 1 || h.Version > newestVersion:
		err = diag.Failf("format-version", "the %s has format version %d, and this engine reads up to version %d: use a newer engine", kind, h.Version, newestVersion)
	case h.Kind != kind:
		err = diag.Failf("wrong-kind", "expected a %s, but this holds a %q", kind, h.Kind)
	default:
		body = rest[:len(rest)-trailerSize]
	}
	return h, line, body, err
}

func trailer(content []byte) []byte {
	digest := sha256.Sum256(content)
	return trailerOf(digest[:])
}

func trailerOf(digest []byte) []byte { return fmt.Appendf(nil, "\n%x\n", digest) }

// A box is AES-256-GCM under a key and nonce derived for one envelope, so no
// number of envelopes wears out the encrypter's key.
type box struct {
	cipher.AEAD
	nonce, check []byte
}

func newBox(key, salt []byte) (*box, error) {
	if len(key) != KeySize {
		return nil, diag.Failf("encrypter", "the encrypter gave a key of %d bytes, not %d", len(key), KeySize)
	}
	derived, err := hkdf.Key(sha256.New, key, salt, "engine envelope 1", KeySize+nonceSize+checkSize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived[:KeySize])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCM(block)
	return &box{aead, derived[KeySize:][:nonceSize], derived[KeySize+nonceSize:]}, err
}

// howToCorrect says where enc, which has the right type, got the wrong key.
func howToCorrect(enc Encrypter) string {
	if own, ok := enc.(interface{ SecretVariable() string }); ok {
		return "set " + own.SecretVariable() + " to the " + enc.Type() + " that sealed it"
	}
	return howToConfigure(enc.Type())
}

func howToConfigure(encrypter string) string {
	switch encrypter {
	case KeyType:
		return "set " + KeyVar + " to the key that sealed it"
	case PassphraseType:
		return "set " + PassphraseVar + " to the passphrase that sealed it"
	}
	return "name the key that sealed it under [encryption] in the stack file"
}

func unencrypted(kind string) error {
	advice := "if the stack had no key until now, run %s"
	if kind == KindPlan {
		advice = "plan again with the key, after %s if the state is unencrypted too"
	}
	return diag.Failf("unencrypted", "the %s is %w, but a key is configured: "+advice, kind, ErrUnencrypted, diag.Rekey)
}
