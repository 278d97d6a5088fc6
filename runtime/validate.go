package runtime

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/eval/funcs"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// Validate evaluates program with every node's attributes unknown, and asks the
// providers' validators. It needs no state, and configures no provider.
func (e *Executor) Validate(ctx context.Context, program *ir.Program) (warnings diag.List, err error) {
	r := e.start(ctx, "", program, funcs.Options{})
	defer r.end()
	w := r.newWorld(func(w *world, id ir.NodeID, frame *ir.Frame) (cty.Value, error) {
		return w.pulled.get(instanceKey{id, frame}, func() (cty.Value, error) {
			s, err := r.declaredSite(id, frame)
			if err != nil {
				return cty.NilVal, err
			}
			return w.absent(s)
		})
	})
	var checks []func() error
	for _, p := range r.pool.declared {
		checks = append(checks, func() error { return w.validateProvider(p) })
	}
	for i := range program.Nodes {
		checks = append(checks, func() error { return w.validateNode(ir.NodeID(i + 1)) })
	}
	for _, out := range program.Outputs {
		checks = append(checks, func() error { _, err := w.output(out); return err })
	}
	checks = append(checks, func() error {
		empty := &run{program: program, snap: state.NewSnapshot("")}
		_, err := empty.rules()
		return err
	})
	err = r.parallel(len(checks), func(i int) error { return checks[i]() })
	return r.finish(), err
}

func (w *world) validateProvider(p *provider) error {
	// A provider without arguments may take them from an environment that is not here.
	if len(p.Args) == 0 {
		return nil
	}
	config, err := w.providerConfig(p)
	if err != nil {
		return err
	}
	return p.unconfigured(p.place(), func(p libraries.Provider) libraries.Diagnostics { return p.ValidateConfig(w.ctx, plain(config)) })
}

func (w *world) validateNode(id ir.NodeID) error {
	frames, err := w.sampleFrames(w.program.RepeatOf(w.program.Node(id)))
	errs := diag.From(err)
	for _, frame := range frames {
		s, err := w.declaredSite(id, frame)
		if err == nil {
			err = w.validateInstance(s)
		}
		errs = append(errs, diag.From(err)...)
	}
	return errs.Err()
}

// sampleFrames returns the bindings of repeat where they are known, and else a placeholder.
func (w *world) sampleFrames(repeat ir.RepeatID) ([]*ir.Frame, error) {
	if repeat == 0 {
		return []*ir.Frame{nil}, nil
	}
	parents, err := w.sampleFrames(w.program.Repeat(repeat).Parent)
	var all []*ir.Frame
	for _, parent := range parents {
		frames, _, err := w.ev.Expand(repeat, parent)
		if err != nil {
			return nil, err
		}
		if len(frames) == 0 {
			frames = []*ir.Frame{w.ev.Placeholder(repeat, parent)}
		}
		all = append(all, frames...)
	}
	return all, err
}

func (w *world) validateInstance(s *site) error {
	if on, err := w.enabled(s); err != nil || on.RawEquals(cty.False) {
		return err
	}
	placeholder := slices.ContainsFunc(frameKeys(s.frame), stateref.Key.IsZero)
	if !placeholder {
		if _, err := w.check(s, s.node.Pre); err != nil {
			return err
		}
	}
	if s.node.Kind == ir.Check {
		return nil
	}
	config, err := w.config(s)
	if err != nil && placeholder && w.neverMade(s.frame) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.provider.unconfigured(s.place(), func(p libraries.Provider) libraries.Diagnostics {
		return p.Validate(w.ctx, s.node.Kind, s.typ, plain(config))
	})
}

// neverMade reports whether frame stands in for a collection known to be empty. Its
// arguments may then rely on what the condition that emptied it guards.
func (w *world) neverMade(frame *ir.Frame) bool {
	for f := frame; f != nil; f = f.Parent {
		if frames, known, _ := w.ev.Expand(f.Repeat, f.Parent); known && len(frames) == 0 {
			return true
		}
	}
	return false
}
