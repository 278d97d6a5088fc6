package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/oklog/ulid/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// planFormat is the version of the plan file's payload.
const planFormat = 1

// sealedPlan is a plan as JSON. Values are msgpack, each for one of Types, so a
// plan can be shown without its providers.
type sealedPlan struct {
	Format int `json:"format"`
	PlanFile
	Types   []cty.Type         `json:"types,omitempty"`
	Steps   []sealedStep       `json:"steps,omitempty"`
	Dropped []stateref.Address `json:"dropped,omitempty"`
}

type sealedStep struct {
	*Step
	Work   stepWork     `json:"work,omitzero"`
	Stored *sealedValue `json:"stored,omitempty"`
	Before *sealedValue `json:"before,omitempty"`
	After  *sealedValue `json:"after,omitempty"`
	// Same says that After is Before.
	Same bool `json:"same,omitempty"`
}

type sealedValue struct {
	Type      int              `json:"t"`
	Data      []byte           `json:"v"`
	Sensitive []typecheck.Path `json:"s,omitempty"`
}

// Seal returns the plan as a file's content. With an encrypter it cannot be read
// or forged without the key; with nil it carries a digest against damage.
func (p *PlanFile) Seal(ctx context.Context, enc encrypt.Encrypter) ([]byte, error) {
	sealed := sealedPlan{Format: planFormat, PlanFile: *p, Dropped: p.dropped, Steps: make([]sealedStep, len(p.Steps))}
	sealed.Program = withoutEphemeralInputs(p.Program)
	types := typeTable{last: map[string]int{}}
	for i, step := range p.Steps {
		s := sealedStep{Step: step, Work: step.work}
		s.Same = step.After.Type() != cty.NilType && !acts(step) && step.After.RawEquals(step.Before)
		var errs [3]error
		s.Stored, errs[0] = types.seal(step, step.Stored)
		s.Before, errs[1] = types.seal(step, step.Before)
		if !s.Same {
			s.After, errs[2] = types.seal(step, step.After)
		}
		if err := errors.Join(errs[:]...); err != nil {
			return nil, fmt.Errorf("cannot write the plan for %s: %w", step.Address, err)
		}
		sealed.Steps[i] = s
	}
	sealed.Types = types.all
	data, err := json.Marshal(sealed)
	if err != nil {
		return nil, fmt.Errorf("cannot write the plan: %w", err)
	}
	return encrypt.Seal(ctx, enc, encrypt.KindPlan, data)
}

func withoutEphemeralInputs(program *ir.Program) *ir.Program {
	c := *program
	c.Inputs = slices.Clone(c.Inputs)
	for i, in := range c.Inputs {
		if in.Ephemeral {
			bare := *in
			// If the plan used another value than the default, apply must be given one too.
			bare.Required = in.Required || !in.Value.IsZero() && !in.Value.IsNull() && (in.Default.IsZero() || !plain(in.Value.Value).RawEquals(plain(in.Default.Value)))
			bare.Value, c.Inputs[i] = typecheck.Value{}, &bare
		}
	}
	return &c
}

// A typeTable stores the type of each resource type's values once, where it stays the same.
type typeTable struct {
	all  []cty.Type
	last map[string]int
}

func (t *typeTable) seal(step *Step, v cty.Value) (*sealedValue, error) {
	if v.Type() == cty.NilType {
		return nil, nil
	}
	if quick.HasMark(v, typecheck.Ephemeral) {
		return nil, errors.New("it holds an ephemeral value")
	}
	v, sensitive := typecheck.Unmark(v)
	name := string(step.Address.Kind) + " " + step.Binding.Type
	at, ok := t.last[name]
	if !ok || !t.all[at].Equals(v.Type()) {
		at, t.all = len(t.all), append(t.all, v.Type())
		t.last[name] = at
	}
	data, err := msgpack.Marshal(v, v.Type())
	return &sealedValue{at, data, sensitive}, err
}

// OpenPlan reads what [PlanFile.Seal] wrote.
func OpenPlan(ctx context.Context, data []byte, enc encrypt.Encrypter) (*PlanFile, error) {
	data, err := encrypt.Open(ctx, enc, encrypt.KindPlan, data)
	if err != nil {
		return nil, err
	}
	var plan *PlanFile
	// cty panics on some types that no plan of ours holds.
	if err = sched.Recover(func() (err error) { plan, err = decodePlan(data); return err }); err != nil {
		return nil, fmt.Errorf("cannot read the plan: %w; make a new one with `engine plan`", err)
	}
	return plan, nil
}

var errDamagedPlan = errors.New("it is damaged")

func decodePlan(data []byte) (*PlanFile, error) {
	var sealed sealedPlan
	err := json.Unmarshal(data, &sealed)
	if sealed.Format != planFormat && (err == nil || sealed.Format != 0) {
		return nil, fmt.Errorf("it has format version %d, and this engine reads version %d", sealed.Format, planFormat)
	}
	if err != nil {
		return nil, errDamagedPlan // the decoder's error may quote a value
	}
	plan := &sealed.PlanFile
	plan.dropped = sealed.Dropped
	open := func(v *sealedValue) cty.Value {
		if v == nil || err != nil {
			return cty.NilVal
		}
		if v.Type < 0 || v.Type >= len(sealed.Types) {
			err = errDamagedPlan
			return cty.NilVal
		}
		var value cty.Value
		if value, err = typecheck.DecodeMsgpack(v.Data, sealed.Types[v.Type]); err != nil {
			return cty.NilVal
		}
		return typecheck.MarkSensitive(value, v.Sensitive)
	}
	for _, s := range sealed.Steps {
		if s.Step == nil {
			return nil, errDamagedPlan
		}
		step := s.Step
		step.work, step.Stored, step.Before, step.After = s.Work, open(s.Stored), open(s.Before), open(s.After)
		if s.Same {
			step.After = step.Before
		}
		plan.Steps = append(plan.Steps, step)
	}
	if err != nil || !plan.wellFormed() {
		return nil, errDamagedPlan
	}
	return plan, nil
}

// wellFormed reports whether every index in the plan leads somewhere.
func (p *PlanFile) wellFormed() bool {
	if _, err := ulid.ParseStrict(p.ID); err != nil || p.Program == nil || !p.Program.WellFormed() || len(p.Needs) < len(p.Steps) {
		return false
	}
	for _, needs := range p.Needs {
		if slices.ContainsFunc(needs, func(v int32) bool { return v < 0 || int(v) >= len(p.Needs) }) {
			return false
		}
	}
	return !slices.Contains(p.Warnings, nil) && !slices.ContainsFunc(p.Steps, func(s *Step) bool {
		valued := s.Before.Type() != cty.NilType && s.After.Type() != cty.NilType
		return s.Node < 0 || int(s.Node) > len(p.Program.Nodes) || !valued && s.Decision != Eval && s.Decision != Deferred
	})
}

// HasSecrets reports whether the plan's file holds a sensitive value.
func (p *PlanFile) HasSecrets() bool {
	secret := func(values ...cty.Value) bool {
		return slices.ContainsFunc(values, func(v cty.Value) (found bool) {
			if v.Type() != cty.NilType && quick.Marked(v) {
				eachSecret(v, false, func(string) { found = true })
			}
			return found
		})
	}
	return slices.ContainsFunc(p.Steps, func(s *Step) bool { return secret(s.Stored, s.Before, s.After) }) ||
		slices.ContainsFunc(p.Outputs, func(o OutputChange) bool { return secret(o.Before.Value, o.After.Value) }) ||
		slices.ContainsFunc(p.Program.Inputs, func(in *ir.Input) bool { return in.Sensitive && !in.Ephemeral })
}
