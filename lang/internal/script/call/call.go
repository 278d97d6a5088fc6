// Package call reads the call that declares a node, a composite or a module: its name, its
// arguments, and the reserved for_each, depends_on and lifecycle.
//
// Start with [Named], and then [Expand] the call into its instances.
package call

import (
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/engine/engine/lang/internal/late"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/stateref"
)

// A Call holds the arguments that declare a node or a composite's instance.
type Call struct {
	Name string // empty for a data source without one
	Key  stateref.Key
	Args []host.Keyword
	// The reserved arguments have a nil value if they are absent or None.
	ForEach, DependsOn, Lifecycle host.Keyword

	// Each holds the each.key and each.value of one instance of a for_each, and is otherwise nil.
	Each starlark.StringDict

	Origin *late.Origin
}

// Reserved lists the keywords that every such call takes.
func Reserved() []string { return []string{"for_each", "depends_on", "lifecycle"} }

// Unnamed reads a call of the form what([dict], **args).
func Unnamed(h *host.Host, what string, dict starlark.Tuple, kwargs []starlark.Tuple) (*Call, error) {
	k := &Call{Origin: h.Late.Origin()}
	reserved := map[string]*host.Keyword{"for_each": &k.ForEach, "depends_on": &k.DependsOn, "lifecycle": &k.Lifecycle}
	var ordinary []starlark.Tuple
	for _, pair := range kwargs {
		name := string(pair[0].(starlark.String))
		target := reserved[name]
		switch {
		case target == nil:
			ordinary = append(ordinary, pair)
		case pair[1] != starlark.None:
			*target = host.Keyword{Name: name, Value: pair[1], Pos: h.Late.Syntax().KeywordPos(k.Origin.Pos, name)}
		}
	}
	var err error
	k.Args, err = h.Keywords(what, dict, ordinary)
	return k, err
}

// Named reads a call of the form what(name, [dict], **args).
func Named(h *host.Host, what string, args starlark.Tuple, kwargs []starlark.Tuple) (*Call, error) {
	if len(args) == 0 {
		return nil, problem.Errorf("bad-name", "%s needs a name", what).
			WithHint(`Give it as the first argument, without a keyword: %s("main", ...).`, what)
	}
	name, key, err := parseName(args[0])
	if err != nil {
		return nil, err
	}
	k, err := Unnamed(h, what, args[1:], kwargs)
	if err != nil {
		return nil, err
	}
	k.Name = name
	k.Key = key
	if !key.IsZero() && k.ForEach.Value != nil {
		return nil, problem.Errorf("bad-name", "%s has both a key in its name and for_each", what).WithHint("Keep one of them.")
	}
	return k, nil
}

func parseName(v starlark.Value) (name string, key stateref.Key, err error) {
	if pair, ok := v.(starlark.Tuple); ok && len(pair) == 2 {
		key, err = parseKey(pair[1])
		if err != nil {
			return "", key, err
		}
		v = pair[0]
	}
	text, ok := v.(starlark.String)
	switch {
	case late.IsLate(v):
		return "", key, lateName()
	case !ok:
		return "", key, problem.Errorf("bad-name", "a name must be a string or a pair (name, key), not %s", v.Type())
	case !stateref.ValidName(string(text)):
		return "", key, problem.Errorf("bad-name", "%q is not a valid name: it must be letters, digits, _ and -", string(text)).
			WithHint(`Any text can be the key of a pair: ("name", %s).`, text)
	}
	return string(text), key, nil
}

func parseKey(v starlark.Value) (stateref.Key, error) {
	if text, ok := v.(starlark.String); ok {
		if !utf8.ValidString(string(text)) {
			return stateref.Key{}, problem.Errorf("bad-name", "the key of a name is not valid UTF-8").
				WithHint("Slices count bytes, so one may have cut a character.")
		}
		return stateref.StringKey(string(text)), nil
	}
	if late.IsLate(v) {
		return stateref.Key{}, lateName()
	}
	i, err := starlark.AsInt32(v)
	if err != nil || i < 0 {
		return stateref.Key{}, problem.Errorf("bad-name", "the key of a name must be a string or an int from 0 to 2147483647, and this %s is neither", v.Type())
	}
	return stateref.IntKey(i), nil
}

func lateName() error {
	return problem.Errorf("late-name", "a name cannot be a late value").
		WithHint("Use a fixed name with for_each=, which puts each key in the address.")
}
