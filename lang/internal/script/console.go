package script

import (
	"context"
	"maps"

	"go.starlark.net/starlark"
	starsyntax "go.starlark.net/syntax"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/internal/late"
	"github.com/engine/engine/lang/internal/script/otherstack"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/lang/internal/script/settle"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/syntax"
)

// A Console is a session that begins where the main file has ended. It computes the late
// values that it shows, and refuses to change the program.
type Console struct {
	// session is nil while the main file runs.
	session *Session
	settler settle.Settler
	// output may be nil.
	output func(string)
}

// NewConsole runs the main file, of which it prints nothing. The Program is returned even
// with an error, for its Sources.
func NewConsole(ctx context.Context, opts Options, evaluate settle.Evaluate) (*Console, *ir.Program, error) {
	c := &Console{output: opts.Print}
	opts.Print = nil
	// The file may run several times, and the Program tells which run was the good one.
	sessions := map[*ir.Program]*Session{}
	opts.start = func(r *run) error {
		r.console = c
		if err := runningFile(MainFile)(r); err != nil {
			return err
		}
		globals, err := r.namesOfMain()
		sessions[r.h.Program] = &Session{ctx: ctx, run: r, globals: globals}
		return err
	}
	program, err := Compile(ctx, opts)
	if err == nil && (program.Incomplete != "" || sessions[program] == nil) {
		err = problem.Errorf("incomplete-program", "the script's variables are not known, because %s", program.Incomplete)
	}
	if err != nil {
		return nil, program, err
	}
	c.session = sessions[program]
	r := c.session.run
	c.settler = settle.Settler{Host: r.h, Forwards: r.promises.targets, Evaluate: evaluate}
	return c, program, nil
}

// namesOfMain returns all that code at the end of the main file can name.
func (r *run) namesOfMain() (starlark.StringDict, error) {
	names := maps.Clone(r.files.builtins)
	names["later"] = late.Builtin("later", func(starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		return nil, problem.Errorf("console", "later has no use here, since the script has ended").WithHint("Write the value itself.")
	})
	file, err := syntax.Parse(MainFile, r.h.Program.Sources[MainFile])
	if err != nil {
		return nil, err
	}
	// What a file loads is not among its globals.
	for _, stmt := range file.Stmts {
		load, ok := stmt.(*starsyntax.LoadStmt)
		if !ok {
			continue
		}
		from, err := r.files.paths.Resolve(r.files.ctx, MainFile, load.ModuleName())
		if err != nil {
			return nil, err
		}
		for i, name := range load.To {
			names[name.Name] = r.files.loaded[from][load.From[i].Name]
		}
	}
	maps.Copy(names, r.globals)
	return names, nil
}

// Eval runs chunk. If that ends with an expression, and not a plain None, it returns its text.
// A chunk that fails binds no name.
func (c *Console) Eval(chunk string) (string, error) {
	program := c.session.Program()
	before := maps.Clone(c.session.globals)
	v, err := c.session.exec(chunk)
	if err != nil {
		// A misspelt attribute leaves an unknown behind, which must not pass for an answer later.
		c.session.globals = before
	}
	if err == nil && v != starlark.None {
		v, err = c.settler.Settle(v)
		if err == nil {
			return otherstack.HideCopies(program, settle.Text(v)), nil
		}
	}
	return "", otherstack.HideCopiesIn(program, diag.From(err)).Err()
}

// isOpen reports whether the main file has ended. Like the methods below, it takes a nil c.
func (c *Console) isOpen() bool { return c != nil && c.session != nil }

func (c *Console) refuse(what string) error {
	if !c.isOpen() {
		return nil
	}
	return problem.Errorf("console", "the console cannot %s, since it changes nothing", what).WithHint("Do that in %s.", MainFile)
}

func (c *Console) show(v starlark.Value) (starlark.Value, error) {
	if !c.isOpen() {
		return v, nil
	}
	return c.settler.Settle(v)
}

func (c *Console) print(line string) {
	if c.output != nil {
		c.output(otherstack.HideCopies(c.session.Program(), line))
	}
}
