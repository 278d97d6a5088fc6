package checksum

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestCopyAtTheEdgesOfItsBuffers(t *testing.T) {
	all := make([]byte, 2*buffers*bufferSize+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(all) // It cannot fail.
	broken := errors.New("broken")
	for _, size := range []int{0, 1, bufferSize - 1, bufferSize, buffers * bufferSize, len(all)} {
		data := all[:size]
		var copied bytes.Buffer
		sum, err := Copy(&copied, bytes.NewReader(data))
		if err != nil || sum != sha256.Sum256(data) || !bytes.Equal(copied.Bytes(), data) {
			t.Errorf("%d bytes: copied %d, sum %x, error %v", size, copied.Len(), sum, err)
		}
		if _, err := Copy(io.Discard, io.MultiReader(bytes.NewReader(data), iotest.ErrReader(broken))); !errors.Is(err, broken) {
			t.Errorf("a failure after %d bytes gave %v", size, err)
		}
	}
}
