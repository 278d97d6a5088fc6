package source

// A Binding is a place that gives a name a value.
type Binding struct {
	// Name is a Name or, in a load, a String or Keyword.
	Name *Expr
	// Statement covers all that makes the binding. The value holds from its end.
	Statement Span
	// Scope is where the name can be used. It is nil for a global.
	Scope *Span
	// outside is a part of Scope that does not see the name: what a comprehension runs over
	// first, such as the last x of [x for x in x]. It may be nil.
	outside *Span

	// Value is what is assigned, a parameter's default, or what a loop runs over. It may be nil.
	Value *Expr
	// Target is 0 unless a loop binds the name. Else it is 1 for the loop's first name, and so on.
	Target int
	// Function is set for a def, and ParameterOf for a def's parameter.
	Function, ParameterOf *Function
	// Optional says that a parameter has a default, or is starred.
	Optional bool
	// Stars is "*" or "**" for such a parameter.
	Stars string
	// AfterStar says that a parameter follows * or *args, so that only a keyword can give it.
	AfterStar bool
	// Module and Original are the strings of a load that name the file, and the name there.
	Module, Original *Expr
}

// A Function is a def.
type Function struct {
	Name   *Expr
	Params []*Binding
	// Doc is the docstring, as it is written.
	Doc     string
	Returns []*Expr
	// Body lasts until the next statement that is not part of it.
	Body Span
}

// Resolve returns the binding that a name has at offset, or nil if the file gives it none.
// Of several in the innermost scope, that is the last one before offset, or else the first.
func (f *File) Resolve(name string, offset int) *Binding {
	var best *Binding
	for _, b := range f.byName[name] {
		switch {
		case b.Name.Word.Touches(offset):
			return b
		case b.Scope != nil && !b.Scope.Touches(offset):
		case b.outside != nil && b.outside.Touches(offset):
		case best == nil, b.isInside(best), b.Scope == best.Scope && b.Statement.End <= offset:
			best = b
		}
	}
	return best
}

// isInside reports whether b has the narrower of two scopes that overlap.
func (b *Binding) isInside(other *Binding) bool {
	if b.Scope == nil || other.Scope == nil {
		return b.Scope != nil
	}
	return b.Scope.End-b.Scope.Start < other.Scope.End-other.Scope.Start
}

// Global returns the last binding of a name at the top level, or nil.
func (f *File) Global(name string) *Binding {
	var last *Binding
	for _, b := range f.byName[name] {
		if b.Scope == nil {
			last = b
		}
	}
	return last
}

// Visible returns the binding of each name that can be used at offset.
func (f *File) Visible(offset int) []*Binding {
	var visible []*Binding
	for name := range f.byName {
		if b := f.Resolve(name, offset); b != nil {
			visible = append(visible, b)
		}
	}
	return visible
}

// SameVariable reports whether two bindings of one file assign to the same variable.
func (b *Binding) SameVariable(other *Binding) bool {
	return b.Name.Text == other.Name.Text && b.Scope == other.Scope
}

// LoadedBy returns the binding that a string or keyword of a load makes, or nil.
func (f *File) LoadedBy(e *Expr) *Binding {
	if e.In == nil || !e.In.In.Calls("load") {
		return nil
	}
	for _, b := range f.Bindings {
		if b.Module != nil && b.Original.In == e.In {
			return b
		}
	}
	return nil
}
