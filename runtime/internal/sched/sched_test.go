package sched

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// TestOrder runs tasks on one worker. "b:a" is a task b that waits for a. The task named
// fail fails, panic panics, drain drains, join has no work, and late finds out while it
// runs that it must wait for z.
func TestOrder(t *testing.T) {
	for _, c := range []struct{ tasks, ran, unfinished, skipped string }{
		{tasks: "c:b b:a a", ran: "a b c"},
		{tasks: "c:join join:a,b a b", ran: "a b c"},
		{tasks: "fail b:fail c:b d", ran: "fail d", skipped: "b c"},
		{tasks: "panic b:panic c", ran: "panic c", skipped: "b"},
		{tasks: "drain b", ran: "drain", unfinished: "b"},
		{tasks: "late b:late z", ran: "late z resumed b"},
		{tasks: "a:b b:a c", ran: "c", unfinished: "a b"},
	} {
		s := New(1)
		tasks := map[string]*Task{}
		var names, ran []string
		for _, word := range strings.Fields(c.tasks) {
			name, _, _ := strings.Cut(word, ":")
			names = append(names, name)
			tasks[name] = &Task{}
		}
		for i, word := range strings.Fields(c.tasks) {
			name := names[i]
			var after []*Task
			for _, need := range strings.FieldsFunc(word, func(r rune) bool { return r == ':' || r == ',' })[1:] {
				after = append(after, tasks[need])
			}
			work := func() error {
				ran = append(ran, name)
				switch name {
				case "fail":
					return errors.New("failed")
				case "panic":
					panic("out of cheese")
				case "drain":
					s.Drain()
				case "late":
					tasks[name].Then(func() error {
						ran = append(ran, "resumed")
						return nil
					}, tasks["z"])
				}
				return nil
			}
			if name == "join" {
				work = nil
			}
			s.Add(tasks[name], work, after...)
		}
		s.Run()
		with := func(status Status) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return tasks[name].Status() != status }), " ")
		}
		if got := strings.Join(ran, " "); got != c.ran || with(Unfinished) != c.unfinished || with(Skipped) != c.skipped {
			t.Errorf("%s: ran %q, left %q and skipped %q", c.tasks, got, with(Unfinished), with(Skipped))
		}
		if task := tasks["panic"]; task != nil {
			if _, ok := errors.AsType[*PanicError](task.Err()); !ok {
				t.Errorf("the panic became %v", task.Err())
			}
		}
	}
}

func TestBounds(t *testing.T) {
	for _, c := range []struct{ workers, limit, want int }{{3, 9, 3}, {9, 2, 2}, {1, 1, 1}} {
		synctest.Test(t, func(t *testing.T) {
			s, limit := New(c.workers), NewLimit(c.limit)
			var mu sync.Mutex
			running, most := 0, 0
			count := func(by int) {
				mu.Lock()
				defer mu.Unlock()
				running += by
				most = max(most, running)
			}
			tasks := make([]Task, 12)
			for i := range tasks {
				tasks[i].Limit(limit)
				s.Add(&tasks[i], func() error {
					count(1)
					time.Sleep(time.Second)
					count(-1)
					return nil
				})
			}
			s.Run()
			if most != c.want {
				t.Errorf("%d workers and a limit of %d ran %d at once; want %d", c.workers, c.limit, most, c.want)
			}
		})
	}
}

func TestRanksHoldAtALimitThatIsResized(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(10)
		limit := NewLimit(1)
		began := time.Now()
		started := make([]time.Duration, 6)
		for i := range started {
			task := &Task{}
			task.Rank(int64(i))
			task.Limit(limit)
			s.Add(task, func() error {
				started[i] = time.Since(began) / time.Second
				time.Sleep(10 * time.Second)
				return nil
			})
		}
		time.AfterFunc(1*time.Second, func() { s.Resize(limit, 3) })
		time.AfterFunc(2*time.Second, func() { s.Resize(limit, 1) })
		s.Run()
		if want := []time.Duration{31, 21, 11, 1, 1, 0}; !slices.Equal(started, want) {
			t.Errorf("they started at %d, want %d", started, want)
		}
	})
}
