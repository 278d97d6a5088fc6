package lookup

import (
	"strings"

	star "go.starlark.net/syntax"
)

// A source is a file's text, with what its top level has bound to each name so far.
type source struct {
	lines []string
	bound map[string]star.Node
}

// follow returns the definition or expression that x stands for.
func (s *source) follow(x star.Expr) star.Node {
	switch x := x.(type) {
	case *star.ParenExpr:
		return s.follow(x.X)
	case *star.Ident:
		if node := s.bound[x.Name]; node != nil {
			return node
		}
	}
	return x
}

// text returns a node as it was written, on one line.
func (s *source) text(n star.Node) string {
	from, to := n.Span()
	var parts []string
	for line := int(from.Line); line <= int(to.Line) && line <= len(s.lines); line++ {
		runes := []rune(s.lines[line-1])
		if line == int(to.Line) {
			end := min(int(to.Col)-1, len(runes))
			if endsInBracket(n) {
				end = min(end+1, len(runes))
			}
			runes = runes[:end]
		}
		if line == int(from.Line) {
			runes = runes[min(int(from.Col)-1, len(runes)):]
		}
		parts = append(parts, strings.TrimSpace(string(runes)))
	}
	return strings.Join(parts, " ")
}

// endsInBracket reports whether n ends with an index or a slice, whose span leaves
// out the closing bracket.
func endsInBracket(n star.Node) bool {
	switch n := n.(type) {
	case *star.IndexExpr, *star.SliceExpr:
		return true
	case *star.BinaryExpr:
		return endsInBracket(n.Y)
	case *star.UnaryExpr:
		return endsInBracket(n.X)
	case *star.CondExpr:
		return endsInBracket(n.False)
	case *star.LambdaExpr:
		return endsInBracket(n.Body)
	}
	return false
}

// An entry is one item of a dict, or one keyword argument.
type entry struct {
	name  string
	value star.Expr
}

// entries reads {"a": 1} or dict(a=1). whole is false if n may have other entries too.
func entries(n star.Node) (list []entry, whole bool) {
	switch n := n.(type) {
	case *star.DictExpr:
		for _, item := range n.List {
			pair := item.(*star.DictEntry)
			if name, ok := stringOf(pair.Key); ok {
				list = append(list, entry{name, pair.Value})
			}
		}
		return list, len(list) == len(n.List)
	case *star.CallExpr:
		if isName(n.Fn, "dict") {
			list = keywords(n)
			return list, len(list) == len(n.Args)
		}
	}
	return nil, false
}

func keywords(call *star.CallExpr) []entry {
	var list []entry
	for _, arg := range call.Args {
		if pair, ok := arg.(*star.BinaryExpr); ok && pair.Op == star.EQ {
			list = append(list, entry{pair.X.(*star.Ident).Name, pair.Y})
		}
	}
	return list
}

func isName(n star.Node, name string) bool {
	ident, ok := n.(*star.Ident)
	return ok && ident.Name == name
}

func stringOf(n star.Node) (string, bool) {
	literal, ok := n.(*star.Literal)
	if !ok || literal.Token != star.STRING {
		return "", false
	}
	return literal.Value.(string), true
}
