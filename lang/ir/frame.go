package ir

import "github.com/engine/engine/stateref"

// A Frame binds one [Repeat], and through Parent those around it, to a key. The
// nil Frame binds none. An evaluator makes each Frame once, so within one
// evaluator pointers can be compared.
type Frame struct {
	Parent *Frame
	Repeat RepeatID
	Key    stateref.Key
}

// Up returns the frame at or above f that binds r, or nil.
func (f *Frame) Up(r RepeatID) *Frame {
	for f != nil && f.Repeat != r {
		f = f.Parent
	}
	return f
}

func (f *Frame) keyOr(r RepeatID, fixed stateref.Key) stateref.Key {
	if bound := f.Up(r); bound != nil {
		return bound.Key
	}
	return fixed
}
