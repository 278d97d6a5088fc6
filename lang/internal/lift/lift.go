// Package lift rewrites a parsed script so that it can compute with late values.
//
// Starlark lets no value overload comparisons, truth or loops. [File] therefore
// turns those into calls of hidden built-ins, which package late provides. An
// operand that may not be needed is wrapped in a lambda, so that the built-in decides
// whether to run it:
//
//	size = base + 1 if big else 0
//
// becomes
//
//	size = $cond(big, lambda: $binary("+", base, 1), lambda: 0)
//
// The constants from [Binary] on list every rewrite. The lifter does not know which
// values are late, so it rewrites all code alike, and with plain values the built-ins do
// just what Starlark would. It also records [Facts] about the source as it was written.
package lift

import (
	star "go.starlark.net/syntax"
)

// File rewrites f in place, keeping its positions, and adds to facts. It returns the
// names that must also be predeclared with [OuterPrefix], if they are predeclared at all.
func File(f *star.File, facts *Facts) (outer []string) {
	facts.add(f)
	l := lifter{bound: map[string]bool{}}
	f.Stmts = l.stmts(f.Stmts)
	for _, id := range l.early {
		if l.bound[id.Name] {
			outer = append(outer, id.Name)
			id.Name = OuterPrefix + id.Name
		}
	}
	return outer
}

// Chunk is [File] for an interactive session, where globals already exist. If
// the chunk ends with an expression, its value is assigned to the global result.
func Chunk(f *star.File, facts *Facts, result string) {
	facts.add(f)
	if last := len(f.Stmts) - 1; last >= 0 {
		if stmt, ok := f.Stmts[last].(*star.ExprStmt); ok {
			pos := star.Start(stmt)
			f.Stmts[last] = &star.AssignStmt{OpPos: pos, Op: star.EQ, LHS: ident(result, pos), RHS: stmt.X}
		}
	}
	f.Options.LoadBindsGlobally = true
	l := lifter{bound: map[string]bool{}}
	f.Stmts = l.stmts(f.Stmts)
}

// A lifter rewrites one file.
//
// Its lambdas could change what a name means. At the top level, a name means the
// predeclared value until it is first assigned, but in a lambda it means the global
// throughout. In
//
//	max = big and max(a, b)
//
// the built-in max moves into a lambda, where it would mean the unassigned global. The
// lifter gathers such uses, and [File] renames this one to $outer:max.
type lifter struct {
	// bound holds the globals that have been assigned so far.
	bound map[string]bool
	// early holds the top-level uses of names that moved into a lambda while not bound.
	early []*star.Ident

	nested int // the user's own functions and comprehensions around this point
	thunks int // our lambdas around this point
}

func (l *lifter) bind(id *star.Ident) {
	if l.nested == 0 {
		l.bound[id.Name] = true
	}
}

func (l *lifter) stmts(stmts []star.Stmt) []star.Stmt {
	if stmts == nil {
		return nil
	}
	out := make([]star.Stmt, 0, len(stmts))
	for _, stmt := range stmts {
		if assign, ok := stmt.(*star.AssignStmt); ok {
			out = l.assign(out, assign)
			continue
		}
		l.stmt(stmt)
		out = append(out, stmt)
	}
	return out
}

func (l *lifter) stmt(stmt star.Stmt) {
	switch s := stmt.(type) {
	case *star.ExprStmt:
		if _, isDoc := s.X.(*star.Literal); !isDoc {
			pos := star.Start(s.X)
			s.X = call(Discard, pos, l.expr(s.X))
		}
	case *star.IfStmt:
		pos := star.Start(s.Cond)
		s.Cond = call(Test, pos, l.expr(s.Cond))
		s.True = l.stmts(s.True)
		s.False = l.stmts(s.False)
	case *star.ForStmt:
		s.X = call(Iterate, s.For, l.expr(s.X), pattern(s.Vars, s.For))
		s.Vars = l.target(s.Vars)
		s.Body = l.stmts(s.Body)
	case *star.ReturnStmt:
		if s.Result != nil {
			s.Result = l.expr(s.Result)
		}
	case *star.LoadStmt:
		for _, id := range s.To {
			l.bind(id)
		}
	case *star.DefStmt:
		l.bind(s.Name)
		l.defaults(s.Params)
		l.nested++
		s.Body = l.stmts(s.Body)
		l.nested--
		noteKwargs(s)
	}
}

// noteKwargs starts a function that has **kwargs with $made(kwargs). The interpreter makes
// that dict afresh for each call, so the function may change it even in a late branch.
func noteKwargs(def *star.DefStmt) {
	if len(def.Params) == 0 {
		return
	}
	last, ok := def.Params[len(def.Params)-1].(*star.UnaryExpr)
	if !ok || last.Op != star.STARSTAR {
		return
	}
	kwargs := ident(last.X.(*star.Ident).Name, def.Def)
	def.Body = append([]star.Stmt{&star.ExprStmt{X: call(Made, def.Def, kwargs)}}, def.Body...)
}

// defaults lifts the default values of parameters.
func (l *lifter) defaults(params []star.Expr) {
	for _, param := range params {
		if optional, ok := param.(*star.BinaryExpr); ok {
			optional.Y = l.expr(optional.Y)
		}
	}
}
