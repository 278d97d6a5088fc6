package encrypt

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/engine/engine/internal/envelope"
)

func TestLargeEnvelopesAreLikeOthers(t *testing.T) {
	for name, enc := range map[string]Encrypter{"none": nil, "key": must(NewKey(testKey))} {
		var file bytes.Buffer
		err := envelope.SealTo(t.Context(), &file, enc, envelope.KindPlan, func(w io.Writer) error {
			_, err := io.WriteString(w, secret)
			return err
		})
		sealed := file.Bytes()
		if err != nil || bytes.Equal(sealed, seal(nil, KindPlan)) != (enc == nil) || bytes.Contains(sealed, []byte(secret)) != (enc == nil) {
			t.Fatalf("%s: wrote %q, %v", name, sealed, err)
		}
		failure := errors.New("no good")
		var lent string
		err = envelope.OpenInPlace(t.Context(), enc, envelope.KindPlan, sealed, func(data []byte) error {
			lent = string(data)
			return failure
		})
		if lent != secret || !errors.Is(err, failure) {
			t.Errorf("%s: lent %q, %v", name, lent, err)
		}
		if got, err := Open(t.Context(), enc, KindPlan, sealed); err != nil || string(got) != secret {
			t.Errorf("%s: afterwards, Open = %q, %v", name, got, err)
		}
		if err := envelope.SealTo(t.Context(), io.Discard, enc, envelope.KindPlan, func(io.Writer) error { return failure }); !errors.Is(err, failure) {
			t.Errorf("%s: a failure to fill gave %v", name, err)
		}
	}
}

func TestAForgeryIsNotLent(t *testing.T) {
	enc := must(NewKey(testKey))
	sealed := seal(enc, KindPlan)
	sealed[len(sealed)-trailerSize-1] ^= 1
	err := envelope.OpenInPlace(t.Context(), enc, envelope.KindPlan, redigest(sealed), func([]byte) error { return nil })
	if !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestAWrongKeyLeavesAnEnvelopeForTheRightOne(t *testing.T) {
	enc := must(NewKey(testKey))
	sealed := seal(enc, KindPlan)
	err := envelope.OpenInPlace(t.Context(), must(NewKey(GenerateKey())), envelope.KindPlan, sealed, func([]byte) error { return nil })
	if !errors.Is(err, ErrWrongKey) {
		t.Errorf("got %v", err)
	}
	if got, err := Open(t.Context(), enc, KindPlan, sealed); err != nil || string(got) != secret {
		t.Errorf("afterwards, Open = %q, %v", got, err)
	}
}
