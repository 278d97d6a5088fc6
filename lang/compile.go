// Package lang compiles a project's Starlark script to an [ir.Program].
//
// Start with [Compile]. The script runs once and declares nodes. It changes
// nothing, and reaches the outside only through [Options] and the files it names.
// What it cannot know yet, such as the ID of a resource, is a late value: an
// expression in the Program, evaluated during plan or apply.
package lang

import (
	"context"

	"github.com/engine/engine/internal/draft"
	"github.com/engine/engine/internal/inputs"
	"github.com/engine/engine/lang/hclload"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/script"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// MainFile is the script that [Compile] runs.
const MainFile = script.MainFile

// ErrPartlyChecked is the cause of the warning that a script did not run to its end; see
// [Options.OnlyValidate]. Such a script is not known to be valid.
var ErrPartlyChecked = script.ErrPartlyChecked

// Options say what a script can reach. A built-in whose hook is nil fails when it is called.
type Options struct {
	// Dir is the project folder.
	Dir string
	// Stack is the name of the deployment; empty means "default".
	Stack string
	// Libraries finds providers, and std under [libraries.StdSource].
	Libraries libraries.Resolver
	// Inputs holds the given inputs, as cfg.LoadInputs returns them. It may be nil.
	Inputs inputs.Source
	// Print takes each line that the script prints. It may be nil.
	Print func(string)
	// AllowMissingInputs makes a required input that was not given unknown, or
	// a stand-in of its type if the script needs it plain. The Program can then
	// be checked and drawn, but must not be planned.
	AllowMissingInputs bool
	// OnlyValidate makes what backend(url).state() holds unknown, so that ReadState is
	// called only for a script that needs it plain. If a script cannot run to its end
	// for lack of a state or an input, Warn gets [ErrPartlyChecked] and the Program is
	// empty. The Program must not be planned.
	OnlyValidate bool
	// AllowMissingFiles puts off the failure of a function that reads a file until its
	// result is evaluated, unless the script needs it plain. It suits a plan to destroy,
	// which evaluates little but the configs of providers.
	AllowMissingFiles bool
	// AllowMissingProviders lets a script run on with a provider that cannot be loaded, so
	// that its other mistakes are found. All that such a provider gives is unknown, and
	// the error still tells why it was not loaded. What stops the script after that has
	// the cause [ErrPartlyChecked]. The Program is then Incomplete, and cannot be planned.
	AllowMissingProviders bool
	// FetchModule returns the folder of a module from git, a registry or a URL,
	// relative to Dir and with forward slashes. A local folder needs no hook.
	FetchModule func(ctx context.Context, source, constraint string) (dir string, err error)
	// FetchLibrary serves load and evaluate with a git or archive source. It returns the
	// file's path from Dir, which has the form ".engine/libraries/PACKAGE/FILE". What the
	// file loads by a path must lie in that PACKAGE.
	FetchLibrary func(ctx context.Context, source string) (name string, err error)
	// Warn takes each warning about the script or a module. It may be nil.
	Warn func(error)
	// ReadState serves backend(url).state(). A nil snapshot means that there is none.
	ReadState func(ctx context.Context, url, stack string) (*state.Snapshot, error)
	// MockRemoteState, if set, is asked first about each terraform_remote_state, by its
	// address. A snapshot that it returns takes the place of the backend's.
	MockRemoteState func(stateref.Address) *state.Snapshot
	// WorkingDir, if set, is the value of path.cwd in a Terraform root module. The default is Dir.
	WorkingDir string
	// Appendix is compiled as if it stood at the end of the main file.
	Appendix string
	// Site, if set, is told what such code can name.
	Site *draft.Site
	// ReadProject serves project(path), with a snapshot of which only the Outputs count.
	// dir is relative to Dir, unless the script wrote it absolute, and has forward slashes.
	// A nil snapshot leaves the outputs unknown; such a Program must not be applied.
	ReadProject func(ctx context.Context, dir, stack string) (*state.Snapshot, error)
	// Unsaved, if set, is asked for the text of each script before the disk is, by its path
	// in Dir. The Program and its Sources are those of that text. What a script reads as
	// data, and a Terraform module, always come from the disk.
	Unsaved func(path string) (text string, ok bool)
}

// ForModule returns those of the options that apply to a Terraform root module.
func (o Options) ForModule() hclload.Options {
	return hclload.Options{
		Dir: o.Dir, Stack: o.Stack, Libraries: o.Libraries, Inputs: o.Inputs,
		AllowMissingInputs: o.AllowMissingInputs, ReadState: o.ReadState, FetchModule: o.FetchModule, Warn: o.Warn,
		Appendix: o.Appendix, Site: o.Site,
		MockRemoteState: o.MockRemoteState, WorkingDir: o.WorkingDir,
	}
}

// Compile runs the project's main.star. The error holds every independent problem
// that it found, and the Program is returned even then, for its Sources.
func Compile(ctx context.Context, opts Options) (*ir.Program, error) {
	return script.Compile(ctx, opts.forScript())
}

func (o Options) forScript() script.Options {
	return script.Options{
		Options:               front.Options(o.ForModule()),
		FetchLibrary:          o.FetchLibrary,
		Print:                 o.Print,
		ReadProject:           o.ReadProject,
		Unsaved:               o.Unsaved,
		OnlyValidate:          o.OnlyValidate,
		AllowMissingFiles:     o.AllowMissingFiles,
		AllowMissingProviders: o.AllowMissingProviders,
	}
}
