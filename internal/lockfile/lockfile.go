// Package lockfile reads and writes engine.lock.toml, which pins a project's
// providers and modules.
package lockfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/safefile"
	"github.com/engine/engine/internal/textfile"
)

// Name is the file's name in the project folder.
const Name = "engine.lock.toml"

const (
	formatVersion = 1
	header        = "# Written by engine. Commit this file; `engine providers lock -upgrade` updates it.\n"
)

// A File is the content of a lock file.
type File struct {
	Version int `toml:"version"`
	// Providers are keyed by canonical source.
	Providers map[string]Provider `toml:"providers,omitempty"`
	// Modules are keyed by what a call asks for: its source, and constraint if any.
	Modules map[string]Module `toml:"modules,omitempty"`
}

// A Provider is a version, with the hashes of its packages for any platforms.
type Provider struct {
	Version string   `toml:"version"`
	Hashes  []string `toml:"hashes,multiline"`
}

// A Module is what a remote module source resolved to.
type Module struct {
	Version string `toml:"version,omitempty"`
	Subdir  string `toml:"subdir,omitempty"` // where in the package a registry said it is
	Commit  string `toml:"commit,omitempty"`
	Hash    string `toml:"hash,omitempty"`
}

// Read returns the lock file of the project in dir, empty if there is none. Its maps are never nil.
func Read(dir string) (*File, error) {
	f := &File{Providers: map[string]Provider{}, Modules: map[string]Module{}}
	text, err := textfile.ReadAs(filepath.Join(dir, Name), Name)
	if errors.Is(err, fs.ErrNotExist) {
		f.Version = formatVersion
		return f, nil
	}
	if err != nil {
		return nil, err
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(f)
	switch {
	case f.Version > formatVersion:
		return nil, diag.Errorf(diag.Pos{File: Name}, "lock-file", "the lock file has format version %d, and this engine reads %d", f.Version, formatVersion).
			WithHint("Use a newer engine.")
	case err != nil:
		return nil, syntaxError(err)
	case f.Version != formatVersion:
		return nil, Damaged(diag.Pos{}, "it has no version")
	}
	return f, nil
}

func syntaxError(err error) error {
	var at *toml.DecodeError
	var unknown *toml.StrictMissingError
	if errors.As(err, &unknown) {
		at = &unknown.Errors[0]
	} else if !errors.As(err, &at) {
		return Damaged(diag.Pos{}, err.Error())
	}
	line, col := at.Position()
	return Damaged(diag.Pos{Line: int32(line), Col: int32(col)}, strings.TrimPrefix(at.Error(), "toml: "))
}

// Damaged describes a fault at a place in the lock file.
func Damaged(at diag.Pos, reason string) error {
	at.File = Name
	return diag.Errorf(at, "lock-file", "the lock file is damaged: %s", reason).
		WithHint("Restore it from version control, or delete it to choose versions afresh.")
}

var updating sync.Mutex

// Update applies change to the file as it is now, and writes it if it differs.
func Update(dir string, change func(*File)) error {
	updating.Lock()
	defer updating.Unlock()
	f, err := Read(dir)
	if err != nil {
		return err
	}
	before, err := toml.Marshal(f)
	if err != nil {
		return err
	}
	change(f)
	after, err := toml.Marshal(f)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if err := safefile.WriteMode(filepath.Join(dir, Name), append([]byte(header), after...), 0o644); err != nil {
		return fmt.Errorf("cannot write %s: %w", Name, err)
	}
	return nil
}
