package lang

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"
	starsyntax "go.starlark.net/syntax"

	"github.com/engine/engine/lang/internal/late"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// An inputSpec holds the options of an input, or of a composite's parameter.
type inputSpec struct {
	name, description    string
	typ                  typecheck.Type
	sensitive, ephemeral bool
	optional             bool
	fallback             cty.Value // the default, if it is optional
	rules                []rule
	// example is a value that the options themselves name, or nil.
	example starlark.Value
}

// A rule is one condition on a value, which may be plain or late.
type rule struct {
	demand string // such as "must be at least 1"
	test   func(starlark.Value) (starlark.Value, error)
}

// ruleOptions are the options that become rules. Those not given are nil.
type ruleOptions struct {
	enum                           starlark.Value
	pattern                        string
	integer                        bool
	min, max, minLength, maxLength starlark.Value
}

func (s *inputSpec) marks() []typecheck.Mark {
	var marks []typecheck.Mark
	if s.sensitive {
		marks = append(marks, typecheck.Sensitive)
	}
	if s.ephemeral {
		marks = append(marks, typecheck.Ephemeral)
	}
	return marks
}

// readSpec reads the arguments of input().
func (c *compiler) readSpec(args starlark.Tuple, kwargs []starlark.Tuple) (*inputSpec, error) {
	s := &inputSpec{}
	var o ruleOptions
	var typ, fallback starlark.Value
	err := starlark.UnpackArgs("input", args, kwargs, "name", &s.name, "type??", &typ, "default?", &fallback,
		"description??", &s.description, "sensitive??", &s.sensitive, "ephemeral??", &s.ephemeral,
		"enum??", &o.enum, "pattern??", &o.pattern, "integer??", &o.integer,
		"min??", &o.min, "max??", &o.max, "min_length??", &o.minLength, "max_length??", &o.maxLength)
	if err != nil {
		return nil, err
	}
	if !stateref.ValidName(s.name) {
		return nil, errorf("bad-name", "%q is not a valid name for an input: it must be letters, digits, _ and -", s.name)
	}
	if err := c.completeSpec(s, typ, fallback, o); err != nil {
		d := locate(err, c.b.Pos())
		d.Code, d.Summary = "bad-input-options", fmt.Sprintf("input %q: %s", s.name, d.Summary)
		return nil, d
	}
	return s, nil
}

func (c *compiler) completeSpec(s *inputSpec, typ, fallback starlark.Value, o ruleOptions) (err error) {
	s.fallback, s.optional = cty.NullVal(cty.DynamicPseudoType), fallback != nil
	if s.optional {
		if late.HasLate(fallback) {
			return errorf("", "a default cannot be late").WithHint("Write default=None, and choose where it is used: x if x != None else ...")
		}
		if s.fallback, err = late.ToCty(fallback); err != nil {
			return err
		}
	}
	if s.typ, err = specType(typ, s.fallback, o); err != nil {
		return err
	}
	if s.fallback, err = s.typ.Convert(s.fallback); err != nil {
		return fmt.Errorf("the default does not fit the type %s: %w", s.typ, err)
	}
	if err := c.addRules(s, o); err != nil {
		return err
	}
	if broken, err := s.broken(s.fallback); err != nil {
		return err
	} else if len(broken) > 0 {
		return fmt.Errorf("the default %s", broken[0])
	}
	return nil
}

// pythonTypes lets the type= of an input be one of Starlark's own constructors.
var pythonTypes = map[string]string{"str": "string", "int": "number", "float": "number", "bool": "bool", "list": "list(any)", "dict": "map(any)"}

func specType(typ starlark.Value, fallback cty.Value, o ruleOptions) (typecheck.Type, error) {
	switch typ := typ.(type) {
	case nil:
	case starlark.String:
		parsed, err := typecheck.ParseType(string(typ))
		if meant := pythonTypes[string(typ)]; err != nil && meant != "" {
			return parsed, errorf("", "%v", err).WithHint("Write type=%q.", meant)
		}
		return parsed, err
	default:
		d := errorf("", `type= takes a string such as "number" or "list(string)", not %s`, typ.Type())
		if constructor, ok := typ.(starlark.Callable); ok && pythonTypes[constructor.Name()] != "" {
			d.Hint = fmt.Sprintf("Write type=%q.", pythonTypes[constructor.Name()])
		}
		return typecheck.Type{}, d
	}
	if fallback.IsNull() && o.enum != nil {
		if choices, err := late.ToCty(o.enum); err == nil && generalize(choices.Type()).IsListType() {
			return typecheck.TypeOf(generalize(choices.Type()).ElementType()), nil
		}
	}
	switch {
	case !fallback.IsNull():
		return typecheck.TypeOf(generalize(fallback.Type())), nil
	case o.integer || o.min != nil || o.max != nil:
		return typecheck.TypeOf(cty.Number), nil
	}
	return typecheck.TypeOf(cty.String), nil
}

// generalize returns the type that a default stands for: a list of any length,
// or a map with any keys. Where the items differ in type it takes anything.
func generalize(ty cty.Type) cty.Type {
	var items []cty.Type
	collection := cty.List
	switch {
	case ty.IsTupleType():
		items = slices.Clone(ty.TupleElementTypes())
	case ty.IsObjectType():
		collection = cty.Map
		for _, item := range ty.AttributeTypes() {
			items = append(items, item)
		}
	default:
		return ty
	}
	if len(items) == 0 {
		return collection(cty.DynamicPseudoType)
	}
	first := generalize(items[0])
	if first == cty.DynamicPseudoType || slices.ContainsFunc(items[1:], func(item cty.Type) bool { return !generalize(item).Equals(first) }) {
		return cty.DynamicPseudoType
	}
	return collection(first)
}

func (c *compiler) addRules(s *inputSpec, o ruleOptions) error {
	ty := s.typ.Cty()
	is := func(want cty.Type) bool { return ty == want || ty == cty.DynamicPseudoType }
	itself := func(v starlark.Value) (starlark.Value, error) { return v, nil }
	compare := func(demand string, measure func(starlark.Value) (starlark.Value, error), op starsyntax.Token, bound starlark.Value) {
		s.rules = append(s.rules, rule{demand, func(v starlark.Value) (starlark.Value, error) {
			v, err := measure(v)
			if err != nil {
				return nil, err
			}
			return c.b.Binary(op, v, bound)
		}})
	}
	for _, bound := range []starlark.Value{o.min, o.max, o.minLength, o.maxLength} {
		if _, ok := starlark.AsFloat(bound); bound != nil && !ok {
			return fmt.Errorf("a bound must be a plain number, not %s", bound.Type())
		}
	}
	switch {
	case o.pattern != "" && !is(cty.String):
		return fmt.Errorf("pattern= is for a string, not a %s", s.typ)
	case (o.integer || o.min != nil || o.max != nil) && !is(cty.Number):
		return fmt.Errorf("integer=, min= and max= are for a number, not a %s", s.typ)
	case (o.minLength != nil || o.maxLength != nil) && (ty == cty.Number || ty == cty.Bool):
		return fmt.Errorf("a %s has no length", s.typ)
	}
	if o.enum != nil {
		choices, err := s.choices(o.enum)
		if err != nil {
			return err
		}
		s.example = choices.Index(0)
		compare("must be one of "+choices.String(), itself, starsyntax.IN, choices)
	}
	if o.pattern != "" {
		pattern, err := regexp.Compile(o.pattern)
		if err != nil {
			return err
		}
		compare("must match the pattern "+o.pattern, c.matches(pattern), starsyntax.GT, starlark.MakeInt(0))
	}
	if o.integer {
		fraction := func(v starlark.Value) (starlark.Value, error) {
			return c.b.Binary(starsyntax.PERCENT, v, starlark.MakeInt(1))
		}
		compare("must be a whole number", fraction, starsyntax.EQL, starlark.MakeInt(0))
	}
	if o.min != nil {
		s.example = o.min
		compare("must be at least "+o.min.String(), itself, starsyntax.GE, o.min)
	}
	if o.max != nil {
		compare("must be at most "+o.max.String(), itself, starsyntax.LE, o.max)
	}
	if o.minLength != nil {
		compare("must have a length of at least "+o.minLength.String(), c.length, starsyntax.GE, o.minLength)
	}
	if o.maxLength != nil {
		compare("must have a length of at most "+o.maxLength.String(), c.length, starsyntax.LE, o.maxLength)
	}
	return nil
}

// choices converts the members of an enum to the input's type.
func (s *inputSpec) choices(enum starlark.Value) (*starlark.List, error) {
	items := elements(enum)
	if _, isDict := enum.(*starlark.Dict); isDict || !isContainer(enum) || len(items) == 0 {
		return nil, fmt.Errorf("enum= takes a plain list of at least one value")
	}
	for i, item := range items {
		v, err := late.ToCty(item)
		if err == nil {
			v, err = s.typ.Convert(v)
		}
		if err == nil {
			items[i], err = late.FromCty(v)
		}
		if err != nil {
			return nil, fmt.Errorf("enum[%d]: %w", i, err)
		}
	}
	return starlark.NewList(items), nil
}

// length counts the characters of a string, or the items of a collection.
func (c *compiler) length(v starlark.Value) (starlark.Value, error) {
	if isContainer(v) {
		return c.builtin("len", v)
	}
	return c.tableCall("length", cty.Number, v)
}

func (c *compiler) matches(pattern *regexp.Regexp) func(starlark.Value) (starlark.Value, error) {
	return func(v starlark.Value) (starlark.Value, error) {
		found, err := c.tableCall("regexall", cty.List(cty.DynamicPseudoType), starlark.String(pattern.String()), v)
		if err != nil {
			return nil, err
		}
		return c.builtin("len", found)
	}
}

// tableCall is fn.NAME(args), for arguments that need no conversion.
func (c *compiler) tableCall(name string, returns cty.Type, args ...starlark.Value) (starlark.Value, error) {
	exprs, previews := make([]ir.ExprID, len(args)), make([]cty.Value, len(args))
	if !slices.ContainsFunc(args, late.HasLate) {
		all, err := late.ToCty(starlark.Tuple(args))
		if err != nil {
			return nil, err
		}
		function, _ := c.funcs.Lookup(name)
		v, err := function.Call(all.AsValueSlice())
		if err != nil {
			return nil, err
		}
		return late.FromCty(v)
	}
	for i, arg := range args {
		got, err := c.capture(arg)
		if err != nil {
			return nil, err
		}
		exprs[i], previews[i] = got.expr, got.preview
	}
	return c.b.Value(c.p.Call(name, c.b.Pos(), exprs...), returns, marksOf(previews...)...), nil
}

// broken returns the demands that the known, unmarked value v does not meet.
func (s *inputSpec) broken(v cty.Value) ([]string, error) {
	if v.IsNull() || len(s.rules) == 0 {
		return nil, nil
	}
	plain, err := late.FromCty(v)
	if err != nil {
		return nil, err
	}
	var demands []string
	for _, r := range s.rules {
		// The error of a test is dropped, since it may quote a secret.
		if holds, err := r.test(plain); err != nil || holds != starlark.True {
			demands = append(demands, r.demand)
		}
	}
	return demands, nil
}
