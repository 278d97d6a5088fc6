package ir

import "slices"

// Levels tells which bindings each expression needs, so that it is evaluated once
// for those and shared by all frames below them.
type Levels struct {
	p *Program
	// free lists, for each expression, the Repeats whose bindings it reads, in
	// ascending order. A Repeat has a higher ID than those around it.
	free [][]RepeatID
}

// Levels analyses the expressions that p has now.
func (p *Program) Levels() *Levels {
	l := &Levels{p: p}
	l.Extend()
	return l
}

// Extend analyses the expressions added since the last call.
func (l *Levels) Extend() {
	for i := len(l.free); i < len(l.p.Exprs); i++ {
		e := &l.p.Exprs[i]
		var free []RepeatID
		for n, arg := range e.Args {
			of := l.free[arg-1]
			if n == 0 && (e.Op == OpOver || e.Op == OpAt) {
				of = slices.DeleteFunc(slices.Clone(of), func(r RepeatID) bool { return r == RepeatID(e.Ref) })
			}
			free = union(free, of...)
		}
		var own RepeatID
		switch e.Op {
		case OpRef:
			own = l.p.RepeatOf(l.p.Node(NodeID(e.Ref)))
		case OpEachKey, OpEachValue:
			own = RepeatID(e.Ref)
		case OpOver, OpAt:
			own = l.p.Repeat(RepeatID(e.Ref)).Parent
		}
		for ; own != 0; own = l.p.Repeat(own).Parent {
			free = union(free, own)
		}
		l.free = append(l.free, free)
	}
}

// union shares set where it can, since most expressions add nothing to it.
func union(set []RepeatID, more ...RepeatID) []RepeatID {
	for _, r := range more {
		if at, found := slices.BinarySearch(set, r); !found {
			set = slices.Insert(slices.Clip(set), at, r)
		}
	}
	return set
}

// Free returns the Repeats whose bindings x reads, outermost first.
func (l *Levels) Free(x ExprID) []RepeatID { return l.free[x-1] }

// Of returns the innermost Repeat whose binding x reads, or zero.
func (l *Levels) Of(x ExprID) RepeatID {
	if free := l.free[x-1]; len(free) > 0 {
		return free[len(free)-1]
	}
	return 0
}
