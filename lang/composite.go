package lang

import (
	"cmp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// maxNesting bounds how deep composites, and files, lie within each other.
const maxNesting = 100

// A scope is where the script is declaring: the root, or one call of a composite.
type scope struct {
	id     ir.ScopeID
	repeat ir.RepeatID // the innermost late for_each around it
	// limit is the strictest kind among the composites around it, if not resource.
	limit stateref.Kind
	// uncertain says that a late for_each or enabled may leave its contents out.
	uncertain bool
	depth     int
	// guards are the checks of late arguments, for which all its contents wait.
	guards []ir.Dependency
}

func (s *scope) allows(kind stateref.Kind) error {
	if s.limit == stateref.Data && kind != stateref.Data || s.limit == stateref.Action && kind == stateref.Resource {
		return errorf("composite-kind", "a composite of kind %q cannot declare %s", string(s.limit), kindNouns[kind]).
			WithHint("Change the kind= of the composite, or declare this outside it.")
	}
	return nil
}

// A composite is the constructor that composite(function) returns.
type composite struct {
	handle
	c        *compiler
	function starlark.Callable
	kind     stateref.Kind
	params   []*inputSpec
}

// composite is composite(function, kind="resource", inputs={}).
func (c *compiler) composite(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	x := &composite{c: c}
	var kind string
	var params *starlark.Dict
	if err := starlark.UnpackArgs("composite", args, kwargs, "function", &x.function, "kind??", &kind, "inputs??", &params); err != nil {
		return nil, err
	}
	x.kind = cmp.Or(stateref.Kind(kind), stateref.Resource)
	if !slices.Contains([]stateref.Kind{stateref.Resource, stateref.Data, stateref.Action}, x.kind) {
		return nil, errorf("bad-call", `a composite's kind is "resource", "data" or "action", not %q`, kind)
	}
	if params != nil {
		return x, x.readParams(params)
	}
	return x, nil
}

func (x *composite) Name() string   { return strings.TrimLeft(x.function.Name(), "_") }
func (x *composite) String() string { return "<composite " + x.Name() + ">" }
func (*composite) Type() string     { return "composite" }

func (x *composite) CallInternal(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return x.c.callScoped(x.Name(), x.kind, args, kwargs, x.run)
}

func (x *composite) run(at instance) ([]keyword, error) {
	args, ok := x.checkParams(at)
	if !ok {
		return nil, errBadParams
	}
	kwargs := make([]starlark.Tuple, len(args))
	for i, k := range args {
		kwargs[i] = starlark.Tuple{starlark.String(k.name), k.value}
	}
	returned, err := x.c.b.Call(x.function, nil, kwargs)
	if err != nil || returned == starlark.None {
		return nil, err
	}
	if _, isNode := returned.(*node); !isNode {
		if fields, ok := entries(returned); ok {
			return fields, nil
		}
	}
	return nil, errorf("composite-result", "%s returned %s, and must return None or a plain dict with string keys", x.function.Name(), returned.Type()).
		WithHint("Name each field: return dict(id=...).")
}

// A scopeBody declares the contents of the current scope, and returns its fields.
type scopeBody func(instance) ([]keyword, error)

// callScoped serves the call of a composite or module.
func (c *compiler) callScoped(what string, kind stateref.Kind, args starlark.Tuple, kwargs []starlark.Tuple, run scopeBody) (starlark.Value, error) {
	if err := c.b.Effect("call a composite"); err != nil {
		return nil, err
	}
	if c.scope.depth >= maxNesting {
		return nil, errorf("limit", "composites lie more than %d deep, which is the nesting limit", maxNesting)
	}
	k, err := c.namedCall(what, args, kwargs)
	if err != nil {
		return nil, err
	}
	c.claim(stateref.Composite, "", k, c.scope.id)
	return c.expand(k, func(at instance) (starlark.Value, error) { return c.declareScope(at, kind, run) })
}

func (c *compiler) declareScope(at instance, kind stateref.Kind, run scopeBody) (starlark.Value, error) {
	if err := c.checkRoom(); err != nil {
		return nil, err
	}
	// Only a call that spells each is searched, since arguments may be large and calls many.
	if at.forEach.value == nil && c.spellsEach(at.site.Pos) {
		for _, k := range at.args {
			if c.b.UsesEach(k.value) {
				return nil, locate(strayEach(), k.pos)
			}
		}
	}
	s := &ir.Scope{Parent: c.scope.id, Name: at.name, Key: at.key, Repeat: at.repeat, Pos: at.site.Pos}
	id := c.p.AddScope(s)
	label := func() string { return string(c.p.Module(id, nil)) }
	life := c.lifecycle(at.lifecycle, stateref.Composite, nil, label)
	s.Enabled, s.DependsOn = life.Enabled, c.declaredDependencies(at.dependsOn)
	if life.disabled || at.vacant {
		if life.Retain != nil && *life.Retain {
			// The function does not run, so there is no node to carry the flag.
			gone := stateref.Address{Kind: stateref.Composite, Name: at.name, Key: at.key}
			c.p.Removals = append(c.p.Removals, ir.Removal{Scope: c.scope.id, Address: gone, Pos: at.site.Pos})
		}
		return starlark.None, nil
	}

	first := len(c.p.Nodes)
	leave := c.enter(id, at, kind, life.enabled != nil)
	fields, err := run(at)
	guards := c.scope.guards
	leave()
	if err == errBadParams { //nolint:errorlint // it is never wrapped
		return c.broken(), nil
	} else if err != nil {
		return nil, err
	}
	life.passDown(c.p.Nodes[first:])
	for _, n := range c.p.Nodes[first+len(guards):] {
		n.DependsOn = append(n.DependsOn, guards...)
	}
	return &result{
		record: c.recordOf(label(), fields), scope: id, enabled: life.enabled,
		first: ir.NodeID(first + 1), end: ir.NodeID(len(c.p.Nodes) + 1),
	}, nil
}

// enter makes id the current scope until the function that it returns is called.
func (c *compiler) enter(id ir.ScopeID, at instance, kind stateref.Kind, optional bool) (leave func()) {
	outer, anchor := c.scope, c.b.Instance
	c.scope = &scope{
		id: id, repeat: cmp.Or(at.repeat, outer.repeat), limit: outer.limit,
		uncertain: outer.uncertain || optional || at.repeat != 0, depth: outer.depth + 1,
	}
	if kind != stateref.Resource && outer.limit != stateref.Data {
		c.scope.limit = kind
	}
	if at.eachKey != nil {
		c.b.Instance = at.eachKey.ID()
	}
	return func() { c.scope, c.b.Instance = outer, anchor }
}
