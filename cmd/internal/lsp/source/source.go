// Package source reads a script that is being typed. Where package syntax refuses a file
// for one mistake, [Parse] accepts any text, and keeps just what an editor asks about:
// names, chains such as aws.resource.vpc("a").id, brackets, and what binds each name.
//
// Operators are skipped. A bracket that is never closed ends with its statement, and that
// ends at the next line which is indented no further than its first.
package source

import (
	"slices"
	"strings"
)

// A Span is the bytes from Start up to End.
type Span struct{ Start, End int }

// Touches reports whether a cursor at offset is in the span or at one of its ends.
func (s Span) Touches(offset int) bool { return s.Start <= offset && offset <= s.End }

// A Kind is the form of an [Expr].
type Kind int

// The kinds of expression. Those from Call on have brackets.
const (
	Name    Kind = iota
	Field        // Of.Text, where Text is empty if nothing follows the dot yet
	Keyword      // the Text of Text=value in a call
	String
	Number
	Call  // Of(Items)
	Index // Of[Items]
	Paren
	List
	Dict
)

// CanName reports whether the Text of such an expression can be the name of something.
func (k Kind) CanName() bool { return k < Number }

// An Expr is a name, a literal or one link of a chain.
type Expr struct {
	Kind Kind
	// Span covers the whole chain so far, and Word only the name, literal or opening bracket.
	Span, Word Span
	// Text is the name, or the content of a string.
	Text string
	// Of is what precedes this link.
	Of *Expr
	// Items lie between the commas inside the brackets. There is at least one, and
	// together they cover all that is inside.
	Items  []*Item
	Closed bool
	// In is the item that holds the expression.
	In *Item
}

// An Item is an argument, an element, a dict's entry or a part of a statement.
type Item struct {
	// Span includes the space around the item.
	Span Span
	// Code leaves out that space, and is empty if the item is.
	Code Span
	// Key is the Keyword of an argument, the key of an entry, or the a.b of "a.b = x". It may be nil.
	Key *Expr
	// Value is what the item gives: the x of "x", "x or y", "x if c else y" and
	// "x for y in z". It is nil for any other operation.
	Value *Expr
	// In is nil outside all brackets.
	In *Expr
}

// A File is a parsed script. It never changes.
type File struct {
	Text string
	// Exprs holds every expression, in the order of their Words.
	Exprs []*Expr
	// Bindings holds every place that gives a name a value, in order.
	Bindings []*Binding
	// Statements holds those of the top level, each with the lines that belong to it.
	Statements []Span

	comments []Span
	byName   map[string][]*Binding
}

// WordAt returns the name or literal that a cursor touches, or nil.
func (f *File) WordAt(offset int) *Expr {
	after, _ := slices.BinarySearchFunc(f.Exprs, offset+1, func(e *Expr, at int) int { return e.Word.Start - at })
	for _, e := range slices.Backward(f.Exprs[max(0, after-2):after]) {
		if e.Kind < Call && e.Word.Touches(offset) {
			return e
		}
	}
	return nil
}

// ItemAt returns the innermost item in brackets that holds a cursor, or nil.
func (f *File) ItemAt(offset int) *Item {
	for _, e := range slices.Backward(f.Exprs) {
		for _, item := range e.Items {
			if item.Span.Touches(offset) {
				return item
			}
		}
	}
	return nil
}

// InComment reports whether a cursor is in a comment.
func (f *File) InComment(offset int) bool {
	return slices.ContainsFunc(f.comments, func(c Span) bool { return c.Start < offset && offset <= c.End })
}

// StatementAt returns the top-level statement that holds a cursor, or an empty span.
func (f *File) StatementAt(offset int) Span {
	for _, s := range f.Statements {
		if s.Touches(offset) {
			return s
		}
	}
	return Span{offset, offset}
}

// Indent returns the space with which the line at offset begins.
func (f *File) Indent(offset int) string {
	line := f.Text[strings.LastIndexByte(f.Text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Argument returns the item of a call or dict that has this keyword or key, or nil.
func (e *Expr) Argument(name string) *Item {
	for _, item := range e.Items {
		if item.Key != nil && item.Key.Kind != Name && item.Key.Text == name {
			return item
		}
	}
	return nil
}

// Positional returns the items that have no key, and are not empty.
func (e *Expr) Positional() []*Item {
	return slices.DeleteFunc(slices.Clone(e.Items), func(item *Item) bool { return item.Key != nil || item.IsEmpty() })
}

// Given returns the value of the argument that has this keyword or position, or nil.
// A negative position stands for none.
func (e *Expr) Given(keyword string, position int) *Expr {
	if item := e.Argument(keyword); item != nil {
		return item.Value
	}
	if items := e.Positional(); position >= 0 && position < len(items) {
		return items[position].Value
	}
	return nil
}

// Literal returns the content of a string. e may be nil.
func (e *Expr) Literal() (text string, ok bool) {
	if e == nil || e.Kind != String {
		return "", false
	}
	return e.Text, true
}

// Calls reports whether e is a call of a bare name. e may be nil.
func (e *Expr) Calls(name string) bool {
	return e != nil && e.Kind == Call && e.Of.Kind == Name && e.Of.Text == name
}

// Spread returns the first item of a call that begins with * or **, or nil.
func (f *File) Spread(call *Expr) *Item {
	for _, item := range call.Items {
		if strings.HasPrefix(f.Text[item.Code.Start:item.Code.End], "*") {
			return item
		}
	}
	return nil
}

// IsEmpty reports whether nothing is written in the item.
func (i *Item) IsEmpty() bool { return i.Code.Start == i.Code.End }

// ExprAt returns the expression whose Word begins at offset, or nil.
func (f *File) ExprAt(offset int) *Expr {
	if i, ok := slices.BinarySearchFunc(f.Exprs, offset, func(e *Expr, at int) int { return e.Word.Start - at }); ok {
		return f.Exprs[i]
	}
	return nil
}
