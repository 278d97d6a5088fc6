package applying

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// errDrained ends an operation that was about to start when the run began to drain.
var errDrained = errors.New("not started")

// A journal writes what an apply does to state. A backend that fails ends the run.
type journal struct {
	run    *run.Run
	writer *state.Writer
	// begin makes the opening record durable, once. An apply that has nothing to write
	// never calls it.
	begin func() error

	mu   sync.Mutex
	lost error // the backend's first failure
	// latest holds the current objects that this apply has recorded, and nil where it has removed one.
	latest map[stateref.Address]*state.Object
	// pressing holds the steps whose dependents must not lose a turn.
	pressing map[*plan.Step]bool
}

func newJournal(r *run.Run, writer *state.Writer, opening state.Record) *journal {
	j := &journal{run: r, writer: writer, latest: map[stateref.Address]*state.Object{}, pressing: map[*plan.Step]bool{}}
	j.begin = sync.OnceValue(func() error { return j.written(writer.Append(opening)) })
	return j
}

// written takes the outcome of a write.
func (j *journal) written(err error) error {
	if err != nil {
		j.mu.Lock()
		j.lost = cmp.Or(j.lost, err)
		j.mu.Unlock()
		j.run.Drain("the state cannot be written")
	}
	return err
}

// record makes a record durable. It is handed over even if the backend has failed, for
// the recovery file.
func (j *journal) record(record state.Record) error {
	j.note(record)
	begun := j.begin()
	return cmp.Or(begun, j.written(j.writer.Append(record)))
}

func (j *journal) note(record state.Record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, p := range record.Puts {
		if p.Deposed == "" {
			j.latest[p.Address] = p.Object
		}
	}
}

// current returns the object at addr as state has it by now. opened is the state before the first step.
func (j *journal) current(addr stateref.Address, opened *state.Snapshot) *state.Object {
	j.mu.Lock()
	defer j.mu.Unlock()
	if o, recorded := j.latest[addr]; recorded {
		return o
	}
	return opened.Object(addr, "")
}

// press makes step keep its worker to the end.
func (j *journal) press(step *plan.Step) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.pressing[step] = true
}

// conclude is record for the last write of a step that succeeded. Its worker goes on
// with another step meanwhile, unless the next holder of the step's lock will want it, or
// the next link of a long chain. Those are not ready until the write is durable, and would
// then find every worker at the start of some other step.
func (j *journal) conclude(step *plan.Step, record state.Record) (err error) {
	j.mu.Lock()
	pressing := j.pressing[step]
	j.mu.Unlock()
	if pressing || lockOf(j.run.Index, step) != "" {
		return j.record(record)
	}
	j.run.Scheduler.Aside(func() { err = j.record(record) })
	return err
}

// announce starts to write an intent, with puts. Its result waits until that is
// durable, and gives the intent's ID.
func (j *journal) announce(in *object.Instance, op state.Operation, puts ...state.Put) (durable func() (string, error)) {
	intent := &state.Intent{ID: ulid.Make().String(), Address: in.Address(), Deposed: in.Slot.Deposed, Operation: op, Binding: in.Binding(), Time: time.Now().UTC()}
	begun := j.begin()
	wait := j.writer.Submit(state.Record{Open: intent, Puts: puts})
	return func() (string, error) {
		if cmp.Or(begun, j.written(wait())) != nil {
			// It may have landed, or be recovered, and nothing was done.
			_ = j.writer.Append(state.Record{Close: []string{intent.ID}})
			return "", errDrained
		}
		return intent.ID, nil
	}
}

// close folds the journal and frees the lock. It returns what the backend has lost, if anything.
func (j *journal) close(ctx context.Context, finished bool) (err error) {
	if finished {
		err = j.writer.Close(ctx)
	} else {
		err = j.writer.CloseUnfinished(ctx)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return cmp.Or(err, j.lost)
}
