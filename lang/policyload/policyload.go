// Package policyload makes a [policy.Policy] from a Starlark file.
//
// [Load] runs the file, whose calls of rule declare the rules. [Open] does the same from
// the copy that a plan has sealed, and so reads no file.
//
// A rule's function is ordinary Starlark, run under the limits of a script. The values that
// it sees are ordinary too, with one exception: where it may not look, there is a [veil].
// These files see to it that the rule is never taken to hold when it could not tell:
//
//	veil.go        notices any use of a value that is unknown or secret
//	trial.go       one call of the function, and what it found
//	judge.go       calls it as often as a verdict takes
//	values.go      turns changes into Starlark values
//	assertions.go  require, fail and known
//	fields.go      tells a misspelt field from one that a type lacks
//	access.go      dots, brackets, getattr and hasattr
//	rewrite.go     routes the policy's code to assertions.go and access.go
package policyload

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/loadpath"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/internal/textfile"
	"github.com/engine/engine/policy"
)

// Options say what a policy can reach.
type Options struct {
	// Dir is the project folder.
	Dir string
	// From is the file that names the policy, from whose folder its path starts. Without
	// one, that starts from Dir.
	From string
	// Stack is the name of the deployment; empty means "default".
	Stack string
	// FetchLibrary is as in lang.Options. Without it, only local files can be loaded.
	FetchLibrary func(ctx context.Context, source string) (name string, err error)
	// Print takes each line that the policy prints. It may be nil.
	Print func(string)
	// Unsaved, if set, is asked for the text of each file before the disk is.
	Unsaved func(path string) (text string, ok bool)
}

// Load runs the policy file that written names, which is a path or a source as in load.
// The Policy is returned even with an error, for the text in its Source.
func Load(ctx context.Context, written string, o Options) (*policy.Policy, error) {
	disk := &diskFiles{namedIn: o.From, unsaved: o.Unsaved, paths: loadpath.Resolver{Dir: o.Dir, Fetch: o.FetchLibrary}}
	return newInterpreter(disk, cmp.Or(o.Stack, "default"), o.Print).run(ctx, written)
}

// Open is a [policy.Opener] for what [Load] made.
func Open(ctx context.Context, source *policy.Source, stack string) (*policy.Policy, error) {
	return newInterpreter(sealedFiles{source}, stack, nil).run(ctx, source.Entry)
}

// files is where the text of a policy comes from.
type files interface {
	// resolve returns the name of the file that from means by written. For the policy's own
	// file, from is empty.
	resolve(ctx context.Context, from, written string) (string, error)
	read(name string) (string, error)
}

type diskFiles struct {
	namedIn string
	paths   loadpath.Resolver
	unsaved textfile.Overlay
}

func (d *diskFiles) resolve(ctx context.Context, from, written string) (string, error) {
	return d.paths.Resolve(ctx, cmp.Or(from, d.namedIn), written)
}

func (d *diskFiles) read(name string) (string, error) {
	path := ospath.From(d.paths.Dir, name)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "", diag.Errorf(diag.Pos{}, "no-file", "the policy %s is a folder", name).
			WithHint("Name each of its files, or one that loads the others.")
	}
	text, err := d.unsaved.ReadAs(path, name)
	if errors.Is(err, fs.ErrNotExist) {
		missing := diag.Errorf(diag.Pos{}, "no-file", "there is no policy file %s", name).
			WithHint("A path starts from the folder of the file that has it.")
		missing.Cause = err
		return "", missing
	}
	return text, err
}

type sealedFiles struct{ source *policy.Source }

func (s sealedFiles) resolve(_ context.Context, from, written string) (string, error) {
	if from == "" {
		return written, nil
	}
	return s.source.Loads[from][written], nil
}

func (s sealedFiles) read(name string) (string, error) {
	text, ok := s.source.Files[name]
	if !ok {
		return "", diag.Failf("bad-plan", "the plan's copy of the policy %s is incomplete", s.source.Entry)
	}
	return text, nil
}
