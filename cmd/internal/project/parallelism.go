package project

import (
	"cmp"

	"github.com/engine/engine/cfg"
)

// Parallelism is a number of steps at once, or auto. Its zero value makes no choice.
type Parallelism struct {
	Steps int
	Auto  bool
}

// Or returns p, or what the stack chooses if p makes no choice.
func (p Parallelism) Or(stack *cfg.Stack) Parallelism {
	return cmp.Or(p, Parallelism{Steps: stack.Parallelism, Auto: stack.AutoParallelism})
}
