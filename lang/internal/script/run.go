package script

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/loadpath"
	"github.com/engine/engine/lang/internal/late"
	"github.com/engine/engine/lang/internal/script/check"
	"github.com/engine/engine/lang/internal/script/composite"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/internal/script/lint"
	"github.com/engine/engine/lang/internal/script/node"
	"github.com/engine/engine/lang/internal/script/order"
	"github.com/engine/engine/lang/internal/script/otherstack"
	"github.com/engine/engine/lang/internal/script/param"
	"github.com/engine/engine/lang/internal/script/scope"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
)

// A run is one execution of a script.
type run struct {
	h         *host.Host
	files     *files
	inputs    *param.Inputs
	imports   *imports
	nodes     *node.Nodes
	providers *node.Providers
	others    *otherstack.Reader
	promises  *promises

	subs substitutes
	// globals are those of the file that the run began with.
	globals starlark.StringDict
	// stopped is what ended the script early, or nil.
	stopped diag.List
	// console is set in a run that stays open for one.
	console *Console
}

// substitutes say where a run gets a plain value although the first run got a late one.
type substitutes struct {
	standIns param.StandIns
	// plainCopies may be nil.
	plainCopies func(otherstack.Field) bool
}

// newRun joins the parts of a run, and gives each built-in to the part that serves it.
func newRun(ctx context.Context, opts Options, subs substitutes) *run {
	r := &run{subs: subs}
	h := host.New(late.Options{
		Funcs:             funcs.New(funcs.Options{Dir: opts.Dir}),
		AllowMissingFiles: opts.AllowMissingFiles,
		Load:              func(path string) (starlark.StringDict, error) { return r.files.load(path) },
		Veto:              func(what string) error { return cmp.Or(r.console.refuse(what), r.files.refuseAtTopLevel(what)) },
		Show:              func(v starlark.Value) (starlark.Value, error) { return r.console.show(v) },
		Print: func(line string) {
			if r.console.isOpen() {
				r.console.print(line)
			} else if opts.Print != nil {
				opts.Print(otherstack.HideCopies(r.h.Program, line))
			}
		},
	})
	if opts.Libraries == nil {
		opts.Libraries = libraries.NewSet()
	}
	opts.Stack = cmp.Or(opts.Stack, "default")

	scopes := scope.NewStack(h.Late)
	claims := scope.NewClaims(h)
	dependencies := order.NewTable(h)
	checks := check.New(h, scopes, func() bool { return r.inputs.HasStandIns() })
	paths := loadpath.Resolver{Dir: opts.Dir, Fetch: opts.FetchLibrary}
	h.Problems.OnWarning = opts.Warn
	r.h = h
	r.files = &files{ctx: ctx, h: h, scopes: scopes, paths: paths, unsaved: opts.Unsaved, appendix: opts.Appendix, loaded: map[string]starlark.StringDict{}}
	r.inputs = param.NewInputs(h, scopes, checks, param.InputOptions{Given: opts.Inputs, AllowMissing: opts.AllowMissingInputs, StandIns: subs.standIns})
	r.nodes = node.NewNodes(h, scopes, claims, dependencies)
	r.providers = node.NewProviders(ctx, h, opts.Libraries, r.nodes)
	r.providers.AllowMissing = opts.AllowMissingProviders
	r.others = otherstack.NewReader(ctx, h, otherstack.Options{Read: opts.ReadState, Unread: opts.OnlyValidate, IsPlain: subs.plainCopies})
	projects := otherstack.NewProjects(ctx, h, otherstack.ProjectOptions{Read: opts.ReadProject, Dir: opts.Dir, Stack: opts.Stack})
	caller := composite.NewCaller(h, scopes, claims, dependencies, checks)
	modules := composite.NewModules(ctx, caller, r.providers, opts.Options, r.files.moduleFolder)
	inspect := &inspector{ctx: ctx, h: h, libraries: opts.Libraries, nodes: r.nodes, providers: r.providers}
	refactor := &refactorings{h: h, scopes: scopes}
	r.imports = &imports{h: h, scopes: scopes, plain: map[importLine][]ir.ExprID{}}
	r.promises = &promises{h: h}
	wrap := wrappers{h: h, scopes: scopes, order: dependencies}
	results := &outputs{h: h, scopes: scopes, declared: map[string]diag.Pos{}}

	r.files.builtins = starlark.StringDict{
		"constraint": checks.Constraints(),
		"stack":      &stack{name: opts.Stack, nodes: r.nodes, providers: r.providers},
		"this":       caller.This(),
		"std":        r.providers.Std(),
	}
	for name, fn := range map[string]builtinFunc{
		"after":       wrap.after,
		"backend":     r.others.Backend,
		"composite":   caller.Composite,
		"convert":     wrap.convert,
		"evaluate":    r.files.evaluate,
		"hcl":         inspect.hcl,
		"here":        r.files.here,
		"imported":    r.imports.imported,
		"input":       r.inputs.Input,
		"later":       r.promises.later,
		"module":      modules.Module,
		"moved":       refactor.moved,
		"output":      results.output,
		"project":     projects.Project,
		"provider":    r.providers.Declare,
		"provisioner": r.providers.Provisioner,
		"ref":         ref,
		"removed":     refactor.removed,
		"require":     checks.Require,
		"validate":    inspect.validate,
	} {
		r.files.builtins[name] = late.Builtin(name, fn)
	}
	return r
}

type builtinFunc = func(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error)

// ref is ref(r, "attr").
func ref(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var object starlark.Value
	var name string
	if err := starlark.UnpackPositionalArgs("ref", args, kwargs, 2, &object, &name); err != nil {
		return nil, err
	}
	return host.Attr(object, name)
}

// runMain runs the project's main file and, if that ends well, completes the Program.
func runMain(ctx context.Context, opts Options, subs substitutes) *run {
	r := newRun(ctx, opts, subs)
	defer r.providers.Wait()
	defer r.interruptOn(ctx)()
	start := opts.start
	if start == nil {
		start = runningFile(MainFile)
	}
	err := start(r)
	if err == nil {
		err = r.promises.keep()
	}
	if err != nil {
		r.stopped = lint.WithPythonHints(diag.From(err))
	}
	r.stopped = append(r.stopped, r.providers.AwaitAll()...)
	if r.stopped == nil {
		r.finish()
	}
	if opts.Site != nil && r.err() == nil {
		*opts.Site = r.describeSite(r.globals)
	}
	return r
}

// runningFile returns the start of a run that executes one file.
func runningFile(name string) func(*run) error {
	return func(r *run) (err error) {
		r.globals, err = r.files.runFile(name, r.files.builtins)
		return err
	}
}

// interruptOn stops the script when ctx ends, unless cancel is called first.
func (r *run) interruptOn(ctx context.Context) (cancel func() bool) {
	return context.AfterFunc(ctx, func() { r.h.Late.Thread().Cancel("interrupted") })
}

// finish makes the checks that need the whole script to have run.
func (r *run) finish() {
	log := r.h.Problems
	r.nodes.Finish()
	r.imports.finish()
	for _, p := range r.providers.All() {
		log.ReportAll(p.Finish())
	}
	r.inputs.CheckUnused()
	if r.console == nil {
		// A console goes on to add expressions, which may read any output of another stack.
		r.promises.replace()
		otherstack.Narrow(r.h.Program)
	}
	log.ReportAll(lint.EscapedInstances(r.h.Program))
	if len(log.All()) == 0 {
		log.ReportAll(lint.Cycles(r.h.Program))
	}
}

// steps says how far the script got.
func (r *run) steps() uint64 { return r.h.Late.Thread().ExecutionSteps() }

// err returns the problems of the run, without those that may only follow from others.
func (r *run) err() error {
	if r.inputs.Refused() {
		// The script ran on with stand-ins, which may be the cause of any other error.
		return r.inputs.Problems().Err()
	}
	reported := r.h.Problems.All()
	stopped := slices.Clone(r.stopped)
	if r.h.HasPlaceholder() && len(reported) > 0 {
		// What took the place of a mistake is late, which a statement may have refused.
		stopped = slices.DeleteFunc(stopped, func(d *diag.Diagnostic) bool { return d.Code == "late-value" })
	}
	if r.providers.Lacking() {
		for i, d := range stopped {
			stopped[i] = inDoubt(d)
		}
		// What is late here, such as a node's address, may be plain with the provider.
		reported = slices.DeleteFunc(slices.Clone(reported), func(d *diag.Diagnostic) bool { return strings.HasPrefix(d.Code, "late-") })
	}
	return otherstack.HideCopiesIn(r.h.Program, slices.Concat(r.inputs.Problems(), reported, stopped)).Err()
}

// inDoubt marks what stopped a script that lacked a provider. With the provider's nodes,
// a line such as stack.nodes[0] might have been right.
func inDoubt(stop *diag.Diagnostic) *diag.Diagnostic {
	doubted := *stop
	doubted.Cause = errors.Join(stop.Cause, ErrPartlyChecked)
	doubted.Detail = strings.TrimSpace(stop.Detail + "\nThe script stopped here, perhaps only for lack of a provider.")
	return &doubted
}
