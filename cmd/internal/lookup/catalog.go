package lookup

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// Kinds lists the kinds of type that a library can have.
func Kinds() []stateref.Kind {
	return []stateref.Kind{stateref.Resource, stateref.Data, stateref.Action, stateref.Ephemeral}
}

// TypeName spells a type as an address does.
func TypeName(kind stateref.Kind, typ string) string {
	if kind == stateref.Resource {
		return typ
	}
	return string(kind) + "." + typ
}

// A Subject is what a name stands for in a library: the library, one of its types, or a
// member of either.
type Subject struct {
	// Kind and Type are empty for the library itself, whose Block holds its arguments.
	Kind stateref.Kind
	Type string
	// Owner is the name of the type or library.
	Owner string
	Block *typecheck.Block
	// Path leads from Block to Member, unless it is empty.
	Path   []string
	Member Member
}

// String returns the subject's full name.
func (s Subject) String() string { return strings.Join(append([]string{s.Owner}, s.Path...), ".") }

// Resolve finds a name such as "aws", "aws_vpc", "data.aws_ami.filter.name", "aws.resource.vpc" or
// "aws.assume_role" in the library of that source. The empty name is the library. If the
// name begins with none of the library's, found is false.
func Resolve(source string, catalog libraries.Catalog, name string) (s Subject, found bool, err error) {
	s, rest, found := owner(source, catalog, name)
	if !found {
		return Subject{}, false, nil
	}
	if s.Type != "" {
		schema, err := catalog.Schema(s.Kind, s.Type)
		if err != nil {
			return Subject{}, true, err
		}
		s.Block = schema.Block
	}
	if rest == "" {
		return s, true, nil
	}
	s.Path = strings.Split(indexes().ReplaceAllString(rest, ""), ".")[1:]
	s.Member, err = Find(s.Block, s.Path...)
	if missing, ok := errors.AsType[*NoMemberError](err); ok {
		if kind := stateref.Kind(s.Path[0]); s.Type == "" && len(s.Path) > 1 && slices.Contains(Kinds(), kind) {
			return Subject{}, true, explainType(s.Owner, catalog, kind, s.Path[1])
		}
		s.Path = missing.Within
		return Subject{}, true, explain(s, missing)
	}
	return s, true, err
}

// indexes matches what a path that was copied from a plan has between its names.
var indexes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[^]]*\]|\.\d+\b`) })

// owner finds the library or type with which name begins. rest is empty, or begins with a dot.
func owner(source string, catalog libraries.Catalog, name string) (s Subject, rest string, found bool) {
	begins := func(start string) bool {
		rest, found = strings.CutPrefix(name, start)
		return found && (rest == "" || rest[0] == '.')
	}
	library := Subject{Owner: path.Base(source), Block: catalog.Config()}
	if name == "" || name == source || name == library.Owner {
		return library, "", true
	}
	// A script writes aws.resource.vpc, or aws.resource.aws_vpc.
	beginsAsInScript := func(kind stateref.Kind, typ string) bool {
		group := library.Owner + "." + string(kind) + "."
		return strings.HasPrefix(name, group) && (begins(group+typ) || begins(group+strings.TrimPrefix(typ, library.Owner+"_")))
	}
	// Without a kind, a resource wins, since those come first.
	for _, kind := range Kinds() {
		for _, typ := range catalog.Types(kind) {
			if begins(typ) || begins(string(kind)+"."+typ) || beginsAsInScript(kind, typ) {
				return Subject{Kind: kind, Type: typ, Owner: TypeName(kind, typ)}, rest, true
			}
		}
	}
	if begins(source) || begins(library.Owner) {
		return library, rest, true
	}
	return Subject{}, "", false
}

func explain(within Subject, missing *NoMemberError) error {
	d := diag.Errorf(diag.Pos{}, "unknown-attribute", "%s has no attribute or block %q", within, missing.Name)
	var names []string
	for _, m := range missing.Members {
		names = append(names, m.Name)
	}
	d.Hint = diag.Suggest(missing.Name, names)
	if d.Hint == "" {
		d.Hint = "Look up " + within.String() + " to see what it holds."
	}
	return d
}

// explainType says that a script could not write library.kind.typ.
func explainType(library string, catalog libraries.Catalog, kind stateref.Kind, typ string) error {
	var names []string
	for _, name := range catalog.Types(kind) {
		names = append(names, strings.TrimPrefix(name, library+"_"))
	}
	d := diag.Errorf(diag.Pos{}, "unknown-type", "%s.%s has no type %q", library, kind, typ)
	d.Hint = cmp.Or(diag.Suggest(typ, names), "Look up "+library+" to see its types.")
	return d
}

// Names lists the names with which one in the library of that source can begin.
func Names(source string, catalog libraries.Catalog) []string {
	names := []string{path.Base(source)}
	for _, kind := range Kinds() {
		for _, typ := range catalog.Types(kind) {
			names = append(names, TypeName(kind, typ))
		}
	}
	return names
}
