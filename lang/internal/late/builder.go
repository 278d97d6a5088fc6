package late

import (
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	star "go.starlark.net/syntax"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/eval/ops"
	"github.com/engine/engine/lang/internal/late/graph"
	"github.com/engine/engine/lang/internal/late/interp"
	"github.com/engine/engine/lang/internal/lift"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/typecheck"
)

// Options connect a [Builder] to the world. Each may be nil.
type Options struct {
	Funcs *funcs.Table
	Print func(string)
	Load  func(module string) (starlark.StringDict, error)
	// Show returns what print writes in the place of an argument.
	Show func(starlark.Value) (starlark.Value, error)
	// Veto has the last word on each [Builder.Effect], and on each change to a handle.
	Veto func(what string) error
	// Rewrite may change each parsed file before it is lifted.
	Rewrite func(*star.File)
	// AllowMissingFiles makes the failure of a function that reads a file a late value.
	AllowMissingFiles bool
}

// A Builder compiles scripts into one Program, on one thread. It does no work itself,
// and hands each call to the part that owns the data.
type Builder struct {
	// Instance is the each.key of the innermost late composite that is running, if
	// any. It keeps impure functions from sharing a result between instances.
	Instance ir.ExprID

	veto       func(what string) error
	thread     *interp.Thread
	scopes     *scopes
	values     *values
	captures   *captures
	operations *operations
	branches   *branches
	elements   *elements
	dictFields *dictFields
	targets    *targets
	calls      *calls
	functions  *functions
	repeats    *repeats
	replayer   *replayer
	scripts    *scripts
}

// New returns a Builder that adds to p.
func New(p *ir.Program, o Options) *Builder {
	table := o.Funcs
	if table == nil {
		table = funcs.New(funcs.Options{})
	}
	b := &Builder{veto: o.Veto}
	if b.veto == nil {
		b.veto = func(string) error { return nil }
	}
	g := graph.New(p, table)
	stacks := new(unwinder)

	b.thread = interp.New(o.Print, o.Load)
	b.scopes = newScopes(b.thread, stacks)
	stale := newStaleSet(b.thread)
	b.values = &values{thread: b.thread, graph: g, isNone: map[ir.ExprID]bool{}}
	b.captures = newCaptures(b.thread, g, stale, b.values)
	b.operations = &operations{b.thread, g, b.scopes, stale, b.values, b.captures}
	b.branches = &branches{b.thread, g, stacks, b.scopes, stale, b.values, b.captures}
	b.elements = &elements{b.thread, g, b.values, b.captures, b.operations, b.branches}
	b.values.members = &members{b.thread, g, b.scopes, stale, b.captures, b.operations, b.elements}
	b.dictFields = &dictFields{stale, map[*starlark.Dict]bool{}}
	unpacker := &unpacker{g, stale, b.values, b.captures, b.elements}
	loops := &loops{b.thread, stale, unpacker}
	comprehensions := &comprehensions{
		thread: b.thread, graph: g, stacks: stacks, scopes: b.scopes, stale: stale, values: b.values,
		captures: b.captures, operations: b.operations, branches: b.branches, loops: loops,
	}
	stacks.register(&comprehensions.running)
	b.targets = newTargets(stacks)
	changes := &changes{b.thread, b.scopes, stale, b.values, b.captures, b.operations, b.elements, b.veto}
	b.calls = &calls{b.thread, stacks, b.scopes, b.operations, b.branches, comprehensions, changes, o.Show}
	spreads := &spreads{b.thread, stale, b.elements, unpacker, b.calls}
	b.functions = &functions{
		thread: b.thread, graph: g, scopes: b.scopes, stale: stale, values: b.values, operations: b.operations,
		table: table, instance: func() ir.ExprID { return b.Instance }, allowMissingFiles: o.AllowMissingFiles,
	}
	b.repeats = &repeats{b.thread, g, stale, b.values, b.captures}
	tries := &tries{b.thread, g, b.scopes, b.values, b.captures, b.branches}
	b.replayer = &replayer{
		b.thread, g, b.values, b.captures, b.operations, b.branches, b.elements,
		unpacker, comprehensions, b.calls, spreads, b.functions, tries,
	}

	predeclared := hiddenBuiltins(
		operatorHooks(b.scopes, b.operations, b.elements),
		nameHooks(b.dictFields),
		branchHooks(b.thread, b.branches),
		callHooks(b.calls, spreads),
		argumentHooks(b.thread, &arguments{b.values, b.branches, map[decider]bool{}}),
		loopHooks(b.thread, comprehensions, loops),
		assignmentHooks(b.thread, unpacker, changes, b.targets),
	)
	predeclared["json"] = json.Module
	predeclared["math"] = math.Module
	predeclared["struct"] = ops.Builtins()["struct"]
	predeclared["fn"] = b.functions
	maps.Copy(predeclared, b.functions.modules())
	predeclared["each"] = each{b.values}
	predeclared["try_"] = Builtin("try_", tries.try)
	predeclared["can"] = Builtin("can", tries.can)
	pairs := entries{b.operations, b.branches, b.elements, comprehensions, b.calls}
	predeclared["entries"] = Builtin("entries", pairs.call)
	predeclared["at"] = Builtin("at", at{pairs, b.functions}.call)
	b.scripts = &scripts{thread: b.thread, program: p, stacks: stacks, predeclared: predeclared, rewrite: o.Rewrite}
	return b
}

// Exec runs a file and returns its globals, which it does not freeze. A built-in
// may call it. The error is a [diag.List].
func (b *Builder) Exec(path, src string, predeclared starlark.StringDict) (starlark.StringDict, error) {
	return b.scripts.runFile(path, src, predeclared)
}

// ExecChunk runs one entry of an interactive session, and updates globals. It
// returns the value of a sole expression, and otherwise None.
func (b *Builder) ExecChunk(name, src string, globals starlark.StringDict) (starlark.Value, error) {
	return b.scripts.runChunk(name, src, globals)
}

// Invoke calls fn from outside any script, even if an earlier call was aborted. Its steps
// add to those of the thread. The error is a [diag.List].
func (b *Builder) Invoke(fn starlark.Value, args ...starlark.Value) (starlark.Value, error) {
	steps := b.Thread().Steps
	b.thread.Restart()
	b.Thread().Steps = steps
	result, err := b.calls.call(fn, args, nil)
	return result, b.scripts.outcome(err)
}

// InvokeAsBranch is [Builder.Invoke] for a function that may have no effect, and whose failure
// is a late value that fails if it is needed.
func (b *Builder) InvokeAsBranch(fn starlark.Value) (starlark.Value, error) {
	b.scopes.enterBranch(graph.Facts{})
	defer b.scopes.leave()
	result, err := b.branches.attempt(lazy(b.thread, fn))
	if err != nil || result.failure == 0 {
		return result.value, b.scripts.outcome(err)
	}
	return b.values.of(result.failure), nil
}

// Functions returns the script's fn.
func (b *Builder) Functions() starlark.HasAttrs { return b.functions }

// Thread returns the thread on which all scripts run.
func (b *Builder) Thread() *starlark.Thread { return b.thread.Starlark() }

// Pos returns the position that the script has reached.
func (b *Builder) Pos() diag.Pos { return b.thread.Pos() }

// Origin returns the position that the script has reached, with the calls that led there.
func (b *Builder) Origin() *Origin { return b.thread.Origin() }

// An Origin is a position in the script, with the calls that led there.
type Origin = interp.Origin

// Syntax returns the facts about the source of all that has run.
func (b *Builder) Syntax() *lift.Facts { return &b.scripts.facts }

// LacksFile reports whether a late value stands in for a file that could not be read.
func (b *Builder) LacksFile() bool { return b.functions.lacksFile }

// NoteMisfit records that a built-in is refusing a late value where the script is now. It
// need not be called by one whose error names the value's Type.
func (b *Builder) NoteMisfit() { b.thread.NoteMisfit() }

// WantsPlain reports whether d is about a late value where a plain one is needed.
func (b *Builder) WantsPlain(d *diag.Diagnostic) bool {
	return strings.HasPrefix(d.Code, "late-") || b.thread.IsMisfit(d)
}

// Effect refuses to do what, such as "declare a resource", in a late branch or a late
// comprehension, or where [Options.Veto] does. Elsewhere it returns nil.
func (b *Builder) Effect(what string) error {
	if err := b.Unconditionally(what); err != nil {
		return err
	}
	return Hard(b.veto(what))
}

// Unconditionally is [Builder.Effect] for what does not itself change the Program.
func (b *Builder) Unconditionally(what string) error { return b.scopes.refuseEffect(what) }

// Assigning reports whether an assignment is under way in whose target v is left of a
// dot, as r is in r.tags = r.tags | extra. The value v must be a pointer.
func (b *Builder) Assigning(v starlark.Value) bool { return b.targets.owns(v) }

// Value returns the late value of x, an expression of type ty.
func (b *Builder) Value(x ir.ExprID, ty cty.Type, marks ...typecheck.Mark) *Value {
	return b.values.typed(x, ty, marks)
}

// IsNone reports whether v is None, and whether that is known while the script runs.
func (b *Builder) IsNone(v starlark.Value) (isNone, known bool) { return b.values.testNone(v) }

// NoteNone records whether the late v is None, so that comparing it with None gives a plain bool.
func (b *Builder) NoteNone(v starlark.Value, isNone bool) { b.values.noteNone(v, isNone) }

// NoteType records that v has the declared type ty, whose fields then hide a dict's methods.
func (b *Builder) NoteType(v starlark.Value, ty cty.Type) { b.dictFields.noteObjects(v, ty) }

// Const is [FromCty] for any value: its marked and unknown parts are late.
func (b *Builder) Const(v cty.Value) starlark.Value { return b.captures.constant(v) }

// Expr returns the expression for v. It copies containers, so later changes to
// them do not show.
func (b *Builder) Expr(v starlark.Value) (ir.ExprID, error) { return b.captures.data(v) }

// Preview converts v with typed unknowns for its late parts.
func (b *Builder) Preview(v starlark.Value) (cty.Value, error) { return b.captures.preview(v) }

// Changed must be called when Go code changes a container that may have been captured.
func (b *Builder) Changed(container starlark.Value) { b.captures.changed(container) }

// Object returns a late object with a field for each of the distinct names.
func (b *Builder) Object(names []string, fields []starlark.Value) (*Value, error) {
	return b.operations.object(names, fields)
}

// Binary applies an operator or comparison.
func (b *Builder) Binary(op star.Token, x, y starlark.Value) (starlark.Value, error) {
	return b.operations.binary(op.String(), x, y)
}

// Index returns x[key].
func (b *Builder) Index(x, key starlark.Value) (starlark.Value, error) { return b.elements.at(x, key) }

// Cond returns yes if test is true, and otherwise no.
func (b *Builder) Cond(test, yes, no starlark.Value) (starlark.Value, error) {
	return b.branches.cond(test, given(yes), given(no))
}

// Call calls fn as a script would.
func (b *Builder) Call(fn starlark.Value, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return b.calls.call(fn, args, kwargs)
}

// TruthUnlessString is bool(v), but fails with [NotACondition] if v turns out to be a string.
func (b *Builder) TruthUnlessString(v starlark.Value) (starlark.Value, error) {
	return b.calls.truthUnlessString(v)
}

// UsesEach reports whether any part of v reads an each that is not bound yet.
func (b *Builder) UsesEach(v starlark.Value) bool { return b.repeats.usesEach(v) }

// Instances reads the collection of a for_each. It returns nil if the keys are late.
func (b *Builder) Instances(collection starlark.Value) (*Instances, error) {
	return b.repeats.instances(collection)
}

// Each returns the each.key and each.value of r, which repeats over collection.
func (b *Builder) Each(r ir.RepeatID, collection starlark.Value) (key, value *Value) {
	return b.repeats.each(r, collection)
}

// Over returns the collection of item in every instance of r, which repeats over collection.
func (b *Builder) Over(r ir.RepeatID, item, collection starlark.Value) (*Value, error) {
	return b.repeats.over(r, item, collection)
}

// Bind returns the Binding that gives each.key and each.value these values.
func (b *Builder) Bind(key, value starlark.Value) *Binding { return b.replayer.bind(key, value) }

// Hard makes err a compile error even in a late branch, where any other error waits
// until the branch is taken.
func Hard(err error) error { return interp.Hard(err) }
