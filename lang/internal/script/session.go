package script

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/internal/script/lint"
	"github.com/engine/engine/lang/ir"
)

// A Session is one run that is given its script piece by piece.
type Session struct {
	ctx     context.Context
	run     *run
	globals starlark.StringDict
	chunks  int
}

// NewSession returns a session in which nothing has run.
func NewSession(ctx context.Context, opts Options) *Session {
	r := newRun(ctx, opts, substitutes{})
	r.h.Program.Incomplete = "it belongs to a session, whose nodes have no arguments"
	return &Session{ctx: ctx, run: r, globals: maps.Clone(r.files.builtins)}
}

// Eval runs chunk. If that ends with an expression, and not None, it returns its text.
func (s *Session) Eval(chunk string) (string, error) {
	v, err := s.exec(chunk)
	if err != nil || v == starlark.None {
		return "", err
	}
	return v.String(), nil
}

// exec runs chunk, and returns the value of the expression with which it ends, or else None.
func (s *Session) exec(chunk string) (starlark.Value, error) {
	r := s.run
	defer r.interruptOn(s.ctx)()
	s.chunks++
	v, err := r.h.Late.ExecChunk(fmt.Sprintf("<input %d>", s.chunks), chunk, s.globals)
	stopped := lint.WithPythonHints(diag.From(err))
	unloaded := r.providers.AwaitAll()
	problems := slices.Concat(r.inputs.Problems(), r.h.Problems.All(), stopped, unloaded)
	r.inputs.ClearProblems()
	r.h.Problems.Clear()
	return v, problems.Err()
}

// Program returns what has been declared so far.
func (s *Session) Program() *ir.Program { return s.run.h.Program }
