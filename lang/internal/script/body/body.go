// Package body holds the arguments and nested blocks that a script sets on a node, a
// provider or a provisioner.
//
// A script may set them in the declaration or at any time after it:
//
//	r = aws.resource.security_group("web", name="web")
//	r.ingress(from_port=80)
//	r.tags["Owner"] = "ops"
//
// Each is checked against the schema when it is set. What only the whole can lack, such
// as a required argument, is checked when the script has ended. Start with [New].
package body

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/typecheck"
)

// A Body holds the arguments that the script has set on a node, a provider, a
// provisioner or a block.
type Body struct {
	h      *host.Host
	cache  *Cache
	schema Schema
	owner  *ownership
	// path leads from the owner to a block, and is empty for the owner's own body.
	path string
	args []*argument
}

// An Owner is what a body and its blocks configure.
type Owner struct {
	// Value is the owner as the script holds it.
	Value starlark.Value
	// Label names the owner in a diagnostic.
	Label func() string
	// Hint says what may have been meant by an argument that the owner lacks. It may be nil.
	Hint func(name string) string
	// Reserved lists the keywords that the owner's call takes beside its arguments. It may be nil.
	Reserved func() []string
}

// An ownership is shared by a body and all its blocks.
type ownership struct {
	Owner
	faults diag.List
	// misspelt says that a name was unknown, which may be why another is missing.
	misspelt bool
}

// An argument is in one of three forms. As assigned it is a capture. A change to
// a part of it makes it a draft, and a change to its blocks opens it.
type argument struct {
	name string
	pos  diag.Pos

	captured *host.Capture
	draft    starlark.Value
	opened   bool
	base     starlark.Value // of an opened argument: a late list that comes before blocks
	blocks   []*block
}

// New returns a body in which nothing is set.
func New(h *host.Host, cache *Cache, schema *typecheck.Block, owner Owner) *Body {
	return &Body{h: h, cache: cache, schema: Schema{schema}, owner: &ownership{Owner: owner}}
}

// IsSet reports whether the script has set the argument name.
func (b *Body) IsSet(name string) bool { return b.find(name) != nil }

// Faults returns the problems that assignments to the body and its blocks have had.
func (b *Body) Faults() diag.List { return b.owner.faults }

// Misspelt reports whether the script has named an argument that does not exist.
func (b *Body) Misspelt() bool { return b.owner.misspelt }

func (b *Body) shape(name string) *typecheck.Nested { return b.cache.shape(b.schema.Block, name) }

func (b *Body) find(name string) *argument {
	for _, a := range b.args {
		if a.name == name {
			return a
		}
	}
	return nil
}

// findOrAdd returns the argument name, which it adds if need be.
func (b *Body) findOrAdd(name string, pos diag.Pos) *argument {
	a := b.find(name)
	if a == nil {
		a = &argument{name: name, pos: pos, draft: starlark.None}
		b.args = append(b.args, a)
	}
	return a
}

// SetAll sets each of the arguments.
func (b *Body) SetAll(args []host.Keyword) {
	for _, k := range args {
		b.set(k)
	}
}

// set checks and assigns one argument. What is wrong is reported, and leaves an
// unknown in its place.
func (b *Body) set(k host.Keyword) {
	k.Name = host.Unescape(k.Name, b.schema.Declares)
	if !b.schema.Declares(k.Name) {
		b.undeclared(k)
		return
	}
	if k.Value == starlark.None {
		b.args = slices.DeleteFunc(b.args, func(a *argument) bool { return a.name == k.Name })
		return
	}
	k.Value, _ = unescapeKeys(k.Value, b.schema.Type().AttributeType(k.Name))
	*b.findOrAdd(k.Name, k.Pos) = argument{name: k.Name, pos: k.Pos, captured: b.check(k)}
}

// SetField is an assignment to one argument.
func (b *Body) SetField(name string, v starlark.Value) error {
	b.set(host.Keyword{Name: name, Value: v, Pos: b.h.Late.Pos()})
	return nil
}

// check captures an argument. If it does not fit the schema, the result is an unknown.
func (b *Body) check(k host.Keyword) *host.Capture {
	got, err := b.h.Capture(k.Value)
	if err == nil {
		err = b.h.Printed.Refuse(got.Expr)
	}
	if err != nil {
		b.refuse(k.Name, k.Pos, err)
		return placeholder(b.h)
	}
	_, problems := b.schema.DecodeArg(k.Name, got.Preview, false)
	for _, p := range problems {
		b.Fault(diag.Errorf(k.Pos, "bad-argument", "%s%v", b.path, p).WithHint("%s", cmp.Or(nodeHint(k.Value), p.Hint)))
	}
	if len(problems) > 0 {
		return placeholder(b.h)
	}
	return got
}

func placeholder(h *host.Host) *host.Capture {
	unknown := h.Unknown()
	return &host.Capture{Expr: unknown.ID(), Value: unknown, Preview: cty.DynamicVal}
}

func (b *Body) refuse(name string, pos diag.Pos, err error) {
	d := problem.Locate(err, pos)
	d.Summary = b.path + name + ": " + d.Summary
	b.Fault(d)
}

func nodeHint(v starlark.Value) string {
	if slices.ContainsFunc(host.Elements(v), host.IsNode) {
		return "Pass one of the node's attributes, such as .id."
	}
	return ""
}

func (b *Body) undeclared(k host.Keyword) {
	names := slices.DeleteFunc(b.schema.MemberNames(), func(name string) bool { return !b.schema.Settable(name) })
	if b.owner.Reserved != nil && b.path == "" {
		names = append(names, b.owner.Reserved()...)
	}
	hint := diag.Suggest(k.Name, names)
	if b.owner.Hint != nil && b.path == "" {
		// Both can apply: timeout is a lifecycle key, and timeouts a common block.
		hint = strings.TrimSpace(b.owner.Hint(k.Name) + " " + hint)
	}
	advice := diag.Prefer(cmp.Or(problem.Habit(k.Name), hint), diag.Advise("%s lists the arguments of a type.", diag.ShowType))
	b.owner.misspelt = true
	b.Fault(diag.Errorf(k.Pos, "unknown-argument", "there is no argument %q", b.path+k.Name).WithHint("%s", advice))
}

// Fault reports a problem of the owner.
func (b *Body) Fault(d *diag.Diagnostic) {
	d.Address = b.owner.Label()
	b.owner.faults = append(b.owner.faults, d)
	b.h.Problems.Report(d)
}

// SoFar returns a copy of what the script has set for name.
func (b *Body) SoFar(name string) starlark.Value {
	if a := b.find(name); a != nil {
		return b.valueOf(a)
	}
	if shape := b.shape(name); shape != nil && !holdsOne(shape) {
		return starlark.NewList(nil)
	}
	return starlark.None
}

func (b *Body) valueOf(a *argument) starlark.Value {
	switch {
	case a.captured != nil:
		return b.cache.asBlocks(b.shape(a.name), host.Clone(a.captured.Value))
	case a.opened:
		return b.joinBlocks(a)
	}
	// The script may have put anything in the containers within a draft.
	if _, err := b.h.Late.Preview(a.draft); err != nil {
		b.refuse(a.name, a.pos, err)
		return b.h.Unknown()
	}
	return host.Clone(a.draft)
}

// Dict returns a copy of all that the script has set.
func (b *Body) Dict() *starlark.Dict {
	dict := starlark.NewDict(len(b.args))
	for _, a := range b.args {
		host.Put(dict, a.name, b.valueOf(a))
	}
	return dict
}
