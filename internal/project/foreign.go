package project

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/engine/engine/encrypt"
	_ "github.com/engine/engine/encrypt/awskms" // registers aws-kms
	"github.com/engine/engine/state"
	"github.com/engine/engine/state/tfstate" // registers s3: and postgres: too
)

// ReadState returns another stack's state, ours or Terraform's, or nil if there is
// none. Ours must be sealed as this stack's is.
func (p *Project) ReadState(ctx context.Context, url, stack string) (*state.Snapshot, error) {
	store, err := p.Store(ctx)
	if err != nil {
		return nil, err
	}
	return tfstate.Finder{Dir: p.Dir, Encrypter: store.Encrypter}.Find(ctx, url, stack)
}

// OldEncrypter returns the encrypter that ENGINE_OLD_KEY, ENGINE_OLD_PASSPHRASE or
// ENGINE_OLD_KMS_KEY_ID names, or nil if none is set.
func OldEncrypter(ctx context.Context) (encrypt.Encrypter, error) {
	var c encrypt.Config
	var chosen string
	for _, option := range []struct{ variable, kind string }{
		{"ENGINE_OLD_KEY", "key"}, {"ENGINE_OLD_PASSPHRASE", "passphrase"}, {"ENGINE_OLD_KMS_KEY_ID", "aws-kms"},
	} {
		value := os.Getenv(option.variable)
		if value == "" {
			continue
		}
		if chosen != "" {
			return nil, fmt.Errorf("both %s and %s are set: unset one", chosen, option.variable)
		}
		chosen, c = option.variable, encrypt.Config{Type: option.kind, KeyID: value, Getenv: func(string) string { return value }}
	}
	if chosen == "" {
		return nil, nil
	}
	old, err := encrypt.New(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", chosen, strings.TrimPrefix(err.Error(), "ENGINE_KEY: "))
	}
	return old, nil
}
