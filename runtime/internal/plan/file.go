// Package plan is the data that planning hands to applying, and its file format.
//
// Package runtime makes most of these types public under aliases. So what only the
// stages need is reached through functions, which an alias does not carry.
package plan

import (
	"net/url"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/policy"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// A RefreshMode says which objects a plan reads again.
type RefreshMode string

// The refresh modes. The zero value means RefreshAll.
const (
	RefreshAll     RefreshMode = "all"
	RefreshChanged RefreshMode = "changed" // those whose arguments or provider changed, and all they reach
	RefreshNone    RefreshMode = "none"
)

// Options shape a plan. Their addresses are selectors.
type Options struct {
	Destroy      bool               `json:"destroy,omitempty"`
	Refresh      RefreshMode        `json:"refresh,omitempty"`
	Targets      []stateref.Address `json:"targets,omitempty"`
	Excludes     []stateref.Address `json:"excludes,omitempty"`
	Replace      []stateref.Address `json:"replace,omitempty"`
	AllowDestroy []stateref.Address `json:"allow_destroy,omitempty"`
	// RefreshOnly plans only to record the objects as they are now, and the outputs that follow.
	// Every step is then a NoOp.
	RefreshOnly bool `json:"refresh_only,omitempty"`
	// Invoke names actions to run, whatever their triggers say. The plan then changes nothing
	// else, and has them as its Targets.
	Invoke []stateref.Address `json:"invoke,omitempty"`
	// Earlier holds the changes of the rounds before this one, for rules on the whole plan.
	// Converge sets it.
	Earlier []*policy.Change `json:"-"`
}

// A File is a reviewed change, with all that applying it needs.
type File struct {
	ID      string    `json:"id"` // a ULID
	Created time.Time `json:"created"`
	Stack   string    `json:"stack"`
	// Backend is where the state lies, without credentials.
	Backend string        `json:"backend,omitempty"`
	Project state.Project `json:"project,omitzero"` // the one that made the plan
	// Commit is the Git commit from which the plan was made: see [state.Summary].
	Commit    string           `json:"commit,omitempty"`
	State     state.Position   `json:"state"`
	Options   Options          `json:"options,omitzero"`
	Libraries []libraries.Info `json:"libraries,omitempty"`
	Program   *ir.Program      `json:"program"`
	// Files holds what functions read while planning, in a form that only the engine reads.
	Files map[string][]byte `json:"files,omitempty"`

	Moves []state.Move `json:"moves,omitempty"`
	// Steps are sorted by address, a current object before its deposed ones.
	Steps []*Step `json:"-"`
	// Needs is the dependency graph. Vertex i is Steps[i]; vertices beyond the
	// steps are joins, which do nothing but wait for their own needs.
	Needs   DAG            `json:"needs,omitempty"`
	Outputs []OutputChange `json:"outputs,omitempty"` // by name, unchanged ones too
	// Checked lists the instances of check nodes that the plan reached, by node and module.
	Checked []CheckResult `json:"checked,omitempty"`
	// Interrupted lists the changes of earlier runs whose outcome nobody heard.
	Interrupted []state.Intent `json:"interrupted,omitempty"`
	Warnings    diag.List      `json:"warnings,omitempty"`
	// Policy is nil if the plan was checked against no policy.
	Policy *policy.Report `json:"policy,omitempty"`

	dropped  []stateref.Address
	reviewed []*policy.Change
	basis    *Basis
}

// Dropped returns the list of stored results of data sources that have left the program.
// Like [WorkOf], it is a function, so that it stays out of the public API.
func Dropped(p *File) *[]stateref.Address { return &p.dropped }

// Reviewed returns the changes that rules on the whole plan have seen. They are not sealed.
func Reviewed(p *File) *[]*policy.Change { return &p.reviewed }

// Partial reports whether the options leave a part of the program out.
func Partial(o Options) bool { return len(o.Targets)+len(o.Excludes) > 0 }

// A DAG lists, for each vertex, the vertices that it waits for.
type DAG [][]int32

// An OutputChange is the plan for one output: Create, Update, Destroy, NoOp or Deferred.
type OutputChange struct {
	Name     string          `json:"name"`
	Decision Decision        `json:"decision"`
	Before   typecheck.Value `json:"before,omitzero"`
	After    typecheck.Value `json:"after,omitzero"`
	// Pending says that After comes from an object which is yet to be made. Even where it
	// is known, it may name something that does not exist so far.
	Pending bool `json:"pending,omitempty"`
	// Sketches has the known parts of the unknown strings in After, or is nil. It is a pointer
	// so that programs can go on comparing this type.
	Sketches *[]Sketch `json:"sketches,omitempty"`
}

// A CheckResult is what planning found for one instance of an [ir.Check] node. Its
// conditions that wait for apply are in its [Step], which it has only then.
type CheckResult struct {
	Node   ir.NodeID       `json:"node"`
	Module stateref.Module `json:"module,omitempty"`
	// Failures holds a message for each condition that is false and only warns.
	Failures []string `json:"failures,omitempty"`
}

// Counts totals the steps of a plan, or those that an apply finished.
type Counts struct {
	Create   int `json:"create"`
	Update   int `json:"update"`
	Replace  int `json:"replace"`
	Destroy  int `json:"destroy"`
	Forget   int `json:"forget"`
	Read     int `json:"read"`
	Run      int `json:"run"`
	Import   int `json:"import"`
	Move     int `json:"move"`
	Deferred int `json:"deferred"`
}

// Count adds a step to c.
func Count(c *Counts, s *Step) {
	if s.Import != "" {
		c.Import++
	}
	switch s.Decision {
	case Create:
		c.Create++
	case Update:
		c.Update++
	case Replace:
		c.Replace++
	case Destroy:
		c.Destroy++
	case Forget:
		c.Forget++
	case Read:
		c.Read++
	case Rerun:
		c.Run++
	case Deferred:
		c.Deferred++
	}
}

// Counts totals the plan's steps and moves.
func (p *File) Counts() Counts {
	c := Counts{Move: len(p.Moves)}
	for _, s := range p.Steps {
		Count(&c, s)
	}
	return c
}

// HasChanges reports whether the plan changes an object, an address, a stored
// protection or an output, or defers anything. A plan without changes may still
// have drift to record, unless recording that is all that it is for.
func (p *File) HasChanges() bool {
	for _, o := range p.Outputs {
		if o.Decision != NoOp {
			return true
		}
	}
	for _, s := range p.Steps {
		if s.Rebound != nil || len(s.Flags) > 0 || p.Options.RefreshOnly && (s.Drifted || s.Gone) {
			return true
		}
	}
	return p.Counts() != Counts{}
}

// HasSecrets reports whether the plan's file holds a sensitive value.
func (p *File) HasSecrets() bool {
	secret := func(values ...cty.Value) bool {
		return slices.ContainsFunc(values, func(v cty.Value) bool {
			return v.Type() != cty.NilType && quick.Marked(v) && len(redact.Texts(v)) > 0
		})
	}
	return len(p.Program.Masked) > 0 || slices.ContainsFunc(p.Program.Upstreams, holdsSecret) ||
		slices.ContainsFunc(p.Steps, func(s *Step) bool { return secret(s.Stored, s.Before, s.After, s.Shadowed) }) ||
		slices.ContainsFunc(p.Outputs, func(o OutputChange) bool { return secret(o.Before.Value, o.After.Value) }) ||
		slices.ContainsFunc(p.Program.Inputs, func(in *ir.Input) bool { return in.Sensitive && !in.Ephemeral })
}

// holdsSecret reports whether the record of an upstream has a sensitive value or a password.
func holdsSecret(u *ir.Upstream) bool {
	if place, err := url.Parse(u.URL); err == nil {
		if _, hasPassword := place.User.Password(); hasPassword {
			return true
		}
	}
	return len(u.Secrets()) > 0 || !u.Config.IsZero() && quick.Marked(u.Config.Value)
}
