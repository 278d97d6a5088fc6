package lookup

import (
	"slices"
	"strings"

	star "go.starlark.net/syntax"

	"github.com/engine/engine/stateref"
	"github.com/engine/engine/syntax"
)

// A Composite is what a file's text tells of one NAME = composite(...) at its top level.
type Composite struct {
	Name string
	// Pos is where the name is assigned.
	Pos  star.Position
	Kind stateref.Kind
	// Doc is the function's docstring, without the section that describes the Params.
	Doc    string
	Params []Param
	// Open says that the function takes other keywords too.
	Open bool
	// Fields names what the function returns, as far as it writes the dict out.
	Fields []string
	// Partial says that the function or its inputs are loaded or computed. There may then
	// be other Params, and one that seems to be required may have a default.
	Partial bool
}

// Signature returns a call of c as a line, such as site(name, title, pages=1).
func (c Composite) Signature() string {
	parts := []string{"name"}
	for _, p := range c.Params {
		parts = append(parts, p.Label())
	}
	if c.Open {
		parts = append(parts, "**kwargs")
	}
	return c.Name + "(" + strings.Join(parts, ", ") + ")"
}

// Composites describes the composites of a script, which errors call path, in the
// order of their assignments. It fails only if the text does not parse.
func Composites(path, text string) ([]Composite, error) {
	file, err := syntax.Parse(path, text)
	if err != nil {
		return nil, err
	}
	return CompositesIn(file, text), nil
}

// CompositesIn is [Composites] for a file that has been parsed from text.
func CompositesIn(file *star.File, text string) []Composite {
	s := &source{lines: strings.Split(text, "\n"), bound: map[string]star.Node{}}
	var list []Composite
	for _, stmt := range file.Stmts {
		if def, ok := stmt.(*star.DefStmt); ok {
			s.bound[def.Name.Name] = def
			continue
		}
		assign, ok := stmt.(*star.AssignStmt)
		if !ok || assign.Op != star.EQ {
			s.forgetChanged(stmt)
			continue
		}
		name, ok := assign.LHS.(*star.Ident)
		if !ok {
			s.forgetChanged(assign.LHS)
			continue
		}
		list = slices.DeleteFunc(list, func(c Composite) bool { return c.Name == name.Name })
		value := s.follow(assign.RHS)
		if call, ok := value.(*star.CallExpr); ok && isName(call.Fn, "composite") {
			list = append(list, s.composite(name, call))
		}
		s.bound[name.Name] = value
	}
	return list
}

// forgetChanged forgets the values that n mentions, since it may change them, as
// INPUTS.update(more) does. A function stays what it is.
func (s *source) forgetChanged(n star.Node) {
	star.Walk(n, func(n star.Node) bool {
		if name, ok := n.(*star.Ident); ok {
			if _, isFunction := s.bound[name.Name].(*star.DefStmt); !isFunction {
				delete(s.bound, name.Name)
			}
		}
		return true
	})
}

func (s *source) composite(name *star.Ident, call *star.CallExpr) Composite {
	c := Composite{Name: name.Name, Pos: name.NamePos, Kind: stateref.Resource}
	args := map[string]star.Node{}
	for _, keyword := range keywords(call) {
		args[keyword.name] = s.follow(keyword.value)
	}
	positional := []string{"function", "kind", "inputs"}
	for i, arg := range call.Args {
		if unary, ok := arg.(*star.UnaryExpr); ok && (unary.Op == star.STAR || unary.Op == star.STARSTAR) {
			c.Partial = true
		} else if pair, ok := arg.(*star.BinaryExpr); (!ok || pair.Op != star.EQ) && i < len(positional) {
			args[positional[i]] = s.follow(arg)
		}
	}
	if kind, ok := stringOf(args["kind"]); ok {
		c.Kind = stateref.Kind(kind)
	} else if args["kind"] != nil && !isName(args["kind"], "None") {
		c.Partial = true
	}
	s.readFunction(&c, args["function"])
	if inputs := args["inputs"]; inputs != nil && !isName(inputs, "None") {
		s.readInputs(&c, inputs)
	}
	for i := range c.Params {
		c.Params[i].hideSecret()
	}
	return c
}

func (s *source) readFunction(c *Composite, function star.Node) {
	var params []star.Expr
	var described map[string]string
	switch function := function.(type) {
	case *star.DefStmt:
		params = function.Params
		c.Doc, described = cutArguments(docstring(function.Body))
		c.Fields = returnedFields(function.Body)
	case *star.LambdaExpr:
		params = function.Params
		c.Fields = returnedFields([]star.Stmt{&star.ReturnStmt{Result: function.Body}})
	default:
		c.Partial = true
	}
	for _, param := range params {
		switch param := param.(type) {
		case *star.Ident:
			c.Params = append(c.Params, Param{Name: param.Name, Description: described[param.Name]})
		case *star.BinaryExpr:
			name := param.X.(*star.Ident).Name
			c.Params = append(c.Params, Param{Name: name, Description: described[name], Default: s.text(param.Y)})
		case *star.UnaryExpr:
			c.Open = c.Open || param.Op == star.STARSTAR
		}
	}
}

func (s *source) readInputs(c *Composite, inputs star.Node) {
	declared, whole := entries(inputs)
	c.Partial = c.Partial || !whole
	for _, input := range declared {
		at := slices.IndexFunc(c.Params, func(p Param) bool { return p.Name == input.name })
		if at < 0 {
			at = len(c.Params)
			c.Params = append(c.Params, Param{Name: input.name})
		}
		if !s.readOptions(&c.Params[at], s.follow(input.value)) {
			c.Partial = true
		}
	}
}

// returnedFields lists the keys of the dicts that a function's return statements write out.
func returnedFields(body []star.Stmt) []string {
	var fields []string
	for _, stmt := range body {
		star.Walk(stmt, func(n star.Node) bool {
			switch n := n.(type) {
			case *star.DefStmt:
				return false
			case *star.ReturnStmt:
				returned, _ := entries(n.Result)
				for _, field := range returned {
					if !slices.Contains(fields, field.name) {
						fields = append(fields, field.name)
					}
				}
			}
			return true
		})
	}
	return fields
}
