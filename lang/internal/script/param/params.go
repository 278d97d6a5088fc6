package param

import (
	"cmp"
	"errors"
	"slices"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/internal/late"
	"github.com/engine/engine/lang/internal/script/call"
	"github.com/engine/engine/lang/internal/script/check"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/internal/script/lifecycle"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/lang/internal/script/scope"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// Params are the parameters of a composite's function.
type Params struct {
	h        *host.Host
	checks   *check.Checks
	function starlark.Callable
	// specs has the options of those that inputs= names.
	specs []*spec
}

// ReadParams reads the inputs= of a composite, which may be nil.
func ReadParams(h *host.Host, checks *check.Checks, function starlark.Callable, declared *starlark.Dict) (*Params, error) {
	p := &Params{h: h, checks: checks, function: function}
	if declared == nil {
		return p, nil
	}
	members, ok := host.Entries(declared)
	if !ok {
		return nil, problem.Errorf("bad-call", "the keys of a composite's inputs must be the names of its parameters")
	}
	names, _, open := signature(function)
	for _, m := range members {
		if !open && !slices.Contains(names, m.Name) {
			return nil, problem.Errorf("bad-call", "inputs names %q, which is not a parameter of %s", m.Name, function.Name()).
				WithHint("%s", diag.Suggest(m.Name, names))
		}
		options := []starlark.Tuple{{starlark.String("type"), m.Value}}
		if dict, ok := m.Value.(*starlark.Dict); ok {
			if _, ok := host.Entries(dict); ok {
				options = dict.Items()
			}
		}
		s, err := readSpec(h, starlark.Tuple{starlark.String(m.Name)}, options)
		if err != nil {
			return nil, err
		}
		p.specs = append(p.specs, s)
	}
	return p, nil
}

// signature returns the parameters of f, those that have no default, and whether
// it takes other keywords too.
func signature(f starlark.Callable) (names, required []string, open bool) {
	function, ok := f.(*starlark.Function)
	if !ok {
		return nil, nil, true
	}
	n := function.NumParams()
	for _, extra := range []bool{function.HasVarargs(), function.HasKwargs()} {
		if extra {
			n--
		}
	}
	for i := range n {
		name, _ := function.Param(i)
		names = append(names, name)
		if function.ParamDefault(i) == nil {
			required = append(required, name)
		}
	}
	return names, required, function.HasKwargs()
}

// Arguments are those of one call, as the function gets them.
type Arguments struct {
	Keywords []host.Keyword
	// Guards are the checks of late arguments, for which all that the call declares waits.
	Guards []ir.Dependency
}

// Admit converts and checks the arguments of a call of the composite name, whose scope is
// the current one and is given as in. If the function cannot run, it reports why and ok is false.
func (p *Params) Admit(name string, at call.Instance, in scope.Scope) (admitted Arguments, ok bool) {
	ok = true
	fail := func(d *diag.Diagnostic) {
		d.Address = string(p.h.Program.Module(in.ID, nil))
		p.h.Problems.Report(d)
		ok = false
	}
	names, required, open := signature(p.function)
	args := slices.Clone(at.Args)
	for _, k := range args {
		if !open && !slices.Contains(names, k.Name) {
			hint := cmp.Or(diag.Suggest(k.Name, names), problem.Habit(k.Name), lifecycle.KeyHint(k.Name, stateref.Composite), diag.Suggest(k.Name, call.Reserved()))
			fail(diag.Errorf(k.Pos, "unknown-argument", "%s has no parameter %q", name, k.Name).WithHint("%s", hint))
		}
	}
	misspelt := !ok
	for _, s := range p.specs {
		i := slices.IndexFunc(args, host.Named(s.name))
		if i < 0 && !s.optional {
			continue
		}
		if i < 0 {
			i = len(args)
			args = append(args, host.Keyword{Name: s.name, Value: starlark.None, Pos: at.Origin.Pos})
		}
		v, guards, err := p.admitOne(s, args[i], slices.Contains(required, s.name), in)
		if err != nil {
			d := problem.Locate(err, args[i].Pos)
			d.Code = "bad-argument"
			d.Summary = s.name + ": " + d.Summary
			fail(d)
		}
		args[i].Value = v
		admitted.Guards = append(admitted.Guards, guards...)
	}
	for _, name := range required {
		if !misspelt && !slices.ContainsFunc(args, host.Named(name)) {
			fail(diag.Errorf(at.Origin.Pos, "bad-argument", "%s: this argument is required", name))
		}
	}
	admitted.Keywords = args
	return admitted, ok
}

// admitOne converts and checks one argument. The rules that wait for a late value
// become checks in the composite's scope.
func (p *Params) admitOne(s *spec, k host.Keyword, required bool, in scope.Scope) (starlark.Value, []ir.Dependency, error) {
	v := k.Value
	if v == starlark.None && !s.optional && required {
		return nil, nil, errors.New("this argument is required, and cannot be None")
	}
	v, err := convertArgument(p.h, k, s)
	if err == nil {
		keepNone(p.h, k.Value, v)
	}
	if err == nil && s.optional && !s.fallback.IsNull() && (v == starlark.None || late.IsLate(v)) {
		v, err = p.h.IfNone(v, p.h.Late.Const(s.fallback), v)
	}
	if err != nil || v == starlark.None {
		return v, nil, err
	}
	var guards []ir.Dependency
	for _, r := range s.rules {
		holds, err := r.test(v)
		if err == nil {
			holds, err = p.h.IfNone(v, starlark.True, holds)
		}
		switch {
		case err != nil:
			return nil, nil, err
		case holds == starlark.False && !in.Uncertain:
			return nil, nil, errors.New("it " + r.demand)
		case holds != starlark.True:
			guard, err := p.checks.Add(holds, starlark.String(s.name+" "+r.demand), k.Pos)
			if err != nil {
				return nil, nil, err
			}
			guards = append(guards, guard.Dependency())
		}
	}
	p.h.Late.NoteType(v, s.typ.Cty())
	v, err = marked(p.h, v, s.marks())
	return v, guards, err
}
