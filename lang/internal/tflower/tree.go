package tflower

import (
	"context"
	"maps"
	"strings"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/tfconfig"
	"github.com/engine/engine/lang/ir"
)

// A tree is what the modules below one root, or one call in a script, share. Lowering
// records its problems and carries on, so that one run reports all that it can.
type tree struct {
	ctx     context.Context
	opts    front.Options
	configs map[string]*tfconfig.Module
	states  *front.States
	// inScript says that a script calls the top module, which is then no root module.
	inScript bool
	// outputsOnly has a reference to a whole module wait for its outputs alone; see [Load].
	outputsOnly bool
	// test is nil unless the root module is that of a run block.
	test *testRun
	// staysOpen says that a [Console] will lower more in root, once that is defined.
	staysOpen bool
	root      *module

	program   *ir.Program
	problems  *tfconfig.Problems
	memo      *memo
	libraries *libraryCache
	remotes   []*remoteUse
	calls     int // module blocks so far
}

func (ms *Modules) newTree(ctx context.Context, p *ir.Program, script *Call) *tree {
	if p.Sources == nil {
		p.Sources = map[string]string{}
	}
	problems := &tfconfig.Problems{}
	return &tree{
		ctx: ctx, opts: ms.opts, configs: ms.configs, states: ms.states, inScript: script != nil,
		program: p, problems: problems,
		memo:      newMemo(p, problems),
		libraries: newLibraryCache(ctx, ms.opts.Libraries, p, problems, script),
	}
}

// inspecting reports whether the program is only to be looked at, as by validate. It
// then has unknown values where a plan would have inputs and other stacks' state.
func (t *tree) inspecting() bool { return t.opts.AllowMissingInputs }

// watch returns a function that reports whether a problem has been recorded since.
func (t *tree) watch() (failed func() bool) {
	before := len(*t.problems)
	return func() bool { return len(*t.problems) > before }
}

func (t *tree) warn(d *diag.Diagnostic) {
	d.Warning = true
	if t.opts.Warn != nil {
		t.opts.Warn(d)
	}
}

// refuseMalformed records what could be run, and Terraform refuses. For a module that a
// script calls it is a warning, since only this engine ever runs the script.
func (t *tree) refuseMalformed(found tfconfig.Problems) {
	if !t.inScript {
		t.problems.Add(found...)
		return
	}
	for _, d := range diag.List(found).Sorted() {
		t.warn(new(*d))
	}
}

// locate reads the module that source names from the folder from. It gives nil after a problem.
func (t *tree) locate(from, source, version string, pos diag.Pos) *tfconfig.Module {
	slashed := strings.ReplaceAll(source, `\`, "/")
	switch {
	case IsFolder(source) && version != "":
		t.problems.Add(diag.Errorf(pos, "module-source", "the folder %q has no versions", source).WithHint("Remove the version."))
		return nil
	case IsFolder(source):
		return t.read(ospath.Name(t.opts.Dir, from, slashed), pos)
	case t.opts.FetchModule == nil:
		t.problems.Add(diag.Errorf(pos, "module-source", "cannot fetch the module %q here", source).WithHint(`A folder starts with "./" or "../".`))
		return nil
	}
	dir, err := t.opts.FetchModule(t.ctx, source, version)
	if err != nil {
		t.problems.AddError(pos, "module-source", err)
		return nil
	}
	return t.read(dir, pos)
}

// IsFolder reports whether the source of a module is a path, and not something to fetch.
func IsFolder(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	first, _, _ := strings.Cut(source, "/")
	return first == "." || first == ".." || strings.HasPrefix(source, "/")
}

// read returns the module in dir, for the call at pos. It gives nil after a problem.
func (t *tree) read(dir string, pos diag.Pos) *tfconfig.Module {
	if config := t.configs[dir]; config != nil {
		return config
	}
	appendix := ""
	if dir == "." && !t.inScript {
		appendix = t.opts.Appendix
	}
	config, err := tfconfig.ReadWith(t.opts.Dir, dir, appendix)
	maps.Copy(t.program.Sources, config.Sources)
	if err != nil {
		t.problems.AddError(pos, "module-source", err)
		return nil
	}
	t.configs[dir] = config
	return config
}
