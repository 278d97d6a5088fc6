package lang

import (
	starsyntax "go.starlark.net/syntax"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/syntax"
)

// A siteIndex holds what the interpreter does not tell about one file: where the
// keywords of each call are, and which field each dot reads.
type siteIndex struct {
	keywords map[lineCol][]keywordSite // by the call's opening parenthesis
	fields   map[lineCol]string        // by the dot
	// chained holds the dots that another follows, as in r.spec.name or r.spec[0].name.
	chained map[lineCol]bool
	// withEach holds the calls in which the name each appears.
	withEach map[lineCol]bool
	// above holds the ancestors of the node that is being visited.
	above []starsyntax.Node
}

type lineCol struct{ line, col int32 }

type keywordSite struct {
	name string
	at   lineCol
}

func (c *compiler) sitesOf(file string) *siteIndex {
	if index := c.sites[file]; index != nil {
		return index
	}
	index := &siteIndex{
		keywords: map[lineCol][]keywordSite{}, fields: map[lineCol]string{}, chained: map[lineCol]bool{}, withEach: map[lineCol]bool{},
	}
	c.sites[file] = index
	if tree, err := syntax.Parse(file, c.p.Sources[file]); err == nil {
		starsyntax.Walk(tree, index.visit)
	}
	return index
}

func (x *siteIndex) visit(n starsyntax.Node) bool {
	if n == nil {
		x.above = x.above[:len(x.above)-1]
		return true
	}
	x.above = append(x.above, n)
	switch n := n.(type) {
	case *starsyntax.Ident:
		for i := 0; n.Name == "each" && i < len(x.above); i++ {
			if call, ok := x.above[i].(*starsyntax.CallExpr); ok {
				x.withEach[lineCol{call.Lparen.Line, call.Lparen.Col}] = true
			}
		}
	case *starsyntax.DotExpr:
		x.fields[lineCol{n.Dot.Line, n.Dot.Col}] = n.Name.Name
		left := n.X
		if index, ok := left.(*starsyntax.IndexExpr); ok {
			left = index.X
		}
		if dot, ok := left.(*starsyntax.DotExpr); ok {
			x.chained[lineCol{dot.Dot.Line, dot.Dot.Col}] = true
		}
	case *starsyntax.CallExpr:
		call := lineCol{n.Lparen.Line, n.Lparen.Col}
		for _, arg := range n.Args {
			if pair, ok := arg.(*starsyntax.BinaryExpr); ok && pair.Op == starsyntax.EQ {
				name := pair.X.(*starsyntax.Ident)
				x.keywords[call] = append(x.keywords[call], keywordSite{name.Name, lineCol{name.NamePos.Line, name.NamePos.Col}})
			}
		}
	}
	return true
}

// keywordPos returns where the call at pos spells the keyword name, or else pos.
func (c *compiler) keywordPos(pos diag.Pos, name string) diag.Pos {
	for _, k := range c.sitesOf(pos.File).keywords[lineCol{pos.Line, pos.Col}] {
		if k.name == name {
			return diag.Pos{File: pos.File, Line: k.at.line, Col: k.at.col}
		}
	}
	return pos
}

// readsField reports whether the script is now at x.name.
func (c *compiler) readsField(name string) bool {
	pos := c.b.Pos()
	return c.sitesOf(pos.File).fields[lineCol{pos.Line, pos.Col}] == name
}

// leadsToField reports whether the script will read a field of the field that it is reading.
func (c *compiler) leadsToField() bool {
	pos := c.b.Pos()
	return c.sitesOf(pos.File).chained[lineCol{pos.Line, pos.Col}]
}

// spellsEach reports whether the name each appears in the call at pos.
func (c *compiler) spellsEach(pos diag.Pos) bool {
	return c.sitesOf(pos.File).withEach[lineCol{pos.Line, pos.Col}]
}
