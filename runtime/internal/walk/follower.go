package walk

import (
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/provider"
)

// A Follower is told what the walk finds out, as early as the walk knows it, and has no say.
// It is called from many goroutines, and must not wait.
type Follower interface {
	// Reached tells of an enabled instance with a known provider, before its needs are done.
	Reached(*object.Instance)
	// Passed tells of an instance that has been decided, or is disabled.
	Passed(*object.Instance)
	// Omitted tells of an instance that is left for another plan.
	Omitted(*object.Instance)
	// Expanded tells how many keys one expansion of a repeat has.
	Expanded(repeat ir.RepeatID, keys int)
	// Steady tells of a provider whose config is known, and rests on no change.
	Steady(*provider.Provider, *provider.Client)
	// Stop tells that all has been visited.
	Stop()
}
