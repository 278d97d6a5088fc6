package encrypt

import (
	"context"

	"github.com/engine/engine/internal/envelope"
)

// A Kind says what an envelope holds. One kind is never accepted as another.
type Kind string

// The kinds that the engine seals.
const (
	KindPlan     Kind = envelope.KindPlan
	KindSnapshot Kind = "snapshot"
	KindJournal  Kind = "journal"
	KindRecovery Kind = "recovery"
	// KindGroupPlan holds the plans of several projects, each in an envelope of its own.
	KindGroupPlan Kind = "group plan"
	KindOutputs   Kind = "outputs"
)

// The errors of [Open] wrap one of these where it applies.
var (
	ErrDamaged     = envelope.ErrDamaged
	ErrWrongKey    = envelope.ErrWrongKey
	ErrMissingKey  = envelope.ErrMissingKey
	ErrUnencrypted = envelope.ErrUnencrypted
)

// Seal puts data, its parts joined, in an envelope, encrypted unless enc is nil.
func Seal(ctx context.Context, enc Encrypter, kind Kind, data ...[]byte) ([]byte, error) {
	return SealVersion(ctx, enc, kind, 1, data...)
}

// SealVersion is [Seal] with a format version, which is 1 or 2. The two are alike, but the
// first release refuses version 2, so it suits a payload that that release would misread.
func SealVersion(ctx context.Context, enc Encrypter, kind Kind, version int, data ...[]byte) ([]byte, error) {
	return envelope.Seal(ctx, enc, string(kind), version, data...)
}

// Open returns what [Seal] was given. The result may share memory with sealed.
func Open(ctx context.Context, enc Encrypter, kind Kind, sealed []byte) ([]byte, error) {
	return envelope.Open(ctx, enc, string(kind), sealed)
}

// KindOf returns the kind that an envelope's first line claims, unchecked, or "" if
// data does not begin with such a line.
func KindOf(data []byte) Kind { return Kind(envelope.KindOf(data)) }

// VersionOf is [KindOf] for the format version, which is 0 without such a line.
func VersionOf(data []byte) int { return envelope.VersionOf(data) }
