package envelope

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
)

// SealTo is [Seal] for data that is too large to copy. It writes to w an envelope of what
// fill writes. An unencrypted one is never whole in memory. The cipher needs its data in one
// piece, so with an encrypter fill is called twice: first only to learn the size.
func SealTo(ctx context.Context, w io.Writer, enc Encrypter, kind string, fill func(io.Writer) error) error {
	line, box, err := begin(ctx, enc, kind, 1)
	if err != nil {
		return err
	}
	digest := sha256.New()
	content := io.MultiWriter(w, digest)
	if _, err := content.Write(append(line, '\n')); err != nil {
		return err
	}
	if box == nil {
		err = fill(content)
	} else {
		err = box.encryptTo(content, line, fill)
	}
	if err != nil {
		return err
	}
	_, err = w.Write(trailerOf(digest.Sum(nil)))
	return err
}

func (b *box) encryptTo(w io.Writer, line []byte, fill func(io.Writer) error) error {
	var size byteCount
	if err := fill(&size); err != nil {
		return err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, int(size)+b.Overhead()))
	if err := fill(buffer); err != nil {
		return err
	}
	data := buffer.Bytes()
	_, err := w.Write(b.Seal(data[:0], b.nonce, data, line))
	return err
}

// A byteCount is a writer that only counts.
type byteCount int

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}

// OpenInPlace is [Open] for data that is too large to copy. It decrypts within sealed, and
// lends the result to use, which must neither change nor keep it. Afterwards sealed is as it
// was, unless it proved to be damaged.
func OpenInPlace(ctx context.Context, enc Encrypter, kind string, sealed []byte, use func(data []byte) error) error {
	h, line, body, err := split(kind, sealed)
	if err != nil {
		return err
	}
	box, err := h.unlock(ctx, enc)
	if err != nil {
		return err
	}
	if box == nil {
		return use(body)
	}
	data, err := box.decrypt(kind, body[:0], body, line)
	if err != nil {
		return err
	}
	// The same data under the same nonce gives the same bytes again.
	defer box.Seal(data[:0], box.nonce, data, line)
	return use(data)
}
