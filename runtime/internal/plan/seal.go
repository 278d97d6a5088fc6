package plan

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/engine/engine/encrypt"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/envelope"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/internal/provisioner"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// The versions of the plan file's payload.
const (
	firstPlanFormat = 1
	// recheckingFormat adds NotNull and Verbatim to inputs, and Masked and Upstreams to the program.
	// Its programs may call the functions of yaml and toml, and have teardowns, providers
	// with members and remote states that are data sources. Its steps may have sightings.
	recheckingFormat = 2
	newestPlanFormat = recheckingFormat
)

// format returns the oldest version that can carry the plan. An older engine drops
// the fields that it does not know, so it must refuse a plan whose apply depends on
// one, and should open any other.
func (p *File) format() int {
	if p.Policy != nil {
		return recheckingFormat // or its waiting rules would go unchecked
	}
	if len(sightingsOf(p.Steps)) > 0 {
		return recheckingFormat // or a later plan would miss a replacement
	}
	if p.Options.RefreshOnly {
		return recheckingFormat // or its outputs would be computed from nothing
	}
	if len(p.Program.Masked)+len(p.Program.Upstreams) > 0 {
		return recheckingFormat
	}
	hasMembers := func(pr *ir.Provider) bool { return pr.Members != nil }
	if len(p.Program.Teardowns) > 0 || slices.ContainsFunc(p.Program.Providers, hasMembers) {
		return recheckingFormat
	}
	if slices.ContainsFunc(p.Program.Nodes, func(n *ir.Node) bool { return n.Type == ir.RemoteStateType }) {
		return recheckingFormat
	}
	if slices.ContainsFunc(p.Program.Nodes, hasRemoteProvisioner) {
		return recheckingFormat
	}
	if Invokes(p.Options) || slices.ContainsFunc(p.Program.Nodes, p.isNewerAction) {
		return recheckingFormat
	}
	for _, in := range p.Program.Inputs {
		if in.Ephemeral && (in.NotNull || in.Verbatim) {
			return recheckingFormat
		}
	}
	// An older engine would miss such an operation only when apply had got as far as needing it.
	isNew := func(e ir.Expr) bool { return e.Op == ir.OpTry || e.Op == ir.OpCall && funcs.InModule(e.Text) }
	if slices.ContainsFunc(p.Program.Exprs, isNew) {
		return recheckingFormat
	}
	return firstPlanFormat
}

func hasRemoteProvisioner(n *ir.Node) bool {
	return slices.ContainsFunc(n.Provisioners, func(p ir.Provisioner) bool { return provisioner.RunBy(p.Type).Remote })
}

// isNewerAction reports whether n is an action that the first release cannot run as planned:
// one on demand, or one of a plugin. Only a Go library has a digest of its schemas.
func (p *File) isNewerAction(n *ir.Node) bool {
	if n.Kind != stateref.Action {
		return false
	}
	return n.Lifecycle.OnDemand || !strings.HasPrefix(p.Program.Provider(n.Provider).Library.Digest, "sha256:")
}

// A plan's payload is lines of JSON: a planHeader, and then planParts with the long
// lists, so that they are coded in parallel. Values are msgpack, each for one of the
// header's Types, so a plan can be shown without its providers.
type planHeader struct {
	Format int `json:"format"`
	File
	Types   []cty.Type         `json:"types,omitempty"`
	Dropped []stateref.Address `json:"dropped,omitempty"`
	Basis   *Basis             `json:"basis,omitempty"`

	Sightings state.Sightings `json:"sightings,omitempty"`
}

// A planPart continues one of the lists.
type planPart struct {
	Exprs []ir.Expr    `json:"exprs,omitempty"`
	Nodes []*ir.Node   `json:"nodes,omitempty"`
	Steps []sealedStep `json:"steps,omitempty"`
}

// A part ends at either of these, so that no buffer holds many long texts at once.
const (
	partLength = 256
	partBytes  = 256 << 10
)

func sightingsOf(steps []*Step) state.Sightings {
	table := state.Sightings{}
	for _, step := range steps {
		takeSightings(step.work, table)
	}
	return table
}

// takeSightings returns work with its sightings in table.
func takeSightings(work Work, table state.Sightings) Work {
	work.Sightings = table.Take(work.Sightings)
	work.Record = table.TakeFrom(work.Record)
	return work
}

type sealedStep struct {
	*Step
	Work     Work         `json:"work,omitzero"`
	Stored   *sealedValue `json:"stored,omitempty"`
	Before   *sealedValue `json:"before,omitempty"`
	After    *sealedValue `json:"after,omitempty"`
	Shadowed *sealedValue `json:"shadowed,omitempty"`
	// Same says that After is Before.
	Same bool `json:"same,omitempty"`
}

type sealedValue struct {
	Type      int              `json:"t"`
	Data      []byte           `json:"v"`
	Sensitive []typecheck.Path `json:"s,omitempty"`
	Masked    []typecheck.Path `json:"m,omitempty"`
}

// Seal returns the plan as a file's content. With an encrypter it cannot be read
// or forged without the key; with nil it carries a digest against damage.
func (p *File) Seal(ctx context.Context, enc encrypt.Encrypter) ([]byte, error) {
	var pieces [][]byte
	err := p.encode(func(piece []byte) error {
		pieces = append(pieces, piece)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return encrypt.Seal(ctx, enc, encrypt.KindPlan, pieces...)
}

// SealTo writes to w what [File.Seal] returns, and takes far less memory for a large plan.
// After an error w may hold a part, which no one can open.
func (p *File) SealTo(ctx context.Context, w io.Writer, enc encrypt.Encrypter) error {
	return envelope.SealTo(ctx, w, enc, envelope.KindPlan, func(payload io.Writer) error {
		return p.encode(func(piece []byte) error {
			_, err := payload.Write(piece)
			return err
		})
	})
}

// encode gives the payload to out, piece by piece.
func (p *File) encode(out sink) error {
	header := planHeader{Format: p.format(), File: *p, Dropped: p.dropped, Basis: p.basis, Sightings: sightingsOf(p.Steps)}
	header.Program = withoutEphemeralInputs(p.Program)
	header.Program.Exprs = nil
	header.Program.Nodes = nil
	types, err := newTypeTable(p.Steps)
	if err != nil {
		return unsavable(err)
	}
	header.Types = types.all

	encoders := []encoder{func(out sink) error { return emitJSON(out, header) }}
	for exprs := range slices.Chunk(p.Program.Exprs, partLength) {
		encoders = append(encoders, func(out sink) error { return sealExprs(out, exprs) })
	}
	for nodes := range slices.Chunk(p.Program.Nodes, partLength) {
		encoders = append(encoders, func(out sink) error { return emitPart(out, planPart{Nodes: nodes}) })
	}
	for from := 0; from < len(p.Steps); from += partLength {
		to := min(from+partLength, len(p.Steps))
		encoders = append(encoders, func(out sink) error { return sealSteps(out, p.Steps[from:to], types.of[from:to]) })
	}
	return encodeInOrder(out, encoders)
}

func unsavable(err error) error {
	return diag.Failf("unsavable-plan", "cannot write the plan: %w", err)
}

func emitJSON[T planHeader | planPart](out sink, v T) error {
	line, err := json.Marshal(v)
	if err != nil {
		return unsavable(err)
	}
	return out(line)
}

// emitPart gives out a newline and the line of part.
func emitPart(out sink, part planPart) error {
	if err := out([]byte("\n")); err != nil {
		return err
	}
	return emitJSON(out, part)
}

func sealExprs(out sink, exprs []ir.Expr) error {
	for len(exprs) > 0 {
		end := 0
		for size := 0; end < len(exprs) && size < partBytes; end++ {
			size += len(exprs[end].Text)
		}
		if err := emitPart(out, planPart{Exprs: exprs[:end]}); err != nil {
			return err
		}
		exprs = exprs[end:]
	}
	return nil
}

func sealSteps(out sink, steps []*Step, types []stepTypes) error {
	var part planPart
	size := 0
	for i, step := range steps {
		s, err := sealStep(step, types[i])
		if err != nil {
			return unsavable(err)
		}
		part.Steps = append(part.Steps, s)
		size += s.size()
		if size < partBytes && i < len(steps)-1 {
			continue
		}
		if err := emitPart(out, part); err != nil {
			return err
		}
		part = planPart{}
		size = 0
	}
	return nil
}

func sealStep(step *Step, types stepTypes) (sealedStep, error) {
	s := sealedStep{Step: step, Work: takeSightings(step.work, state.Sightings{})} // the header has them
	s.Same = step.After.Type() != cty.NilType && !Acts(step) && step.After.RawEquals(step.Before)
	var errs [4]error
	s.Stored, errs[0] = sealValue(step.Stored, types[0])
	s.Before, errs[1] = sealValue(step.Before, types[1])
	s.Shadowed, errs[3] = sealValue(step.Shadowed, types[3])
	if !s.Same {
		s.After, errs[2] = sealValue(step.After, types[2])
	}
	if err := errors.Join(errs[:]...); err != nil {
		return s, diag.Failf("unsavable-plan", "%s: %w", step.Address, err)
	}
	return s, nil
}

// size counts the bytes of the step's values.
func (s sealedStep) size() (bytes int) {
	for _, v := range []*sealedValue{s.Stored, s.Before, s.After, s.Shadowed} {
		if v != nil {
			bytes += len(v.Data)
		}
	}
	return bytes
}

func sealValue(v cty.Value, typeIndex int) (*sealedValue, error) {
	if v.Type() == cty.NilType {
		return nil, nil
	}
	var sensitive, masked []typecheck.Path
	if quick.Marked(v) {
		if quick.HasMark(v, typecheck.Ephemeral) {
			return nil, errors.New("it holds an ephemeral value")
		}
		masked = typecheck.MaskedPaths(v)
		v, sensitive = typecheck.Unmark(v)
	}
	data, err := msgpack.Marshal(v, v.Type())
	return &sealedValue{typeIndex, data, sensitive, masked}, err
}

func withoutEphemeralInputs(program *ir.Program) *ir.Program {
	c := *program
	c.Inputs = slices.Clone(c.Inputs)
	for i, in := range c.Inputs {
		if in.Ephemeral {
			bare := *in
			// If the plan used another value than the default, apply must be given one too.
			bare.Required = in.Required || !usesDefault(in)
			bare.Value = typecheck.Value{}
			c.Inputs[i] = &bare
		}
	}
	return &c
}

// usesDefault reports whether an input has the value that it gets when none is given.
func usesDefault(in *ir.Input) bool {
	switch {
	case in.Value.IsZero():
		return true
	case in.Default.IsZero() || in.Default.IsNull():
		return in.Value.IsNull()
	}
	return quick.Unmarked(in.Value.Value).RawEquals(quick.Unmarked(in.Default.Value))
}

// A typeTable holds each type of a plan's values once.
type typeTable struct {
	all []cty.Type
	of  []stepTypes // by step
}

// stepTypes are the places in the table of a step's Stored, Before, After and Shadowed.
type stepTypes [4]int

func newTypeTable(steps []*Step) (*typeTable, error) {
	t := &typeTable{of: make([]stepTypes, len(steps))}
	byText := map[string]int{}
	var last stepTypes // steps are sorted, so neighbours are mostly alike
	for i, step := range steps {
		for role, v := range [...]cty.Value{step.Stored, step.Before, step.After, step.Shadowed} {
			if ty := v.Type(); ty != cty.NilType && (t.all == nil || !t.all[last[role]].Equals(ty)) {
				text, err := ty.MarshalJSON()
				if err != nil {
					return nil, diag.Failf("unsavable-plan", "%s: %w", step.Address, err)
				}
				if _, seen := byText[string(text)]; !seen {
					byText[string(text)] = len(t.all)
					t.all = append(t.all, ty)
				}
				last[role] = byText[string(text)]
			}
		}
		t.of[i] = last
	}
	return t, nil
}
