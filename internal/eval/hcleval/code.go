// Package hcleval evaluates the HCL parts of a program.
//
// An [ir.OpHCL] expression holds a [Code] as JSON in its Text, so a plan file
// needs no source. [Code.Expr] writes that form, and an [Evaluator] runs it.
package hcleval

import (
	"encoding/json"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/eval/metered"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
)

// Code is what one expression computes. With none of Source, Blocks and Variable
// it gives its first argument.
type Code struct {
	// Names binds the leading arguments to references such as "var.region". Any
	// further arguments are only waited for.
	Names []string `json:"names,omitempty"`
	// Functions lists the provider functions that it calls, by their HCL names.
	Functions map[string]ir.ProviderID `json:"functions,omitempty"`

	Source   *Source   `json:"source,omitempty"`
	Blocks   *Blocks   `json:"blocks,omitempty"`
	Variable *Variable `json:"variable,omitempty"`
}

// Expr returns the expression that runs c on args.
func (c *Code) Expr(pos diag.Pos, args ...ir.ExprID) ir.Expr {
	text, _ := json.Marshal(c) // plain data cannot fail
	return ir.Expr{Op: ir.OpHCL, Text: string(text), Args: args, Pos: pos}
}

// A Source is the text of one HCL expression.
type Source struct {
	Text string   `json:"text"`
	JSON bool     `json:"json,omitempty"`
	Pos  diag.Pos `json:"pos"`

	once   sync.Once
	parsed hcl.Expression
	diags  hcl.Diagnostics

	sketched sketchForm
}

// Parse returns the syntax of s.
func (s *Source) Parse() (hcl.Expression, hcl.Diagnostics) {
	start := hcl.Pos{Line: int(s.Pos.Line), Column: int(s.Pos.Col)}
	if s.JSON {
		return hcljson.ParseExpressionWithStartPos([]byte(s.Text), s.Pos.File, start)
	}
	// A heredoc needs the newline after its closing word.
	return hclsyntax.ParseExpression([]byte(s.Text+"\n"), s.Pos.File, start)
}

// compiled returns s in a form that is only for evaluating.
func (s *Source) compiled() (hcl.Expression, hcl.Diagnostics) {
	s.once.Do(func() {
		s.parsed, s.diags = s.Parse()
		if !s.diags.HasErrors() {
			s.parsed = metered.RewriteReusing(Native(s.parsed), s.replace, funcs.Repeatable)
		}
	})
	return s.parsed, s.diags
}

func (s *Source) replace(expr hclsyntax.Expression) hclsyntax.Expression {
	switch node := expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		return shortcut(node)
	case *hclsyntax.ConditionalExpr:
		return choice{node, new(quick.Recent[*alternatives])}
	case *hclsyntax.ObjectConsExpr:
		// The objects that a template writes have the native form of key.
		if s.JSON && len(node.Items) > 0 && !isNativeKey(node.Items[0].KeyExpr) {
			return distinct{node}
		}
	}
	return expr
}

func isNativeKey(key hclsyntax.Expression) bool {
	_, ok := key.(*hclsyntax.ObjectConsKeyExpr)
	return ok
}

// Blocks are all the blocks of one type in a body. They give a tuple of objects.
type Blocks struct {
	Items []*Block `json:"items"`
	// Labelled blocks give an object by label.
	Labelled bool `json:"labelled,omitempty"`
	// Attribute is set where the blocks spell an attribute, so none gives null.
	Attribute bool `json:"attribute,omitempty"`
}

// A Block is one block or, with ForEach, a dynamic block.
type Block struct {
	ForEach  *Source `json:"for_each,omitempty"`
	Iterator string  `json:"iterator,omitempty"`
	// Label gives a tuple of one string.
	Label      *Source            `json:"label,omitempty"`
	Attributes map[string]*Source `json:"attributes,omitempty"`
	Blocks     map[string]*Blocks `json:"blocks,omitempty"`
}

// A Variable converts the first argument to the type of a module's variable.
type Variable struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// NotNull replaces null by the second argument, or refuses it if there is none.
	NotNull bool `json:"not_null,omitempty"`
}

// PosOf returns where r starts.
func PosOf(r hcl.Range) diag.Pos {
	return diag.Pos{File: r.Filename, Line: int32(r.Start.Line), Col: int32(r.Start.Column)}
}
