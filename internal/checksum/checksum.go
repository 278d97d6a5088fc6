// Package checksum computes the SHA-256 of large streams, such as a provider's program.
package checksum

import (
	"crypto/sha256"
	"io"

	"github.com/klauspost/readahead"
)

// A Sum is a SHA-256.
type Sum = [sha256.Size]byte

// The buffers are small enough to stay in the processor's cache.
const (
	buffers    = 4
	bufferSize = 256 << 10
)

// Copy copies src to dst, and returns the sum of what it copied. One hash cannot be
// spread over cores, but reading, which may mean decompressing, gets a core of its own.
func Copy(dst io.Writer, src io.Reader) (Sum, error) {
	ahead, err := readahead.NewReaderSize(src, buffers, bufferSize)
	if err != nil {
		return Sum{}, err
	}
	defer ahead.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(dst, hash), ahead); err != nil {
		return Sum{}, err
	}
	return Sum(hash.Sum(nil)), nil
}
