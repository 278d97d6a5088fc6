// Package flags is version 1 of a library that keeps each feature flag in a file.
package flags

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/engine/engine/libraries"
)

type config struct{ Dir string }

type inputs struct {
	Name    string `engine:"name,replace"`
	Enabled bool   `default:"false"`
}

type outputs struct{ Path string }

type state = libraries.State[inputs, outputs]

type flag struct{}

func (flag) Create(_ context.Context, c config, in inputs) (outputs, error) {
	path := filepath.Join(c.Dir, in.Name+".flag")
	return outputs{path}, os.WriteFile(path, []byte(strconv.FormatBool(in.Enabled)), 0o644)
}

func (flag) Read(_ context.Context, _ config, s *state) error {
	text, err := os.ReadFile(s.Outputs.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return libraries.ErrNotFound
	}
	s.Inputs.Enabled = string(text) == "true"
	return err
}

func (f flag) Update(ctx context.Context, c config, in inputs, _, _ state) (outputs, error) {
	return f.Create(ctx, c, in)
}

func (flag) Delete(_ context.Context, _ config, s state) error { return os.Remove(s.Outputs.Path) }

// Library is what a script reaches as provider("builtin/flags", dir=...).
var Library = libraries.New[config]("flags", "1.0.0", libraries.MakeResource("flag", flag{}))
