package script

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	starsyntax "go.starlark.net/syntax"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/loadpath"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/internal/textfile"
	"github.com/engine/engine/lang/internal/late"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/lang/internal/script/scope"
	"github.com/engine/engine/lang/internal/tflower"
)

// MainFile is the script that [Compile] runs.
const MainFile = "main.star"

// files runs the files of a project, and those of the libraries that it loads.
type files struct {
	ctx      context.Context
	h        *host.Host
	scopes   *scope.Stack
	paths    loadpath.Resolver
	unsaved  textfile.Overlay
	builtins starlark.StringDict
	// appendix is run as the end of the main file.
	appendix string

	loaded map[string]starlark.StringDict
	// running lists the files that have begun and not ended, outermost first.
	running []string
}

// current returns the name of the file that holds the running code.
func (f *files) current() string { return f.h.Late.Pos().File }

// resolve returns the project's name for a path or source that the running code wrote.
func (f *files) resolve(written string) (string, error) {
	name, err := f.paths.Resolve(f.ctx, f.current(), written)
	if err == nil && f.paths.IsSource(f.current(), written) {
		f.h.Origins.Note(name, written)
	}
	return name, err
}

// moduleFolder returns the folder from which the source of a module in the running file starts.
func (f *files) moduleFolder(source string) (string, error) {
	if tflower.IsFolder(source) {
		if _, err := f.paths.Beside(f.current(), strings.ReplaceAll(source, `\`, "/")); err != nil {
			return "", err
		}
	}
	return f.paths.FolderFor(f.current(), source), nil
}

// refuseAtTopLevel refuses to do what while a fetched file is being run, so that loading
// a library adds nothing to a plan. Its functions may do it when the project calls them.
func (f *files) refuseAtTopLevel(what string) error {
	if !slices.ContainsFunc(f.running, func(name string) bool { return loadpath.Package(name) != "" }) {
		return nil
	}
	return problem.Errorf("library-top-level", "the top level of a fetched file cannot %s", what).
		WithHint("Do that in a function or composite which the project calls, and pass it the providers and inputs that it needs.")
}

// here is here(path=".").
func (f *files) here(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var written starlark.Value = starlark.String(".")
	if err := starlark.UnpackArgs("here", args, kwargs, "path?", &written); err != nil {
		return nil, err
	}
	if late.IsLate(written) {
		return f.h.Late.Binary(starsyntax.PLUS, starlark.String(path.Dir(f.current())+"/"), written)
	}
	text, ok := written.(starlark.String)
	if !ok {
		return nil, problem.Errorf("bad-call", "here takes a path as a string, not %s", written.Type())
	}
	if path.IsAbs(string(text)) || filepath.IsAbs(string(text)) {
		return nil, problem.Errorf("bad-call", "here takes a path that starts from the calling file's folder, and %s is absolute", text).
			WithHint("An absolute path needs no here().")
	}
	name, err := f.paths.Beside(f.current(), string(text))
	if strings.HasPrefix(name, "~") {
		name = "./" + name // The file functions would take it for the home folder.
	}
	return starlark.String(name), err
}

func (f *files) runFile(name string, predeclared starlark.StringDict) (starlark.StringDict, error) {
	running := f.running
	if at := slices.Index(running, name); at >= 0 {
		return nil, problem.Errorf("load-cycle", "files run each other in a cycle: %s -> %s", strings.Join(running[at:], " -> "), name).
			WithHint("Move what they share to a file of its own.")
	}
	if len(running) >= scope.MaxNesting {
		return nil, problem.Errorf("limit", "files run each other more than %d deep, which is the nesting limit", scope.MaxNesting)
	}
	source, err := f.unsaved.ReadAs(ospath.From(f.paths.Dir, name), name)
	if errors.Is(err, fs.ErrNotExist) {
		d := problem.Errorf("no-file", "there is no file %s", name).WithHint("A path starts from the folder of the file that has it.")
		d.Cause = err
		if name == MainFile {
			d.WithHint("%s makes a project, and %s names the folder of one.", diag.NewProject, diag.ChooseProject)
		}
		return nil, d
	}
	if err != nil {
		return nil, err
	}
	if name == MainFile && f.appendix != "" {
		source += "\n" + f.appendix
	}
	f.running = append(running, name)
	defer func() { f.running = running }()
	return f.h.Late.Exec(name, source, predeclared)
}

// load runs a file once. What it declares belongs to the root, whoever loads it first.
func (f *files) load(written string) (starlark.StringDict, error) {
	name, err := f.resolve(written)
	if err != nil {
		return nil, err
	}
	if globals, ok := f.loaded[name]; ok {
		return globals, nil
	}
	leave := f.scopes.EnterRoot()
	defer leave()
	globals, err := f.runFile(name, f.builtins)
	if err != nil {
		return nil, err
	}
	globals.Freeze()
	f.loaded[name] = globals
	return globals, nil
}

// evaluate is evaluate(path, **globals).
func (f *files) evaluate(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var written string
	if err := starlark.UnpackPositionalArgs("evaluate", args, nil, 1, &written); err != nil {
		return nil, err
	}
	if err := f.h.Late.Unconditionally("evaluate a file"); err != nil {
		return nil, err
	}
	predeclared := maps.Clone(f.builtins)
	for _, pair := range kwargs {
		predeclared[string(pair[0].(starlark.String))] = pair[1]
	}
	name, err := f.resolve(written)
	if err != nil {
		return nil, err
	}
	globals, err := f.runFile(name, predeclared)
	if err != nil {
		return nil, err
	}
	return host.NewRecord(f.h, name, globals.Keys(), func(name string) (starlark.Value, error) { return globals[name], nil }), nil
}
