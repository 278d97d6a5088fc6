package syntax

import (
	"fmt"
	"slices"

	"github.com/bazelbuild/buildtools/build"
	star "go.starlark.net/syntax"

	"github.com/engine/engine/internal/diag"
)

// Format returns src in the standard layout, with its comments. It refuses a file
// that does not parse, and any result that would mean something else.
func Format(path, src string) (string, error) {
	before, err := Parse(path, src)
	if err != nil {
		return "", err
	}
	out, err := layout(path, src)
	if err != nil {
		return "", diag.Errorf(diag.Pos{File: path}, "format", "the formatter cannot read this file: %v", err)
	}
	if after, err := Parse(path, out); err != nil || !slices.Equal(outline(before), outline(after)) {
		return "", diag.Errorf(diag.Pos{File: path}, "format", "formatting would change what this file means, so it was left as it is")
	}
	return out, nil
}

func layout(path, src string) (out string, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	f, err := build.ParseDefault(path, []byte(src))
	if err != nil {
		return "", err
	}
	// Its rewrites sort lists and loads, whose order matters here.
	return string(build.FormatWithoutRewriting(f)), nil
}

// outline lists what a tree means, without its layout.
func outline(f *star.File) []string {
	var words []string
	var parens []bool
	star.Walk(f, func(n star.Node) bool {
		if n == nil {
			last := len(parens) - 1
			if !parens[last] {
				words = append(words, "end")
			}
			parens = parens[:last]
			return true
		}
		_, isParen := n.(*star.ParenExpr)
		if parens = append(parens, isParen); !isParen {
			words = append(words, fmt.Sprintf("%T %s", n, detail(n)))
		}
		return true
	})
	return words
}

func detail(n star.Node) string {
	switch n := n.(type) {
	case *star.Ident:
		return n.Name
	case *star.Literal:
		return fmt.Sprint(n.Token, " ", n.Value)
	case *star.UnaryExpr:
		return n.Op.String()
	case *star.BinaryExpr:
		return n.Op.String()
	case *star.AssignStmt:
		return n.Op.String()
	case *star.BranchStmt:
		return n.Token.String()
	case *star.IfStmt:
		return fmt.Sprint(len(n.True))
	case *star.SliceExpr:
		return fmt.Sprint(n.Lo == nil, n.Hi == nil, n.Step == nil)
	}
	return ""
}
