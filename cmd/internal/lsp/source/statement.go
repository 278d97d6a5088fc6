package source

import (
	"slices"
	"strings"
)

type parser struct {
	file   *File
	tokens []token
	// functions holds the defs around the statement that is being read, outermost first.
	functions []openFunction
}

type openFunction struct {
	binding *Binding
	indent  int
	// begun says that the body has had its first statement.
	begun bool
}

// Parse reads any text.
func Parse(text string) *File {
	p := &parser{file: &File{Text: text, byName: map[string][]*Binding{}}}
	p.tokens, p.file.comments = scan(text)
	for first := 0; first < len(p.tokens); {
		r := p.statementFrom(first)
		indent := p.tokens[first].indent
		p.leaveFunctions(indent, p.tokens[first].Start)
		span := Span{p.tokens[first].Start, p.tokens[r.limit-1].End}
		if top := p.file.Statements; len(top) > 0 && (indent > 0 || r.at(0, "else") || r.at(0, "elif")) {
			top[len(top)-1].End = span.End
		} else {
			p.file.Statements = append(top, span)
		}
		for _, f := range p.functions {
			f.binding.Statement.End = span.End
		}
		r.statement(span, indent)
		first = r.limit
	}
	slices.SortStableFunc(p.file.Bindings, func(a, b *Binding) int { return a.Name.Word.Start - b.Name.Word.Start })
	return p.file
}

// statementFrom returns a reader for the statement that begins with a token.
func (p *parser) statementFrom(first int) *reader {
	indent := p.tokens[first].indent
	unclosed := false
	limit := first
	for ; limit < len(p.tokens); limit++ {
		t := p.tokens[limit]
		beginsLine := limit > first && t.indent >= 0
		goesOn := unclosed && (t.indent > indent || t.kind == closer)
		if beginsLine && !goesOn {
			break
		}
		if t.kind == opener && t.partner != 0 {
			limit = t.partner
		} else if t.kind == opener {
			unclosed = true
		}
	}
	r := &reader{parser: p, next: first, limit: limit, end: len(p.file.Text)}
	if limit < len(p.tokens) {
		r.end = p.tokens[limit].Start - p.tokens[limit].indent - 1
	}
	return r
}

// leaveFunctions ends the defs that a statement with this indent is not part of.
func (p *parser) leaveFunctions(indent, start int) {
	for len(p.functions) > 0 && p.functions[len(p.functions)-1].indent >= indent {
		p.functions[len(p.functions)-1].binding.Function.Body.End = start - 1
		p.functions = p.functions[:len(p.functions)-1]
	}
}

// function returns the def whose body is being read, or nil.
func (p *parser) function() *Function {
	if len(p.functions) == 0 {
		return nil
	}
	return p.functions[len(p.functions)-1].binding.Function
}

func (p *parser) scope() *Span {
	if f := p.function(); f != nil {
		return &f.Body
	}
	return nil
}

func (p *parser) bind(b *Binding) {
	p.file.Bindings = append(p.file.Bindings, b)
	p.file.byName[b.Name.Text] = append(p.file.byName[b.Name.Text], b)
}

// statement reads one line, which may hold several statements, as "if a: b = 1; c = 2" does.
func (r *reader) statement(span Span, indent int) {
	if n := len(r.functions); n > 0 && !r.functions[n-1].begun {
		r.functions[n-1].begun = true
		if t := r.tokens[r.next]; t.kind == quoted {
			r.function().Doc = content(t.text)
		}
	}
	for !r.done() {
		part := r.part()
		switch {
		case part.at(0, "def"):
			part.def(span, indent)
		case part.at(0, "for"):
			part.loop(nil, r.scope(), nil)
		case part.at(0, "return") && r.function() != nil:
			part.next++
			if result := part.item(span.Start).Value; result != nil {
				r.function().Returns = append(r.function().Returns, result)
			}
		case part.at(0, "load"):
			part.load(span)
		default:
			part.assignment(span)
		}
		part.items(span.Start)
	}
}

// part takes what comes before the next semicolon, or before the colon that begins a block.
func (r *reader) part() *reader {
	part := *r
	lambdas := 0
	for ; !r.done(); r.next++ {
		switch t := r.tokens[r.next]; {
		case t.kind == opener && t.partner == 0:
			r.next = r.limit - 1
		case t.kind == opener:
			r.next = t.partner
		case t.text == "lambda":
			lambdas++
		case t.text == ":" && lambdas > 0:
			lambdas--
		case t.text == ":", t.text == ";":
			part.limit = r.next
			part.end = t.Start
			r.next++
			return &part
		}
	}
	return &part
}

// assignment binds the names of "a = x", "a, b = x" and "a, (b, c) = x". It reads nothing of any other statement.
func (r *reader) assignment(span Span) {
	length, nested := r.targets()
	if length == 0 || !r.at(length, "=") {
		return
	}
	var names []*Expr
	for !r.at(0, "=") {
		if r.atName() {
			names = append(names, r.word(Name, nil))
		} else {
			r.next++
		}
	}
	r.next++
	values := r.items(r.tokens[r.next-1].End)
	for i, name := range names {
		b := &Binding{Name: name, Statement: span, Scope: r.scope()}
		if len(values) == len(names) && !nested {
			b.Value = values[i].Value
		}
		r.bind(b)
	}
}

// targets counts the tokens ahead that are names, commas and the brackets that group them.
// A bracket that follows a name or another bracket is a call or an index, and ends the count.
func (r *reader) targets() (length int, nested bool) {
	wantsName := true
	for i, t := range r.tokens[r.next:r.limit] {
		switch {
		case wantsName && t.kind == word, t.kind == closer:
			wantsName = false
		case wantsName && t.kind == opener:
			nested = true
		case t.text == ",":
			wantsName = true
		default:
			return i, nested
		}
	}
	return r.limit - r.next, nested
}

func (r *reader) def(span Span, indent int) {
	r.next++
	if !r.atName() {
		return
	}
	f := &Function{Name: r.word(Name, nil), Body: Span{r.end, len(r.file.Text)}}
	binding := &Binding{Name: f.Name, Statement: span, Scope: r.scope(), Function: f}
	r.bind(binding)
	r.functions = append(r.functions, openFunction{binding: binding, indent: indent})
	if !r.at(0, "(") || r.tokens[r.next].kind != opener {
		return
	}
	afterStar := false
	for _, item := range r.brackets(nil, nil).Items {
		code := r.file.Text[item.Code.Start:item.Code.End]
		stars := code[:len(code)-len(strings.TrimLeft(code, "*"))]
		onlyKeyword := afterStar
		afterStar = afterStar || stars == "*"
		name := r.file.WordAt(item.Code.Start + len(stars))
		if name == nil || name.In != item {
			continue
		}
		name.Kind = Name // With a default, it was taken for a keyword.
		param := &Binding{Name: name, Statement: name.Span, Scope: &f.Body, ParameterOf: f, Stars: stars, AfterStar: onlyKeyword}
		param.Optional = item.Key != nil || stars != ""
		if item.Key != nil {
			param.Value = item.Value
		}
		f.Params = append(f.Params, param)
		r.bind(param)
	}
}

// load binds the names of load("file", "a", b="c").
func (r *reader) load(span Span) {
	call := r.chain(nil)
	if !call.Calls("load") {
		return
	}
	module := call.Items[0].Value
	if _, ok := module.Literal(); !ok {
		return
	}
	for _, item := range call.Items[1:] {
		if _, ok := item.Value.Literal(); !ok {
			continue
		}
		b := &Binding{Name: item.Value, Statement: span, Module: module, Original: item.Value}
		if item.Key != nil {
			b.Name = item.Key
		}
		r.bind(b)
	}
}
