package applying

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/runtime/internal/outputs"
	"github.com/engine/engine/runtime/internal/ripple"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

func watchRipples(op *operator) *ripple.Watch {
	return ripple.NewWatch(op.run, ripple.Apply{
		Plan: op.admitted.plan, Covers: op.admitted.covers, Value: op.progress.value,
		Stored: func(addr stateref.Address) *state.Object { return op.journal.current(addr, op.snap) },
		Config: func(i int) (cty.Value, error) {
			in, err := op.values.instance(op.steps[i])
			if err != nil {
				return cty.NilVal, err
			}
			return op.values.final.Config(in)
		},
	})
}

// storeRipples records what the changes did to other objects than their own, and with them
// the outputs that follow. It takes and returns the stack's outputs as state has them.
func storeRipples(op *operator, stored map[string]state.Output) map[string]state.Output {
	var record state.Record
	altered := map[int]cty.Value{}
	for _, found := range op.ripples.Collect() {
		record.Puts = append(record.Puts, state.Put{Address: op.steps[found.Step].Address, Object: found.Object})
		altered[found.Step] = found.Value
	}
	if len(altered) == 0 {
		return stored
	}
	latest := func(i int) cty.Value {
		if value, ok := altered[i]; ok {
			return value
		}
		return op.progress.value(i)
	}
	record.Outputs = outputs.Follow(op.run, stored, outputs.Reread{
		Plan: op.admitted.plan, Altered: altered,
		Before: op.run.Views.New(op.values.source(op.progress.value)), After: op.run.Views.New(op.values.source(latest)),
	})
	// The journal keeps a failure to write, and reports it when it is closed.
	if op.journal.record(record) != nil || record.Outputs == nil {
		return stored
	}
	return record.Outputs
}
