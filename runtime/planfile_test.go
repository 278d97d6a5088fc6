package runtime_test

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/std"
	"github.com/engine/engine/runtime"
)

// FuzzOpenPlan puts each input in a valid envelope, so that it reaches the plan's own decoder.
func FuzzOpenPlan(f *testing.F) {
	s := newStack(f, f.TempDir())
	s.apply(chainOfThree)
	sealed, err := s.plan(s.compile(`output("id", fake.resource.thing("a", name=fn.sensitive("x")).id)`), runtime.PlanOptions{}).Seal(f.Context(), nil)
	if err != nil {
		f.Fatal(err)
	}
	payload, err := encrypt.Open(f.Context(), nil, encrypt.KindPlan, sealed)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(payload)
	f.Add(bytes.ReplaceAll(payload, []byte(`"t":0`), []byte(`"t":7`)))
	f.Add([]byte(`{"format":1,"program":{}}` + "\n" + `{"steps":[null]}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		sealed, err := encrypt.Seal(t.Context(), nil, encrypt.KindPlan, payload)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := runtime.OpenPlan(t.Context(), sealed, nil)
		if (plan == nil) == (err == nil) {
			t.Fatalf("got %v, %v", plan, err)
		}
		if plan != nil {
			plan.HasChanges()
			plan.HasSecrets()
			analysis.NewLevels(plan.Program)
		}
	})
}

func TestALongPlanReadsBackWholeWithEachTypeOnce(t *testing.T) {
	s := newStack(t, t.TempDir())
	s.Libraries = libraries.NewSet(s.cloud, std.New(s.Dir))
	plan := s.plan(s.compile(`
for i in range(600):
    std.resource.value(("v", i), input=[i, {"distinctive": str(i)}][i % 2])`), runtime.PlanOptions{})
	sealed, err := plan.Seal(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if n := bytes.Count(sealed, []byte(`"triggers_replace":`)); n != 3 {
		t.Errorf("%d types are stored, want those of no object and of the two kinds of input", n)
	}
	opened := s.reopen(plan)
	if describe(opened) != describe(plan) || !reflect.DeepEqual(opened.Program.Exprs, plan.Program.Exprs) || len(opened.Program.Nodes) != 600 {
		t.Error("the plan that was read differs from the one written")
	}
}
