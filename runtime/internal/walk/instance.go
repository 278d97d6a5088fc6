package walk

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/sched"
)

func (w *walker) beginInstance(v *Vertex) error {
	if w.instances.Add(1) > ir.MaxInstances {
		return diag.Errorf(diag.Pos{}, "limit", "the program has more than %d instances, which is the instance limit", ir.MaxInstances).
			WithHint("Split it into several stacks.")
	}
	in, err := w.run.Instances.Declared(ir.NodeID(v.id), v.frame)
	if err != nil {
		return err
	}
	if w.closed || !in.Address().IsZero() && w.excludes.Contains(in.Address()) {
		v.omission = &omission{kind: Excluded}
		return w.finishInstance(v, in)
	}
	// The flags come first, since a disabled instance needs nothing else.
	return v.await(w.graph.gate(w.graph.within(v.frame), in.Node.Scope, v.frame), func() error {
		return w.readFlag(v, in.Node.Lifecycle.Enabled, in.Origin, func() error {
			if v.disabled && v.omission == nil {
				v.pending = false
				v.value = disabledValue(in)
				w.follower.Passed(in)
				return nil
			}
			return w.chooseProvider(v, in, func() error {
				if v.omission == nil {
					w.follower.Reached(in)
				}
				// An instance with a provider needs at least that, and so goes on as a new stretch of its task.
				v.task.Limit(in.Provider.Limits()...)
				return v.await(w.needsOf(in), func() error { return w.finishInstance(v, in) })
			})
		})
	})
}

// chooseProvider finds which member of a provider with for_each serves in, so that it
// waits for that one alone, and goes on with next.
func (w *walker) chooseProvider(v *Vertex, in *object.Instance, next sched.Func) error {
	if in.Node.ProviderKey == 0 {
		return next()
	}
	return v.await(w.graph.reading(nil, in.Node.ProviderKey, v.frame), func() error {
		if v.omission != nil {
			return next()
		}
		if err := w.view.ChooseProvider(in); err != nil {
			return err
		}
		if in.Provider.HasMembers() {
			v.deferAs(in.Name(), w.notKnown(v, "the key of its provider is"))
		}
		return next()
	})
}

func disabledValue(in *object.Instance) cty.Value {
	if in.Schema == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return in.Null()
}

func (w *walker) needsOf(in *object.Instance) []*Vertex {
	c := collector{g: w.graph, frame: in.Frame}
	if in.Provider != nil && !in.Provider.HasMembers() {
		c.found = append(c.found, w.graph.provider(in.Provider.ID))
	}
	w.graph.needs.OfNode(in.ID, c.front, c.contents)
	return c.found
}

// finishInstance has the instance decided, or else records that it is left out.
func (w *walker) finishInstance(v *Vertex, in *object.Instance) error {
	if v.omission == nil {
		if err := w.decide(v, in); err != nil {
			return err
		}
	}
	if v.omission == nil {
		w.follower.Passed(in)
		return nil
	}
	w.follower.Omitted(in)
	v.value = in.Unknown()
	if in.Node.Lifecycle.Enabled != 0 {
		v.value = cty.DynamicVal // it may yet turn out to be null
	}
	if !in.Address().IsZero() {
		w.omit(in.Address(), in.ID, v.omission.seenFrom(v))
	}
	return nil
}

func (w *walker) decide(v *Vertex, in *object.Instance) error {
	outcome, err := w.decider.Decide(&Visit{walker: w, vertex: v, instance: in})
	if err != nil {
		return err
	}
	if outcome.Deferral != "" {
		v.deferAs(in.Name(), outcome.Deferral)
		return nil
	}
	v.value = outcome.Value
	v.pending = outcome.Pending
	v.touched = v.touched || outcome.Touched
	if outcome.Step != nil {
		v.planned = &Planned{Instance: in, Step: outcome.Step, Object: outcome.Object, Vertex: v, Before: outcome.Before}
	}
	if outcome.Sequel != nil {
		w.follow(v, outcome.Sequel)
	}
	return nil
}
