package oracle

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/engine/engine/testbed/internal/history"
)

func TestExcusesAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/terraform.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Differences")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, e := range excuses {
		if !strings.Contains(section, "\n| "+e.name+" |") {
			t.Errorf("the tables of differences have no row %q", e.name)
		}
	}
}

// triggered is a program in which b is triggered by a, c reads b, and d stands alone.
func triggered() *history.Program {
	thing := func(label history.Label, name string, args map[history.Arg]history.Expr) *history.Node {
		return &history.Node{Label: label, Name: name, Kind: history.Thing, Args: args}
	}
	return &history.Program{Root: &history.Module{Nodes: []*history.Node{
		thing(1, "a", nil),
		thing(2, "b", map[history.Arg]history.Expr{history.Trigger: {Node: 1}}),
		thing(3, "c", map[history.Arg]history.Expr{history.Value: {Node: 2}}),
		thing(4, "d", nil),
	}}}
}

func TestJudge(t *testing.T) {
	result := Topic{Aspect: Result}
	b := Topic{Action, "test_thing.b"}
	unknownCount := []diagnostic{{Summary: "Invalid count argument", Detail: "It cannot be determined until apply."}}
	for name, c := range map[string]struct {
		tofu, engine Facts
		tofuSaid     []diagnostic
		faults       []Topic
		excuses      int
	}{
		"agreement":                  {tofu: Facts{b: "update"}, engine: Facts{b: "update"}},
		"a fact that only one has":   {tofu: Facts{b: "update"}, engine: Facts{}, faults: []Topic{b}},
		"an excuse for another node": {tofu: Facts{}, engine: Facts{{Action, "test_thing.d"}: "replace"}, faults: []Topic{{Action, "test_thing.d"}}},
		"an excuse covers only what is downstream": {
			tofu: Facts{},
			engine: Facts{
				b: "replace", {Change, "o2-0-2"}: "create", {Action, "test_thing.c"}: "update", {Output, "n3"}: "2",
				{Object, "o1-0-1"}: "size=2", {Output, "n4"}: "2",
			},
			faults: []Topic{{Object, "o1-0-1"}, {Output, "n4"}}, excuses: 1,
		},
		"a refusal without an excuse": {tofu: Facts{result: refused}, engine: Facts{result: applied}, faults: []Topic{result}},
		"an excused refusal covers all but promises": {
			tofu: Facts{result: refused}, tofuSaid: unknownCount,
			engine: Facts{result: applied, b: "create", {Promise, "empty"}: "it is not"},
			faults: []Topic{{Promise, "empty"}}, excuses: 1,
		},
		"an output of a whole plan": {tofu: Facts{}, engine: Facts{{Output, "n1"}: "1"}, faults: []Topic{{Output, "n1"}}},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge(trial{program: triggered(), tofu: outcome{facts: c.tofu, errors: c.tofuSaid}, engine: outcome{facts: c.engine}})
			var faults []Topic
			for _, d := range v.faults {
				faults = append(faults, d.Topic)
			}
			if !reflect.DeepEqual(faults, c.faults) || len(v.excuses) != c.excuses {
				t.Errorf("got faults %v and excuses %q, want %v and %d", faults, v.excuses, c.faults, c.excuses)
			}
		})
	}
}

func TestBothProgramsGiveTheSameFacts(t *testing.T) {
	tofuEvents := `{"type":"planned_change","change":{"resource":{"addr":"t.b"},"previous_resource":{"addr":"t.a"},"action":"replace"}}
{"type":"planned_change","change":{"resource":{"addr":"t.c"},"action":"remove"}}
{"type":"planned_change","change":{"resource":{"addr":"t.d"},"action":"update","importing":{"id":"x"}}}
{"type":"change_summary"}
{"type":"apply_start","hook":{"resource":{"addr":"t.b"},"action":"create"}}
{"type":"apply_start","hook":{"resource":{"addr":"t.b"},"action":"delete"}}
`
	engineEvents := `{"type":"start","phase":"plan","address":"t.b"}
{"type":"planned","address":"t.b","action":"move","from":"t.a"}
{"type":"planned","address":"t.b","action":"replace"}
{"type":"planned","address":"t.c","action":"forget"}
{"type":"planned","address":"t.d","action":"update"}
{"type":"plan","counts":{"import":1}}
{"type":"start","phase":"apply","address":"t.b","action":"create"}
{"type":"start","phase":"apply","address":"t.b","action":"destroy"}
`
	want := Facts{
		{Aspect: Result}: applied, {Move, "t.b"}: "t.a", {Action, "t.b"}: "replace, creating first",
		{Action, "t.c"}: "forget", {Action, "t.d"}: "update", {Action, anywhere}: "import",
	}
	if got, err := readTofuEvents(triggered(), reply{stdout: []byte(tofuEvents)}); err != nil || !reflect.DeepEqual(got.facts, want) {
		t.Errorf("OpenTofu's events give %v, %v", got.facts, err)
	}
	if got, err := readEngineEvents(triggered(), reply{stdout: []byte(engineEvents)}); err != nil || !reflect.DeepEqual(got.facts, want) {
		t.Errorf("the engine's events give %v, %v", got.facts, err)
	}
}

func TestObserveState(t *testing.T) {
	got := Facts{}
	err := observeState(got, []byte(`{"outputs": {"n1": {"value": [1, 2]}}, "resources": [
		{"mode": "data", "type": "t", "name": "d", "instances": [{}]},
		{"mode": "managed", "module": "module.m[0]", "type": "t", "name": "a", "instances": [
			{"index_key": "k", "status": "tainted", "attributes": {"id": "a-2"}},
			{"index_key": "k", "deposed": "0a1b", "attributes": {"id": "a-1"}}]}]}`))
	want := Facts{{Output, "n1"}: "[1,2]", {State, `module.m[0].t.a["k"]`}: "a-1 deposed; a-2 tainted"}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
