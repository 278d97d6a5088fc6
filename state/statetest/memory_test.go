package statetest

import (
	"testing"

	"github.com/engine/engine/state"
)

func TestMemoryConforms(t *testing.T) {
	Run(t, func(*testing.T) Opener {
		stacks := map[string]state.Backend{}
		return func(stack string) (state.Backend, error) {
			if stacks[stack] == nil {
				stacks[stack] = NewMemory()
			}
			return stacks[stack], nil
		}
	})
}
