package plan

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/oklog/ulid/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/analysis"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/envelope"
	"github.com/engine/engine/internal/parallel"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

// Open reads what [File.Seal] wrote.
func Open(ctx context.Context, data []byte, enc encrypt.Encrypter) (*File, error) {
	data, err := encrypt.Open(ctx, enc, encrypt.KindPlan, data)
	if err != nil {
		return nil, err
	}
	return openPayload(data)
}

// OpenInPlace is [Open] without a decrypted copy: see [envelope.OpenInPlace].
func OpenInPlace(ctx context.Context, data []byte, enc encrypt.Encrypter) (plan *File, err error) {
	err = envelope.OpenInPlace(ctx, enc, envelope.KindPlan, data, func(payload []byte) (err error) {
		plan, err = openPayload(payload)
		return err
	})
	return plan, err
}

// openPayload returns a plan that shares no memory with data.
func openPayload(data []byte) (*File, error) {
	var plan *File
	// cty panics on some types that no plan of ours holds.
	err := sched.Recover(func() (err error) {
		plan, err = decodePlan(data)
		return err
	})
	if err != nil {
		return nil, diag.Failf("bad-plan", "cannot read the plan: %w; make a new one with %s", err, diag.Plan)
	}
	return plan, nil
}

var errDamagedPlan = errors.New("it is damaged")

func decodePlan(data []byte) (*File, error) {
	lines := bytes.Split(data, []byte("\n"))
	var header planHeader
	err := json.Unmarshal(lines[0], &header)
	readable := header.Format >= firstPlanFormat && header.Format <= newestPlanFormat
	if !readable && (err == nil || header.Format != 0) {
		return nil, diag.Failf("format-version", "it has format version %d, and this engine reads versions up to %d", header.Format, newestPlanFormat)
	}
	if err != nil || header.Program == nil {
		return nil, errDamagedPlan // the decoder's error may quote a value
	}
	n := len(lines) - 1
	exprs, nodes, steps := make([][]ir.Expr, n), make([][]*ir.Node, n), make([][]*Step, n)
	var texts textPool
	err = parallel.Each(n, func(i int) error {
		return sched.Recover(func() (err error) {
			var part planPart
			if err := json.Unmarshal(lines[i+1], &part); err != nil {
				return err
			}
			for j, e := range part.Exprs {
				part.Exprs[j].Text = texts.share(e.Text)
			}
			exprs[i] = part.Exprs
			nodes[i] = part.Nodes
			steps[i], err = openSteps(part.Steps, header.Types, header.Sightings, &texts)
			return err
		})
	})
	plan := &header.File
	plan.Program.Exprs = slices.Concat(exprs...)
	plan.Program.Nodes = slices.Concat(nodes...)
	plan.Steps = slices.Concat(steps...)
	plan.dropped = header.Dropped
	plan.basis = header.Basis
	if err != nil || !plan.wellFormed() {
		return nil, errDamagedPlan
	}
	return plan, nil
}

func openSteps(sealed []sealedStep, types []cty.Type, sightings state.Sightings, texts *textPool) ([]*Step, error) {
	steps := make([]*Step, len(sealed))
	for i, s := range sealed {
		step := s.Step
		if step == nil || !sightings.Restore(s.Work.Sightings) || !sightings.RestoreTo(s.Work.Record) {
			return nil, errDamagedPlan
		}
		var errs [4]error
		step.Stored, errs[0] = s.Stored.open(types, texts)
		step.Before, errs[1] = s.Before.open(types, texts)
		step.After, errs[2] = s.After.open(types, texts)
		step.Shadowed, errs[3] = s.Shadowed.open(types, texts)
		if err := errors.Join(errs[:]...); err != nil {
			return nil, err
		}
		step.work = s.Work
		if s.Same {
			step.After = step.Before
		}
		steps[i] = step
	}
	return steps, nil
}

func (v *sealedValue) open(types []cty.Type, texts *textPool) (cty.Value, error) {
	if v == nil {
		return cty.NilVal, nil
	}
	if v.Type < 0 || v.Type >= len(types) {
		return cty.NilVal, errDamagedPlan
	}
	value, err := quick.UnmarshalMsgpack(v.Data, types[v.Type])
	if err != nil {
		return cty.NilVal, err
	}
	if len(v.Data) >= longText {
		value = texts.shareIn(value)
	}
	value, _ = quick.Share(value, types[v.Type])
	return typecheck.Remark(value, v.Sensitive, v.Masked), nil
}

// wellFormed reports whether every index in the plan leads somewhere.
func (p *File) wellFormed() bool {
	if _, err := ulid.ParseStrict(p.ID); err != nil || !analysis.WellFormed(p.Program) || len(p.Needs) < len(p.Steps) {
		return false
	}
	if p.Policy != nil && slices.Contains(p.Policy.Policies, nil) {
		return false
	}
	if slices.ContainsFunc(p.Checked, func(c CheckResult) bool { return c.Node < 1 || int(c.Node) > len(p.Program.Nodes) }) {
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
