// Package syntax parses and lifts scripts.
//
// Starlark lets no value overload comparisons, truth or loops. [Lift] therefore
// rewrites a parsed file so that those become calls of hidden built-ins, which
// compute at once on plain values and build an expression on late ones.
package syntax

import (
	"errors"
	"io"
	"strings"

	"go.starlark.net/resolve"
	star "go.starlark.net/syntax"

	"github.com/engine/engine/internal/diag"
)

// Limits on one source file.
const (
	MaxFileBytes = 16 << 20
	// MaxDepth bounds the height of the syntax tree. Each operator of a chain such
	// as a + b + c, and each elif, is one level.
	MaxDepth = 5000
)

func dialect() *star.FileOptions {
	return &star.FileOptions{Set: true, TopLevelControl: true, GlobalReassign: true}
}

// Parse parses src in the scripts' dialect. An error is a diagnostic.
func Parse(path, src string) (*star.File, error) {
	if len(src) > MaxFileBytes {
		return nil, diag.Errorf(diag.Pos{File: path}, "limit", "the file is over the source size limit of %d MiB", MaxFileBytes>>20).
			WithHint("Split it with load, or keep data in a file that fn.file reads.")
	}
	f, err := dialect().Parse(path, src, 0)
	if err != nil {
		list := Diagnostics(err)
		if e, ok := errors.AsType[star.Error](err); ok && list[0].Hint == "" {
			list[0].Hint = pythonHint(e, src)
		}
		return nil, list
	}
	if err := checkDepth(f); err != nil {
		return nil, err
	}
	return f, nil
}

// checkDepth catches the chains that the parser reads in a loop, and so does not limit.
func checkDepth(f *star.File) error {
	var found error
	var near star.Position
	depth := 0
	star.Walk(f, func(n star.Node) bool {
		if n == nil {
			depth--
			return true
		}
		if depth == 1 && found == nil {
			near = statementPos(n, near)
		}
		if depth == MaxDepth && found == nil {
			found = tooDeep(Pos(near))
		}
		if found == nil {
			depth++
		}
		return found == nil
	})
	return found
}

// statementPos avoids Span where that would walk down a deep chain.
func statementPos(n star.Node, previous star.Position) star.Position {
	switch n := n.(type) {
	case *star.AssignStmt:
		return n.OpPos
	case *star.DefStmt:
		return n.Def
	case *star.IfStmt:
		return n.If
	case *star.ForStmt:
		return n.For
	case *star.ExprStmt:
		return exprPos(n.X, previous)
	}
	return previous
}

func exprPos(x star.Expr, otherwise star.Position) star.Position {
	switch x := x.(type) {
	case *star.CallExpr:
		return x.Lparen
	case *star.BinaryExpr:
		return x.OpPos
	case *star.DotExpr:
		return x.Dot
	case *star.IndexExpr:
		return x.Lbrack
	case *star.SliceExpr:
		return x.Lbrack
	}
	return otherwise
}

func tooDeep(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "limit", "the code is over the nesting limit").
		WithHint("Brackets may nest 1000 deep and operators chain %d long. Give names to some parts.", MaxDepth)
}

// Incomplete reports whether an interactive session needs more lines to end the
// statement that src begins. A blank line ends a compound statement.
func Incomplete(src string) bool {
	if len(src) > MaxFileBytes {
		return false
	}
	rest, starved := strings.TrimSuffix(src, "\n")+"\n", false
	_, _ = dialect().ParseCompoundStmt("", func() ([]byte, error) {
		line, after, ok := strings.Cut(rest, "\n")
		if !ok {
			starved = true
			return nil, io.EOF
		}
		rest = after
		return []byte(line + "\n"), nil
	})
	return starved
}

// Pos converts a position.
func Pos(p star.Position) diag.Pos {
	if !p.IsValid() {
		return diag.Pos{}
	}
	return diag.Pos{File: p.Filename(), Line: p.Line, Col: p.Col}
}

// Diagnostics converts an error of Starlark's parser or resolver.
func Diagnostics(err error) diag.List {
	if e, ok := errors.AsType[star.Error](err); ok {
		if strings.Contains(e.Msg, "nesting") {
			return diag.List{tooDeep(Pos(e.Pos))}
		}
		return diag.List{diag.Errorf(Pos(e.Pos), "syntax", "%s", e.Msg)}
	}
	all, ok := errors.AsType[resolve.ErrorList](err)
	if !ok {
		return diag.From(err)
	}
	var list diag.List
	for _, e := range all {
		list = append(list, diag.Errorf(Pos(e.Pos), "syntax", "%s", strings.ReplaceAll(e.Msg, OuterPrefix, "")))
	}
	return list.Sorted()
}
