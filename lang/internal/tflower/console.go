package tflower

import (
	"context"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/hcleval"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/ir"
)

// A Console lowers further expressions in a root module that has been loaded.
type Console struct{ tree *tree }

// NewConsole is [Load] for a program that is not to be planned.
func NewConsole(ctx context.Context, opts front.Options) (*Console, error) {
	t, err := loadTree(func() *tree {
		t := NewModules(opts).newRootTree(ctx)
		t.staysOpen = true
		return t
	})
	if err != nil {
		return nil, err
	}
	t.program.Incomplete = "it belongs to a console"
	return &Console{tree: t}, nil
}

// Program returns the module's program, with the expressions so far.
func (c *Console) Program() *ir.Program { return c.tree.program }

// Lower adds the expression that text, which begins at pos, holds. It can be called again after an error.
func (c *Console) Lower(text string, pos diag.Pos) (ir.ExprID, error) {
	t := c.tree
	*t.problems = nil
	x := t.root.env().expression(&hcleval.Source{Text: text, Pos: pos})
	t.libraries.configureAll()
	return x, t.problems.Err()
}
