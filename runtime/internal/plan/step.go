package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/owed"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/flags"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// A Decision is what a plan will do about one object.
type Decision string

// The decisions of a [Step].
const (
	Create   Decision = "create"
	Update   Decision = "update"
	Replace  Decision = "replace"
	Destroy  Decision = "destroy"
	Forget   Decision = "forget"   // dropped from state; nothing is deleted
	NoOp     Decision = "no-op"    // also a data source that was read while planning
	Read     Decision = "read"     // a data source that is read during apply
	Rerun    Decision = "rerun"    // an action runs, for the first time or again
	Skip     Decision = "skip"     // an action keeps its stored outputs
	Eval     Decision = "eval"     // a check or ephemeral, which is never stored
	Deferred Decision = "deferred" // left for a later plan
)

// A Step is the plan for one object. Its values are marked where they are
// sensitive, and are null where there is no object. In a deferred step and an
// eval step they are cty.NilVal.
type Step struct {
	// Address lacks the keys that a deferred step does not know yet.
	Address  stateref.Address `json:"address"`
	Deposed  string           `json:"deposed,omitempty"`
	Decision Decision         `json:"decision"`
	// Reason completes "because ...", where the diff does not say why.
	Reason  string        `json:"reason,omitempty"`
	Cause   Cause         `json:"cause,omitempty"`
	Binding state.Binding `json:"binding,omitzero"`
	// Rebound is the binding in state, if the step changes its library or alias.
	Rebound   *state.Binding   `json:"rebound,omitempty"`
	MovedFrom stateref.Address `json:"moved_from,omitzero"`
	// Invocation is set for a run of an on-demand action. Several may share an address.
	Invocation *Invocation `json:"invocation,omitempty"`
	// Import is the ID of the existing object that the step adopts.
	Import string `json:"import,omitempty"`

	Stored cty.Value `json:"-"` // as state had it; set only with Drifted or Gone
	Before cty.Value `json:"-"` // as it is now
	After  cty.Value `json:"-"` // as it will be
	// Shadowed is an object of the arguments in whose place After has an output of the
	// same name. It is cty.NilVal unless a Rerun or Read step has such an argument set.
	Shadowed cty.Value `json:"-"`

	Drifted bool `json:"drifted,omitempty"` // it changed outside the engine
	Gone    bool `json:"gone,omitempty"`    // it was deleted outside the engine
	// Forces lists the arguments whose change needs a replacement.
	Forces []typecheck.Path `json:"forces,omitempty"`
	// Waits names, for each top-level argument with an unknown part, what it waits for.
	Waits map[string][]stateref.Address `json:"waits,omitempty"`
	// Sketches has the known parts of the unknown strings among the arguments.
	Sketches []Sketch `json:"sketches,omitempty"`
	// Ephemeral names the arguments that a Rerun step leaves out, since they have an
	// ephemeral part. It is only for showing.
	Ephemeral []string `json:"ephemeral,omitempty"`

	CreateFirst bool `json:"create_first,omitempty"` // create before destroy
	// Retain says that the object which a replacement leaves behind is forgotten.
	Retain bool `json:"retain,omitempty"`
	// Flags holds the new value of each stored flag, prevent_destroy or retain,
	// that the step changes on an existing object.
	Flags map[string]bool `json:"flags,omitempty"`
	// Provisioners counts the commands that the step runs beside the change.
	Provisioners  int   `json:"provisioners,omitempty"`
	SchemaVersion int64 `json:"schema_version,omitempty"`

	// Checks lists the conditions of the step that wait for apply.
	Checks []PendingCheck `json:"checks,omitempty"`

	// Node is zero for an object that left the program.
	Node ir.NodeID `json:"node,omitempty"`

	work Work
}

// WorkOf returns what applying s needs.
func WorkOf(s *Step) *Work { return &s.work }

// Dependencies returns selectors for the resources and actions that the step's object waits for directly.
func (s *Step) Dependencies() []stateref.Address { return slices.Clone(s.work.Dependencies) }

// SlotOf returns the object that s works on.
func SlotOf(s *Step) stateref.Slot { return stateref.Slot{Address: s.Address, Deposed: s.Deposed} }

// A Sketch is what is known of a string that is not known yet. It is only for showing,
// and holds no secret.
type Sketch struct {
	// Path leads to the string, or to the set of which it is an element.
	Path typecheck.Path `json:"path,omitempty"`
	// Parts are known, and a gap lies between each two.
	Parts []string `json:"parts"`
	// JSON says that the string is JSON, in which each gap is one value or lies within a string.
	JSON bool `json:"json,omitempty"`
}

// A PendingCheck is a condition that the plan leaves for apply to decide.
type PendingCheck struct {
	// Kind is "precondition", "postcondition", "validation", "assert" or "require".
	Kind string `json:"kind"`
	// Owner names what the condition belongs to, such as module.a.var.size. It is
	// empty for a require outside every composite.
	Owner string `json:"owner,omitempty"`
	// Message is what a failure would say. It is empty if that is secret or not known yet.
	Message string   `json:"message,omitempty"`
	Pos     diag.Pos `json:"pos"`
}

// A Cause is a [Step.Reason] for programs.
type Cause string

// The causes of replacements, deletes and late reads.
const (
	CauseTainted        Cause = "tainted"
	CauseRequested      Cause = "requested"
	CauseInvoked        Cause = "invoked"
	CauseTriggered      Cause = "triggered"
	CauseCannotUpdate   Cause = "cannot-update"
	CauseUndeclared     Cause = "undeclared"
	CauseDroppedKey     Cause = "dropped-key"
	CauseDisabled       Cause = "disabled"
	CauseUnknownConfig  Cause = "unknown-config"
	CausePendingChanges Cause = "pending-changes"
)

// Work is what applying a step needs, beyond what a reviewer reads.
type Work struct {
	Keys []stateref.Key `json:"keys,omitempty"` // of the instance's frame, outermost first
	// Record is stored before anything else is done: the object with its drift and
	// its new flags. It is nil if state already says the same.
	Record *state.Object `json:"record,omitempty"`

	// Dependencies, Flags, Seen and Sightings go into the object that the step writes.
	Dependencies []stateref.Address `json:"dependencies,omitempty"`
	Flags        flags.Set          `json:"flags,omitzero"`
	Seen         map[string]string  `json:"seen,omitempty"`
	Sightings    []state.Sighting   `json:"sightings,omitempty"`
	// Debts are the actions that a resource owes once its step is made. Of an action, they
	// are those that its success pays.
	Debts []owed.Debt `json:"debts,omitempty"`
	// Validated is the digest of the arguments, if they were final when the provider validated them.
	Validated string `json:"validated,omitempty"`
	// Evaluates says that even a step without a change has something to evaluate.
	Evaluates bool `json:"unsettled,omitempty"`

	// Private goes to the provider with a delete.
	Private []byte `json:"private,omitempty"`
	// PlannedConfig says that prior state cannot configure the provider for the delete.
	PlannedConfig bool `json:"planned_config,omitempty"`
	// UsedBy names an object outside the plan that depends on the replaced one.
	UsedBy string `json:"used_by,omitempty"`
	// Released says that a removed statement lifts the object's protection.
	Released bool `json:"released,omitempty"`
}

// Acts reports whether a step is one that a reviewer counts as work.
func Acts(step *Step) bool {
	return !slices.Contains([]Decision{NoOp, Skip, Eval, Deferred}, step.Decision)
}

// CompareSteps orders steps by address, a current object before its deposed ones.
// Checks have no address, and go by their node and keys.
func CompareSteps(a, b *Step) int {
	if c := a.Address.Compare(b.Address); c != 0 {
		return c
	}
	return cmp.Or(strings.Compare(a.Deposed, b.Deposed), cmp.Compare(a.Node, b.Node), slices.CompareFunc(a.work.Keys, b.work.Keys, stateref.Key.Compare),
		compareInvocations(a.Invocation, b.Invocation))
}
