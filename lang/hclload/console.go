package hclload

import (
	"context"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/hcleval"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/tflower"
	"github.com/engine/engine/lang/ir"
)

// A Console reads expressions in the scope of a root module, as Terraform's console does.
// It is not safe for concurrent use.
type Console struct {
	console *tflower.Console
	chunks  int
}

// NewConsole loads the root module.
func NewConsole(ctx context.Context, opts Options) (*Console, error) {
	console, err := tflower.NewConsole(ctx, front.Options(opts))
	if err != nil {
		return nil, err
	}
	return &Console{console: console}, nil
}

// Program returns the program to which the questions belong. Its Sources hold the chunks.
// It must not be planned.
func (c *Console) Program() *ir.Program { return c.console.Program() }

// A Question is what one chunk asks for.
type Question struct {
	// Value is zero if the chunk holds nothing but space and comments.
	Value ir.ExprID
	// Type says that only the value's type is wanted, as in type(var.x).
	Type bool
}

// Read adds the expression in chunk to the program. The console can go on after an error.
// [Incomplete] tells where a chunk ends.
func (c *Console) Read(chunk string) (Question, error) {
	if isBlank(chunk) {
		return Question{}, nil
	}
	c.chunks++
	pos := diag.Pos{File: fmt.Sprintf("<input %d>", c.chunks), Line: 1, Col: 1}
	c.Program().Sources[pos.File] = chunk
	var q Question
	// Lowering reports what is wrong with the syntax.
	parsed, diags := hclsyntax.ParseExpression([]byte(chunk), pos.File, hcl.InitialPos)
	call, isCall := parsed.(*hclsyntax.FunctionCallExpr)
	if isCall && !diags.HasErrors() && call.Name == "type" {
		if len(call.Args) != 1 || call.ExpandFinal {
			return Question{}, diag.Errorf(pos, "bad-call", "type takes one argument")
		}
		q.Type = true
		// The brackets stay, since an expression may span lines only inside them.
		argument := hcl.RangeBetween(call.OpenParenRange, call.Args[0].Range())
		chunk = string(argument.SliceBytes([]byte(chunk))) + "\n)"
		pos = hcleval.PosOf(argument)
	}
	var err error
	q.Value, err = c.console.Lower(chunk, pos)
	return q, err
}

func tokensOf(chunk string) hclsyntax.Tokens {
	// The scanner goes on after a mistake, which the parser then reports.
	tokens, _ := hclsyntax.LexExpression([]byte(chunk), "", hcl.InitialPos)
	return tokens
}

func isBlank(chunk string) bool {
	for _, token := range tokensOf(chunk) {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenEOF {
			return false
		}
	}
	return true
}

// Incomplete reports whether a bracket or heredoc of chunk is still open, so that a
// console needs more lines.
func Incomplete(chunk string) bool {
	open := 0
	for _, token := range tokensOf(chunk) {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenOHeredoc,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			open++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
			open--
		case hclsyntax.TokenQuotedNewline:
			return false // No further line can mend a string that was left open.
		}
	}
	return open > 0
}
