package runtime_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/testbed/fake"
)

var (
	seeds     = flag.Int("seeds", 200, "how many seeds TestSimulation runs")
	firstSeed = flag.Int("first-seed", 0, "the first seed of TestSimulation")
)

// TestSimulation drives the Executor through random programs, edits, options and
// provider failures, and holds it to the provider's ledger.
func TestSimulation(t *testing.T) {
	const shards = 2
	for shard := range shards {
		t.Run(strconv.Itoa(shard), func(t *testing.T) {
			t.Parallel()
			dir, seen := t.TempDir(), map[string]int{}
			for seed := *firstSeed + shard; seed < *firstSeed+*seeds; seed += shards {
				simulate(t, dir, uint64(seed), seen)
			}
			t.Log(seen)
			for _, what := range []string{"create", "update", "replace", "destroy", "deferred", "read", "create first", "deposed", "move", "targeted", "fault", "leak", "settled", "compared"} {
				if *seeds >= 100 && seen[what] == 0 {
					t.Errorf("no seed covered %q", what)
				}
			}
		})
	}
}

// TestSimulationOfRareCases keeps the seeds that found a fault in longer runs.
func TestSimulationOfRareCases(t *testing.T) {
	for name, seeds := range map[string][]uint64{
		"an update gains a dependency and its reply is lost":    {994, 3051, 10384},
		"an unchanged object's new edge reverses stored ones":   {1015, 6712},
		"a provider is configured from an object changing type": {4242, 10065},
		"a provider is configured from an untargeted move":      {12536},
	} {
		t.Run(name, func(t *testing.T) {
			for _, seed := range seeds {
				simulate(t, t.TempDir(), seed, map[string]int{})
			}
		})
	}
}

type simulation struct {
	*stack
	*model
	seed uint64
	seen map[string]int
	log  strings.Builder
	// plans counts the rounds so far.
	plans int
	// broken is the first rule that the running apply broke.
	broken string
}

func (s *simulation) fail(format string, args ...any) {
	s.Helper()
	s.Fatalf("%s\nseed %d: %s", &s.log, s.seed, fmt.Sprintf(format, args...))
}

func simulate(t *testing.T, dir string, seed uint64, seen map[string]int) {
	s := &simulation{stack: newStack(t, dir), model: &model{rng: rand.New(rand.NewPCG(seed, 1))}, seed: seed, seen: seen}
	s.Parallelism, s.KeepGoing = 1+s.rng.IntN(4), s.chance(50)
	if seed%3 == 0 {
		s.Parallelism = 0
		s.AutoParallelism = true
	}
	for range 2 + s.rng.IntN(6) {
		s.add()
	}
	for range 5 {
		program := s.program()
		switch {
		case s.chance(30):
			s.converge(program, runtime.PlanOptions{})
		case s.chance(35):
			s.round(program, s.options(), 10)
		default:
			s.round(program, runtime.PlanOptions{}, 20)
		}
		for range 1 + s.rng.IntN(4) {
			s.edit()
		}
	}
	s.converge(s.program(), runtime.PlanOptions{})
	s.move()
	program := s.program()
	if counts := s.round(program, runtime.PlanOptions{}, 0).Counts(); counts != (runtime.Counts{Move: counts.Move}) {
		s.fail("a pure refactor changed objects: %+v", counts)
	}
	s.round(program, runtime.PlanOptions{Destroy: true}, 20)
	s.converge(program, runtime.PlanOptions{Destroy: true})
	if objects, entries := s.cloud.Objects(), s.state().Entries; len(objects)+len(entries) > 0 {
		s.fail("a destroy left %d objects and %d entries", len(objects), len(entries))
	}
}

func (s *simulation) program() *ir.Program {
	fmt.Fprintf(&s.log, "\n--- script\n%s", s.script())
	return s.compile(s.script())
}

func (s *simulation) options() (opts runtime.PlanOptions) {
	var known []stateref.Address
	for _, n := range s.nodes {
		addr, _ := stateref.Parse(n.address())
		known = append(known, addr)
	}
	for _, addr := range s.state().Addresses() {
		moved := func(n *node) bool { return slices.Contains(n.was, addr.Template().String()) }
		if addr.Kind == stateref.Resource && addr.Key.IsZero() && !slices.ContainsFunc(s.nodes, func(n *node) bool { return moved(n) || n.address() == addr.String() }) {
			known = append(known, addr)
		}
	}
	one := []stateref.Address{known[s.rng.IntN(len(known))]}
	s.seen["targeted"]++
	switch s.rng.IntN(5) {
	case 0:
		opts.Excludes = one
	case 1:
		opts.Replace = one
	case 2:
		opts.Destroy, opts.Targets = true, one
	default:
		opts.Targets = one
	}
	return opts
}

// converge applies without faults until a plan is empty. Only deferral may need another round.
func (s *simulation) converge(program *ir.Program, opts runtime.PlanOptions) {
	for range len(s.nodes) + 2 {
		if plan := s.round(program, opts, 0); plan.Counts().Deferred == 0 {
			if again := s.round(program, opts, 0); again.HasChanges() {
				s.fail("the plan after a clean apply is not empty")
			}
			live := s.cloud.Objects()
			for _, o := range live {
				if i := slices.IndexFunc(o.Uses, func(id string) bool { return live[id].ID == "" }); i >= 0 {
					s.fail("%s still uses %s, which is gone", o.ID, o.Uses[i])
				}
			}
			return
		}
	}
	s.fail("deferred work does not converge")
}

// round plans and applies once, with that chance of a fault in each change.
func (s *simulation) round(program *ir.Program, opts runtime.PlanOptions, faults int) *runtime.PlanFile {
	plan, err := s.Plan(s.Context(), program, opts)
	for _, d := range diag.From(err) {
		if addr, bad := stateref.Parse(d.Address); bad == nil && d.Code == "replaced-under-dependent" {
			opts.AllowDestroy = append(opts.AllowDestroy, addr)
		}
	}
	if len(opts.AllowDestroy) > 0 {
		plan, err = s.Plan(s.Context(), program, opts)
	}
	if err != nil {
		s.fail("plan %+v: %v", opts, err)
	}
	fmt.Fprintf(&s.log, "--- plan %+v\n%s%v\n", opts, describe(plan), plan.Warnings)
	if _, err := s.Validate(s.Context(), program); err != nil {
		s.fail("validate refuses what plan accepts: %v", err)
	}
	s.compareReadingAhead(program, opts)
	opts.Refresh = runtime.RefreshChanged
	if quick, err := s.Plan(s.Context(), program, opts); err != nil {
		s.fail("-refresh=changed: %v", err)
	} else if describe(quick) != describe(plan) {
		s.fail("-refresh=changed gives another plan:\n%s", describe(quick))
	}
	if s.chance(50) {
		plan = s.reopen(plan)
	}
	s.count(plan)
	injected, salt, rules := false, s.rng.Uint64(), newRules(plan)
	s.cloud.Before = func(op state.Operation, o fake.Object, live map[string]fake.Object) fake.Fault {
		s.broken = cmp.Or(s.broken, rules.check(op, o, live))
		// The fault follows from the change, so that it does not depend on timing.
		dice, fault := rand.New(rand.NewPCG(salt, uint64(crc32.ChecksumIEEE([]byte(string(op)+o.Name))))), fake.None
		if dice.IntN(100) < faults {
			fault, injected = fake.Fault(1+dice.IntN(3)), true
			s.seen["fault"]++
		}
		fmt.Fprintf(&s.log, "%s %s %s %v fault=%d\n", op, o.ID, o.Name, o.Uses, fault)
		return fault
	}
	_, err = s.ApplyPlan(s.Context(), plan)
	var failed *runtime.ApplyError
	switch {
	case s.broken != "":
		s.fail("%s", s.broken)
	case injected != (err != nil), err != nil && (!errors.As(err, &failed) || failed.Err != nil):
		s.fail("apply: %v (a fault was injected: %t)", err, injected)
	case err != nil && slices.ContainsFunc(failed.Failures, func(f runtime.Failure) bool { return !strings.Contains(f.Err.Error(), "injected") }):
		s.fail("apply: %v", err)
	}
	s.audit()
	if err == nil && plan.Counts().Deferred == 0 {
		s.checkSettled(program, plan.Options)
	}
	return plan
}

// checkSettled fails unless the plan after a successful apply is empty, for the same part of the program.
func (s *simulation) checkSettled(program *ir.Program, opts runtime.PlanOptions) {
	opts.Replace = nil
	again, err := s.Plan(s.Context(), program, opts)
	switch {
	case err != nil && len(opts.Targets) > 0 && diag.From(err)[0].Code == "unknown-address":
		// The target had left the program, and the apply has deleted it.
		return
	case err != nil:
		s.fail("the plan after a successful apply: %v", err)
	case again.HasChanges():
		s.fail("the plan after a successful apply is not empty:\n%s", describe(again))
	}
	s.seen["settled"]++
}

func (s *simulation) count(plan *runtime.PlanFile) {
	s.seen["move"] += len(plan.Moves)
	for _, step := range plan.Steps {
		s.seen[string(step.Decision)]++
		if step.CreateFirst {
			s.seen["create first"]++
		}
		if step.Deposed != "" {
			s.seen["deposed"]++
		}
	}
}

// audit checks that every object is in state or named by an intent. It then does
// as an operator would: deletes what leaked, and dismisses the intent.
func (s *simulation) audit() {
	snap, untracked := s.state(), s.cloud.Objects()
	for addr, e := range snap.Entries {
		for _, o := range e.Objects() {
			var attributes struct{ ID string }
			if err := json.Unmarshal(o.Attributes, &attributes); err != nil {
				s.fail("%s: %v", addr, err)
			}
			delete(untracked, attributes.ID)
		}
	}
	creates := map[stateref.Address]bool{}
	for _, intent := range snap.Intents {
		if intent.Operation == state.Create {
			creates[intent.Address] = true
		}
	}
	if len(untracked) != len(creates) {
		s.fail("%d objects are not in state, and %d intents are open: %v", len(untracked), len(creates), untracked)
	}
	for id := range untracked {
		s.seen["leak"]++
		s.cloud.Remove(id)
	}
	for addr := range creates {
		if _, err := s.Dismiss(s.Context(), addr); err != nil {
			s.fail("dismiss: %v", err)
		}
	}
}

// rules says what a plan allows.
type rules struct {
	plan    *runtime.PlanFile
	steps   map[string]int // by the ID of the existing object
	creates map[string]int // by name
	// tangled says that state held a cycle, so one of its edges does not count.
	tangled bool
}

func newRules(plan *runtime.PlanFile) *rules {
	r := &rules{plan: plan, steps: map[string]int{}, creates: map[string]int{}}
	r.tangled = slices.ContainsFunc(plan.Warnings, func(d *diag.Diagnostic) bool { return d.Code == "stored-cycle" })
	for i, step := range plan.Steps {
		if step.Address.Kind != stateref.Resource || step.Decision == runtime.Deferred {
			continue
		}
		if !step.Before.IsNull() {
			r.steps[step.Before.GetAttr("id").AsString()] = i
		}
		if step.Decision == runtime.Create || step.Decision == runtime.Replace {
			r.creates[step.After.GetAttr("name").AsString()]++
		}
	}
	return r
}

func (r *rules) decision(id string) runtime.Decision {
	if i, ok := r.steps[id]; ok {
		return r.plan.Steps[i].Decision
	}
	return "left alone"
}

func (r *rules) check(op state.Operation, o fake.Object, live map[string]fake.Object) string {
	decision := r.decision(o.ID)
	switch op {
	case state.Create:
		if r.creates[o.Name]--; r.creates[o.Name] < 0 {
			return fmt.Sprintf("%s was created unplanned", o.Name)
		}
	case state.Update:
		if decision != runtime.Update {
			return fmt.Sprintf("%s was updated unplanned", o.ID)
		}
	default:
		if decision != runtime.Destroy && decision != runtime.Replace {
			return fmt.Sprintf("%s was deleted unplanned", o.ID)
		}
		for _, user := range live {
			if slices.Contains(user.Uses, o.ID) && r.protects(user.ID, r.plan.Steps[r.steps[o.ID]]) {
				return fmt.Sprintf("%s was deleted while %s (%s) still used it", o.ID, user.ID, r.decision(user.ID))
			}
		}
	}
	return ""
}

// protects reports whether the ordering rules keep what step deletes for as long as user uses it.
func (r *rules) protects(user string, step *runtime.Step) bool {
	decision := r.decision(user)
	switch {
	case r.tangled:
		return false
	case step.CreateFirst, decision == runtime.Destroy, decision == runtime.Replace:
		return true
	case step.Decision == runtime.Replace:
		return decision == "left alone" && r.plan.Counts().Deferred == 0 && !slices.Contains(r.plan.Options.AllowDestroy, step.Address)
	case decision == runtime.Update:
		// Waiting for an update is given up only if that update waits for a write.
		return !r.waitsForWrite(int32(r.steps[user]))
	}
	return true
}

func (r *rules) waitsForWrite(v int32) bool {
	return slices.ContainsFunc(r.plan.Needs[v], func(need int32) bool {
		writes := []runtime.Decision{runtime.Create, runtime.Update, runtime.Replace}
		return int(need) < len(r.plan.Steps) && slices.Contains(writes, r.plan.Steps[need].Decision) || r.waitsForWrite(need)
	})
}
