package source

import "slices"

// A reader reads the expressions in a run of tokens: a statement, or what brackets hold.
type reader struct {
	*parser
	// next is the index of the next token, and limit that of the first which is not the reader's.
	next, limit int
	// in is the expression whose brackets these are, or nil.
	in *Expr
	// end is the offset at which the run ends, which may lie beyond its last token.
	end int
}

func (r *reader) done() bool { return r.next >= r.limit }

// at reports whether the token that many ahead is this word or symbol.
func (r *reader) at(ahead int, text string) bool {
	return r.next+ahead < r.limit && r.tokens[r.next+ahead].text == text
}

func (r *reader) atName() bool {
	return !r.done() && r.tokens[r.next].kind == word && !Reserved(r.tokens[r.next].text)
}

// word makes an expression of the next token.
func (r *reader) word(kind Kind, in *Item) *Expr {
	t := r.tokens[r.next]
	r.next++
	e := &Expr{Kind: kind, Span: t.Span, Word: t.Span, Text: t.text, In: in}
	if kind == String {
		e.Text = content(t.text)
	}
	r.file.Exprs = append(r.file.Exprs, e)
	return e
}

// items reads the rest, which begins at the offset start.
func (r *reader) items(start int) []*Item {
	var items []*Item
	for {
		item := r.item(start)
		items = append(items, item)
		if r.done() {
			return items
		}
		start = r.tokens[r.next].End
		r.next++
	}
}

// item reads up to the next comma.
func (r *reader) item(start int) *Item {
	item := &Item{Span: Span{start, r.end}, Code: Span{start, start}, In: r.in}
	first := r.next
	if r.in != nil && r.atName() && r.at(1, "=") {
		item.Key = r.word(Keyword, item)
		r.next++
	}
	if e := r.chain(item); r.afterKey() {
		r.next++
		item.Key = e
		item.Value = r.value(item)
	} else if !r.atOperator() {
		item.Value = e
	}
	r.readUntil(item, ",", "for")
	if r.at(0, "for") {
		r.comprehension(item)
	}
	if !r.done() {
		item.Span.End = r.tokens[r.next].Start
	}
	if r.next > first {
		item.Code = Span{r.tokens[first].Start, r.tokens[r.next-1].End}
	}
	return item
}

// readUntil reads up to one of the words or symbols in stops, and returns the offset at which it stopped.
func (r *reader) readUntil(in *Item, stops ...string) int {
	for !r.done() {
		switch t := r.tokens[r.next]; {
		case slices.Contains(stops, t.text):
			return t.Start
		case t.text == "lambda":
			r.lambda(in)
		case r.chain(in) == nil:
			r.next++
		}
	}
	return r.end
}

// value reads a chain, and returns it unless an operator makes something else of it.
func (r *reader) value(in *Item) *Expr {
	if e := r.chain(in); !r.atOperator() {
		return e
	}
	return nil
}

func (r *reader) atOperator() bool {
	return !r.done() && r.tokens[r.next].kind == symbol && !r.at(0, ",")
}

// afterKey reports whether what has been read is a dict's key, or what a statement assigns to.
func (r *reader) afterKey() bool {
	if r.in == nil {
		return r.at(0, "=")
	}
	return r.in.Kind == Dict && r.at(0, ":")
}

// chain reads a name, literal or bracket with the links that follow, or returns nil.
func (r *reader) chain(in *Item) *Expr {
	if r.done() {
		return nil
	}
	var e *Expr
	switch t := r.tokens[r.next]; {
	case r.atName(), t.text == "load":
		e = r.word(Name, in)
	case t.kind == quoted:
		e = r.word(String, in)
	case t.kind == number:
		e = r.word(Number, in)
	case t.kind == opener:
		e = r.brackets(nil, in)
	default:
		return nil
	}
	for {
		switch {
		case r.at(0, "."):
			e = r.field(e, in)
		case (r.at(0, "(") || r.at(0, "[")) && r.tokens[r.next].kind == opener:
			e = r.brackets(e, in)
		default:
			return e
		}
	}
}

// field reads a dot, and the name that follows it at once. A name on the next line is
// more likely the next argument than the field that is yet to be typed.
func (r *reader) field(of *Expr, in *Item) *Expr {
	dot := r.tokens[r.next]
	r.next++
	e := &Expr{Kind: Field, Word: Span{dot.End, dot.End}, Of: of, In: in}
	if !r.done() && r.tokens[r.next].kind == word && r.tokens[r.next].Start == dot.End {
		e.Word = r.tokens[r.next].Span
		e.Text = r.tokens[r.next].text
		r.next++
	}
	e.Span = Span{of.Span.Start, e.Word.End}
	r.file.Exprs = append(r.file.Exprs, e)
	return e
}

// brackets reads an opener and what it holds. of is nil unless it is a call or an index.
func (r *reader) brackets(of *Expr, in *Item) *Expr {
	open := r.tokens[r.next]
	e := &Expr{Kind: bracketKind(open.text, of != nil), Span: Span{open.Start, r.end}, Word: open.Span, Of: of, In: in}
	if of != nil {
		e.Span.Start = of.Span.Start
	}
	r.file.Exprs = append(r.file.Exprs, e)
	inner := reader{parser: r.parser, next: r.next + 1, limit: r.limit, in: e, end: r.end}
	r.next = r.limit
	if open.partner != 0 && open.partner < r.limit {
		e.Closed = true
		e.Span.End = r.tokens[open.partner].End
		inner.limit = open.partner
		inner.end = r.tokens[open.partner].Start
		r.next = open.partner + 1
	}
	e.Items = inner.items(open.End)
	return e
}

func bracketKind(opener string, follows bool) Kind {
	switch {
	case opener == "{":
		return Dict
	case opener == "(" && follows:
		return Call
	case opener == "(":
		return Paren
	case follows:
		return Index
	}
	return List
}

// comprehension reads the rest of an item from its first "for". The loops' names hold in all
// the item, except in what the first loop runs over.
func (r *reader) comprehension(in *Item) {
	first := &Span{}
	first.Start = r.loop(in, &in.Span, first)
	first.End = r.readUntil(in, ",", "for", "if")
	r.readUntil(in, ",", "for")
	for r.at(0, "for") {
		r.loop(in, &in.Span, first)
		r.readUntil(in, ",", "for")
	}
}

// loop reads "for NAMES in CHAIN", and binds the names in scope, but for its part outside.
// It returns the offset that follows "in".
func (r *reader) loop(in *Item, scope, outside *Span) (afterIn int) {
	var names []*Expr
	for r.next++; !r.done() && !r.at(0, "in"); {
		if r.atName() {
			names = append(names, r.word(Name, in))
		} else {
			r.next++
		}
	}
	var over *Expr
	afterIn = r.end
	if !r.done() {
		afterIn = r.tokens[r.next].End
		r.next++
		over = r.value(in)
	}
	for i, name := range names {
		r.bind(&Binding{Name: name, Statement: name.Span, Scope: scope, outside: outside, Value: over, Target: i + 1})
	}
	return afterIn
}

// lambda reads "lambda PARAMETERS: BODY". The parameters hold in the body alone, so the
// default in "lambda x=x: x" is an outer x.
func (r *reader) lambda(in *Item) {
	body := &Span{r.end, r.end}
	for r.next++; !r.done() && !r.at(0, ":"); {
		switch {
		case r.atName():
			name := r.word(Name, in)
			r.bind(&Binding{Name: name, Statement: name.Span, Scope: body})
		case r.at(0, "="):
			r.readUntil(in, ",", ":")
		default:
			r.next++
		}
	}
	if !r.done() {
		body.Start = r.tokens[r.next].End
		r.next++
		body.End = r.readUntil(in, ",", ":", "for")
	}
}
