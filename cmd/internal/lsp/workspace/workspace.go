// Package workspace connects the open documents with their projects on the disk.
//
// Start with [New]. [Workspace.Check] finds a document's problems, and a [View] serves
// package meaning. All that the language server does outside the editor's text goes
// through here, so this package keeps its promises: it downloads nothing, configures no
// provider, reads no state and writes no file.
package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/internal/loadpath"
	"github.com/engine/engine/internal/lockfile"
	"github.com/engine/engine/libraries"
)

// Options are what the command line says about every project.
type Options struct {
	// Stack, Vars and VarFiles give the inputs, as in [project.Options].
	Stack          *string
	Vars, VarFiles []string
	// Libraries are served as builtin/NAME, beside std.
	Libraries []libraries.Library
}

// A Workspace is safe for concurrent use.
type Workspace struct {
	opts      Options
	providers *providers
}

// New returns a Workspace, which must be closed.
func New(ctx context.Context, opts Options) *Workspace {
	return &Workspace{opts: opts, providers: newProviders(ctx, opts.Libraries)}
}

// ForgetFailures has the providers that gave no schemas asked again.
func (w *Workspace) ForgetFailures() { w.providers.failures.Clear() }

// Close ends the providers that are still being asked for their schemas.
func (w *Workspace) Close() { w.providers.close() }

// projectOf returns the folder of the project that a file belongs to: the nearest with a
// main.star or a lock file, or else the file's own. A fetched file belongs to the project
// that fetched it.
func projectOf(path string) string {
	if dir, _, fetched := strings.Cut(path, filepath.FromSlash("/"+loadpath.Folder+"/")); fetched {
		return dir
	}
	own := filepath.Dir(path)
	if filepath.Base(path) == project.Script {
		return own
	}
	for dir := own; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, project.Script)) || exists(filepath.Join(dir, lockfile.Name)) {
			return dir
		}
	}
	return own
}

// openProjects lists the folders whose main.star is open.
func openProjects(open document.Set) []string {
	var dirs []string
	for _, d := range open.All() {
		if filepath.Base(d.Path) == project.Script {
			dirs = append(dirs, filepath.Dir(d.Path))
		}
	}
	return dirs
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
