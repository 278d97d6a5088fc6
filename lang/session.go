package lang

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
)

// A Session runs a script piece by piece, as at a prompt. It is not safe for
// concurrent use.
type Session struct {
	c       *compiler
	globals starlark.StringDict
	chunks  int
}

// NewSession returns a session in which nothing has run. It does not read main.star.
func NewSession(ctx context.Context, opts Options) *Session {
	c := newCompiler(ctx, opts)
	return &Session{c: c, globals: maps.Clone(c.builtins)}
}

// Eval runs chunk. If that is one expression, and not None, it returns its text.
// The session can go on after an error. syntax.Incomplete tells where a chunk ends.
func (s *Session) Eval(chunk string) (string, error) {
	c := s.c
	defer context.AfterFunc(c.ctx, func() { c.b.Thread().Cancel("interrupted") })()
	s.chunks++
	v, err := c.b.ExecChunk(fmt.Sprintf("<input %d>", s.chunks), chunk, s.globals)
	problems := withPythonHints(diag.From(err))
	// A provider that failed to load is forgotten, so that it can be declared again.
	c.providers = slices.DeleteFunc(c.providers, func(p *provider) bool {
		err := p.await()
		if err != nil {
			problems = append(problems, diag.From(err)...)
			delete(c.aliases, providerName{p.source, p.ir.Alias})
		}
		return err != nil
	})
	problems = slices.Concat(c.inputs.problems, c.problems, problems)
	c.inputs.problems, c.problems = nil, nil
	clear(c.reported)
	if err := problems.Err(); err != nil || v == starlark.None {
		return "", err
	}
	return v.String(), nil
}

// Program returns what has been declared so far, whose Sources hold the chunks.
// Its nodes have no arguments, since the session could still change them.
func (s *Session) Program() *ir.Program { return s.c.p }
