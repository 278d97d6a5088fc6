package lang

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/internal/script"
	"github.com/engine/engine/lang/ir"
)

// A Console is a [Session] that has the variables of main.star. It shows late values as they
// turn out, with secrets masked, and refuses to declare or change anything. It is not safe
// for concurrent use.
type Console struct {
	console *script.Console
	program *ir.Program
}

// NewConsole runs main.star. opts.Print takes only what is printed after that. evaluate computes
// expressions of the program, with their marks, as the runtime's Executor.Inspect does.
func NewConsole(ctx context.Context, opts Options, evaluate func(*ir.Program, []ir.ExprID) ([]cty.Value, error)) (*Console, error) {
	console, program, err := script.NewConsole(ctx, opts.forScript(), evaluate)
	if err != nil {
		return nil, err
	}
	return &Console{console: console, program: program}, nil
}

// Eval is [Session.Eval].
func (c *Console) Eval(chunk string) (string, error) { return c.console.Eval(chunk) }

// Sources returns the text of the script's files and of the chunks so far, for diagnostics.
func (c *Console) Sources() map[string]string { return c.program.Sources }
