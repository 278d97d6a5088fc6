// Package cfg reads what configures one deployment of a program: its stack file,
// and the values of its inputs. Start with [LoadStack], then [LoadInputs].
package cfg

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/inputs"
	"github.com/engine/engine/internal/textfile"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/stateref"
)

// DefaultStack is the one stack that needs no file.
const DefaultStack = "default"

const stackSuffix = ".stack.toml"

// A Stack is one deployment. Fields that its file, and those that it extends, leave
// out are zero. Relative paths start from the project's folder.
type Stack struct {
	Name        string
	Parallelism int
	// AutoParallelism says that parallelism is "auto". Parallelism is then zero.
	AutoParallelism bool
	StateURL        string // for state.OpenBackend
	Encryption      encrypt.Config
	// After lists the folders of the projects that this one comes after, with slashes.
	After   []string
	Outputs Outputs
	// Policies and Waivers hold those of all the files, the farthest base first.
	Policies []PolicyFile
	Waivers  []policy.Waiver
	// Warnings point at settings that may not mean what they seem to.
	Warnings diag.List

	inputs inputs.Map
	// sharedInputs come from files outside the project, which other projects extend too.
	sharedInputs inputs.Map
	origins      map[string]diag.Pos
	// stateByFolder is the setting behind StateURL, if that holds {project}.
	stateByFolder *written
}

// Outputs says where a stack publishes its outputs, and whose it reads.
type Outputs struct {
	URL string // for state.OpenBackend; empty if they are not published
	// Encryption is that of the published outputs. Without a Type there is none.
	Encryption encrypt.Config
	// AcceptUnencrypted lets a stack that has a key read an unencrypted publication by its URL.
	AcceptUnencrypted bool
}

// Origin returns where the setting with a dotted key, such as "state.url", was last
// written, or zero if no file sets it.
func (s *Stack) Origin(key string) diag.Pos { return s.origins[key] }

// StateFollowsFolder reports whether StateURL would change with the name of the project's folder.
func (s *Stack) StateFollowsFolder() bool { return s.stateByFolder != nil }

// StateURLAs returns StateURL with {project} standing for another folder, which is absolute
// and without links, and need not exist.
func (s *Stack) StateURLAs(dir string) (string, error) {
	if s.stateByFolder == nil {
		return s.StateURL, nil
	}
	v := *s.stateByFolder
	file := *v.file
	file.namesake = dir
	v.file = &file
	return v.url()
}

// FileName returns the name of the stack's own file.
func (s *Stack) FileName() string { return s.Name + stackSuffix }

// ValidStackName reports whether name can name a stack. It may hold dots, as the workspace release-1.2
// does, but not so that it could be a hidden file or lead to another folder.
func ValidStackName(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		if !stateref.ValidName(part) {
			return false
		}
	}
	return !strings.HasSuffix(name, stackSuffix) // That is a slip for the name of the file's stack.
}

// StackNames lists the stacks that have a file in dir.
func StackNames(dir string) []string {
	entries, _ := os.ReadDir(filepath.Clean(dir)) // a folder that cannot be read offers none
	var names []string
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), stackSuffix); ok && ValidStackName(name) {
			names = append(names, name)
		}
	}
	return names
}

// LoadStack reads dir/NAME.stack.toml, and the files that it extends.
func LoadStack(dir, name string) (*Stack, error) {
	if !ValidStackName(name) {
		return nil, diag.Errorf(diag.Pos{}, "bad-stack-name", "%q cannot name a stack", name).
			WithHint("Use letters, digits, _ and -, with single dots between them: the stack prod is the file prod%s.", stackSuffix)
	}
	file := name + stackSuffix
	text, err := textfile.ReadAs(filepath.Join(dir, file), file)
	switch {
	case errors.Is(err, fs.ErrNotExist) && name == DefaultStack:
		return &Stack{Name: name}, nil
	case errors.Is(err, fs.ErrNotExist):
		d := diag.Errorf(diag.Pos{}, "unknown-stack", "the stack %q has no file %s", name, file)
		names := StackNames(dir)
		d.Hint = diag.Suggest(name, append(names, DefaultStack))
		if d.Hint == "" && len(names) > 0 {
			d.Hint = "The project's stacks are " + strings.Join(names, ", ") + "."
		}
		d.Hint = strings.TrimSpace(d.Hint + " To start a new stack, create the file; it may be empty.")
		return nil, d
	case err != nil:
		return nil, err
	}
	files, err := readChain(dir, name, file, text)
	if err != nil {
		return nil, err
	}
	stack := &Stack{Name: name, inputs: inputs.Map{}, sharedInputs: inputs.Map{}, origins: map[string]diag.Pos{}}
	for _, f := range slices.Backward(files) {
		if err := stack.overlay(f); err != nil {
			return nil, err
		}
	}
	if err := stack.check(); err != nil {
		return nil, err
	}
	return stack, nil
}
