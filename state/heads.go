package state

import (
	"context"

	"github.com/engine/engine/encrypt"
)

// DecodeHead returns the state that an unencrypted head of a stack holds, and its revision.
// With [EncodeHead] it serves a [Backend] that keeps a state in step with something else.
func DecodeHead(ctx context.Context, stack string, head Head) (*Snapshot, Revision, error) {
	if head.Revision == "" {
		return NewSnapshot(stack), Revision{}, nil
	}
	s := &Store{Stack: stack}
	return s.decode(ctx, s.open, head)
}

// EncodeHead returns snap as the unencrypted revision that rev describes, with no journal.
func EncodeHead(ctx context.Context, snap *Snapshot, rev Revision) (Head, error) {
	stored := *snap
	stored.Runs = trimmed(snap.Runs)
	parts, version, err := encodeSnapshot(&rev, &stored)
	if err != nil {
		return Head{}, err
	}
	data, err := encrypt.SealVersion(ctx, nil, encrypt.KindSnapshot, version, parts...)
	return Head{Revision: rev.ID, Snapshot: data}, err
}
