package lookup

import (
	"math"
	"slices"
	"strings"

	"github.com/engine/engine/libraries"
)

// hitsPerType bounds what a search of a whole library lists of each type. Some types nest
// the same block thousands of times.
const hitsPerType = 5

// Matches are what a search has found.
type Matches struct {
	Types     []Type
	Members   []Hits
	Functions map[string]*libraries.Function
}

// Empty reports whether nothing was found.
func (m Matches) Empty() bool { return len(m.Types)+len(m.Members)+len(m.Functions) == 0 }

// A Type is a type's name, as [TypeName] spells it, with its description.
type Type struct{ Name, Description string }

// Hits are the matching members of one type, or of a library's arguments, outermost first.
type Hits struct {
	Owner string
	Hits  []Hit
	// More counts those that were left out.
	More int
}

// A Hit is a member with its full name.
type Hit struct {
	Path   string
	Member Member
}

// Search finds what has all the words of text in its name or description, in any case. It
// looks in all of the catalog if the subject is the library, and otherwise in the subject.
func Search(catalog libraries.Catalog, in Subject, text string) (Matches, error) {
	q := query(strings.Fields(strings.ToLower(text)))
	found := Matches{Functions: map[string]*libraries.Function{}}
	if len(in.Path) > 0 {
		found.add(q.members(in.String(), in.Member, math.MaxInt))
		return found, nil
	}
	found.add(q.members(in.Owner, Member{block: in.Block}, math.MaxInt))
	if in.Type != "" {
		return found, nil
	}
	for _, kind := range Kinds() {
		for _, typ := range catalog.Types(kind) {
			schema, err := catalog.Schema(kind, typ)
			if err != nil {
				return Matches{}, err
			}
			name := TypeName(kind, typ)
			if q.matches(typ, schema.Block.Description) {
				found.Types = append(found.Types, Type{name, schema.Block.Description})
			}
			found.add(q.members(name, Member{block: schema.Block}, hitsPerType))
		}
	}
	for name, f := range catalog.Functions() {
		if q.matches(name, f.Description) {
			found.Functions[name] = f
		}
	}
	return found, nil
}

func (m *Matches) add(hits Hits) {
	if len(hits.Hits) > 0 {
		m.Members = append(m.Members, hits)
	}
}

// A query is words in lower case.
type query []string

func (q query) matches(name, description string) bool {
	text := strings.ToLower(name + " " + description)
	return !slices.ContainsFunc(q, func(word string) bool { return !strings.Contains(text, word) })
}

// members searches all that root holds, level by level, and keeps up to limit hits.
func (q query) members(owner string, root Member, limit int) Hits {
	found := Hits{Owner: owner}
	for queue := []Hit{{owner, root}}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for _, m := range parent.Member.Members() {
			hit := Hit{parent.Path + "." + m.Name, m.within(parent.Member)}
			queue = append(queue, hit)
			switch {
			case !q.matches(m.Name, m.Description):
			case len(found.Hits) < limit:
				found.Hits = append(found.Hits, hit)
			default:
				found.More++
			}
		}
	}
	return found
}
