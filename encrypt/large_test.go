package encrypt

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestLargeEnvelopesAreLikeOthers(t *testing.T) {
	for name, enc := range map[string]Encrypter{"none": nil, "key": must(NewKey(testKey))} {
		var file bytes.Buffer
		err := SealTo(t.Context(), &file, enc, KindPlan, func(w io.Writer) error {
			_, err := io.WriteString(w, secret)
			return err
		})
		sealed := file.Bytes()
		if err != nil || bytes.Equal(sealed, seal(nil, KindPlan)) != (enc == nil) || bytes.Contains(sealed, []byte(secret)) != (enc == nil) {
			t.Fatalf("%s: wrote %q, %v", name, sealed, err)
		}
		failure := errors.New("no good")
		var lent string
		err = OpenInPlace(t.Context(), enc, KindPlan, sealed, func(data []byte) error {
			lent = string(data)
			return failure
		})
		if lent != secret || !errors.Is(err, failure) {
			t.Errorf("%s: lent %q, %v", name, lent, err)
		}
		if got, err := Open(t.Context(), enc, KindPlan, sealed); err != nil || string(got) != secret {
			t.Errorf("%s: afterwards, Open = %q, %v", name, got, err)
		}
		if err := SealTo(t.Context(), io.Discard, enc, KindPlan, func(io.Writer) error { return failure }); !errors.Is(err, failure) {
			t.Errorf("%s: a failure to fill gave %v", name, err)
		}
	}
}

func TestAForgeryIsNotLent(t *testing.T) {
	enc := must(NewKey(testKey))
	sealed := seal(enc, KindPlan)
	sealed[len(sealed)-trailerSize-1] ^= 1
	err := OpenInPlace(t.Context(), enc, KindPlan, redigest(sealed), func([]byte) error { return nil })
	if !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
