package runtime_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	goruntime "runtime"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/runtime/internal/plan"
)

var compareEvery = flag.Int("compare-every", 6, "TestSimulation makes every Nth plan both with and without reading ahead")

// An account is all that one plan has shown, and asked.
type account struct {
	shown string
	reads map[sighting]int
	// foreseeable says that nothing has failed or been deferred, so the reads were known beforehand.
	foreseeable bool
	// surprised says that some read did not find its object as it was stored.
	surprised bool
}

// compareReadingAhead fails unless a plan is the same with one worker, which leaves none for
// reading ahead, and with many. Both see a cloud with drift, losses, warnings and tunnels.
func (s *simulation) compareReadingAhead(program *ir.Program, opts runtime.PlanOptions) {
	s.plans++
	if (int(s.seed)+s.plans)%*compareEvery != 0 {
		return
	}
	inTurn, ahead := s.account(program, opts, 1), s.account(program, opts, 16)
	s.seen["compared"]++
	if ahead.shown != inTurn.shown {
		s.fail("reading ahead changes the plan %+v from\n%s\nto\n%s", opts, inTurn.shown, ahead.shown)
	}
	for read, times := range ahead.reads {
		switch {
		case times > inTurn.reads[read] && inTurn.reads[read] > 0 && ahead.surprised:
			s.seen["read again"]++
		case times > inTurn.reads[read] && inTurn.foreseeable && !plan.Partial(opts):
			s.fail("%+v is read %d times, and without reading ahead %d times", read, times, inTurn.reads[read])
		case inTurn.reads[read] == 0 && inTurn.foreseeable && !s.mayLoseKeys(read):
			s.fail("the plan %+v reads %+v only when it reads ahead", opts, read)
		}
	}
}

// mayLoseKeys reports whether only the walk can tell that an object is an orphan, which a
// partial plan may then keep without reading it.
func (s *simulation) mayLoseKeys(read sighting) bool {
	n := s.owner(read)
	return n != nil && (n.forEach != nil || n.enabledBy != nil)
}

func (s *simulation) owner(read sighting) *node {
	label, _, _ := strings.Cut(read.name, "/")
	if i := slices.IndexFunc(s.nodes, func(n *node) bool { return n.label == label }); i >= 0 {
		return s.nodes[i]
	}
	return nil
}

func (s *simulation) account(program *ir.Program, opts runtime.PlanOptions, workers int) account {
	var a account
	w := newWitness(s.cloud)
	w.onLogin = func(login string) libraries.Diagnostics {
		return libraries.Diagnostics{{Summary: "logged in as " + login, Warning: true}}
	}
	// A slow data source lets the reads get ahead of it.
	w.onData = func(string) { goruntime.Gosched() }
	w.onRead = func(_ context.Context, read sighting, truth cty.Value) (cty.Value, libraries.Diagnostics) {
		now, diags := s.spoil(w, read, truth)
		w.mu.Lock()
		defer w.mu.Unlock()
		a.surprised = a.surprised || diags.Failed() || now.IsNull() || !now.RawEquals(truth)
		return now, diags
	}
	events := make(chan runtime.Event, 1000)
	e := *s.Executor
	e.Libraries, e.Parallelism, e.Events = libraries.NewSet(w), workers, events
	file, err := e.Plan(s.Context(), program, opts)
	close(events)

	var lines []string
	for event := range events {
		lines = append(lines, fmt.Sprintln(event.Kind, event.Address, event.Deposed, event.Total, event.Text))
	}
	for _, d := range diag.From(err) {
		lines = append(lines, fmt.Sprintln(d.Warning, d.Code, d.Pos, d.Address, d.Summary))
	}
	slices.Sort(lines)
	a.shown, a.reads = strings.Join(lines, ""), w.reads
	if err == nil {
		a.shown += s.inFull(file)
		a.foreseeable = file.Counts().Deferred == 0
	}
	return a
}

// spoil gives each object a fate that follows from its ID, so that both plans meet the same.
func (s *simulation) spoil(w *witness, read sighting, truth cty.Value) (cty.Value, libraries.Diagnostics) {
	fate := crc32.ChecksumIEEE(fmt.Append(nil, s.seed, s.plans, read.id)) % 60
	said := libraries.Diagnostics{{Summary: "read " + read.id + " as " + read.login, Warning: true}}
	if n := s.owner(read); n != nil && fate >= 30 {
		// The object lies behind its data sources, as behind a tunnel.
		closed := func(e edge) bool { return e.kind == throughData && !w.hasMet(n.label+"_"+e.to.label) }
		if slices.ContainsFunc(n.edges, closed) {
			fate %= 3
		}
	}
	switch {
	case truth.IsNull():
	case fate == 0:
		return truth, append(said, libraries.Diagnostic{Summary: "cannot connect"})
	case fate == 1:
		return cty.NullVal(truth.Type()), said
	case fate < 5:
		return resized(truth), said
	}
	return truth, said
}

// inFull lists a plan with its warnings, its footprint and all that it would store.
func (s *simulation) inFull(file *runtime.PlanFile) string {
	parts := []any{file.Steps, file.Outputs, file.Warnings, plan.BasisOf(file)}
	for _, step := range file.Steps {
		parts = append(parts, plan.WorkOf(step), brief(step.Stored))
	}
	text, err := json.Marshal(parts)
	if err != nil {
		s.fail("%v", err)
	}
	return describe(file) + strings.ReplaceAll(string(text), file.ID, "this plan")
}
