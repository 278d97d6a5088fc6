package std

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"

	"github.com/engine/engine/libraries"
)

const maxRandomBytes = 1024

type randomInputs struct {
	Bytes   int               `engine:"bytes,replace" default:"8" doc:"How many random bytes to draw."`
	Keepers map[string]string `engine:"keepers,optional,replace" doc:"Any change to these draws again."`
}

type randomOutputs struct {
	Hex    string `engine:"hex" doc:"The bytes in hex."`
	Base64 string `engine:"base64" doc:"The bytes in standard base64."`
}

func (in randomInputs) Validate() error {
	if in.Bytes < 1 || in.Bytes > maxRandomBytes {
		return libraries.Invalid("bytes", "it must be from 1 to %d", maxRandomBytes)
	}
	return nil
}

type randomID struct {
	stateOnly[randomInputs, randomOutputs]
}

func (randomID) Create(_ context.Context, _ noConfig, in randomInputs) (randomOutputs, error) {
	data := make([]byte, in.Bytes)
	_, err := rand.Read(data)
	return randomOutputs{hex.EncodeToString(data), base64.StdEncoding.EncodeToString(data)}, err
}

func (randomID) Update(_ context.Context, _ noConfig, _ randomInputs, _, observed libraries.State[randomInputs, randomOutputs]) (randomOutputs, error) {
	return observed.Outputs, nil
}
