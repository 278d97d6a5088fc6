package applying

import (
	"time"

	"github.com/engine/engine/runtime/internal/forecast"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/stateref"
)

// A Link is one operation of the chain that an apply waited for.
type Link struct {
	Address stateref.Address
	Deposed string
	// Decision is what events call the operation: a replacement is a Destroy and a Create.
	Decision plan.Decision
	Elapsed  time.Duration
}

// worthNoting is how long an apply must take for its timings to be kept. The order of a
// shorter one does not matter.
const worthNoting = time.Second

// newForecast weighs the operations that change something. The rest only evaluate.
func newForecast(request Request, after [][]int32, operations []operation) *forecast.Forecast {
	works := make([]forecast.Work, len(operations))
	for vertex, op := range operations {
		if op.decision != "" {
			binding := request.Plan.Steps[op.step].Binding
			works[vertex] = forecast.Work{Library: binding.Library, Type: binding.Type, Decision: op.decision}
		}
	}
	var usual map[forecast.Work]time.Duration
	if request.Timings != nil {
		usual = request.Timings.Usual()
	}
	return forecast.New(after, works, usual, request.Width)
}

func chainOf(f *forecast.Forecast, steps []*plan.Step, operations []operation) []Link {
	var chain []Link
	for _, link := range f.Chain() {
		op := operations[link.Vertex]
		chain = append(chain, Link{steps[op.step].Address, steps[op.step].Deposed, op.decision, link.Took})
	}
	return chain
}
