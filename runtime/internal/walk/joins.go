package walk

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/sched"
)

func (w *walker) beginExpr(v *Vertex) error {
	x := ir.ExprID(v.id)
	e := w.program.Expr(x)
	switch e.Op {
	case ir.OpPick:
		return w.beginPick(v, x)
	case ir.OpOver, ir.OpAt:
		return w.beginCollection(v, x)
	}
	c := collector{g: w.graph, frame: v.frame}
	w.graph.needs.Reads.Below(x, c.front)
	return v.await(c.found, nil)
}

// beginPick waits for the key of a container literal, and then for that element alone.
func (w *walker) beginPick(v *Vertex, x ir.ExprID) error {
	e := w.program.Expr(x)
	return v.await(w.graph.reading(nil, e.Args[1], v.frame), func() error {
		chosen, known := w.view.Evaluator().Picked(x, v.frame)
		if !known {
			chosen = e.Args[0]
		}
		return v.await(w.graph.reading(nil, chosen, v.frame), nil)
	})
}

// beginCollection waits for an expansion, and then for what x reads under each of its
// keys, or under the one key that x asks for.
func (w *walker) beginCollection(v *Vertex, x ir.ExprID) error {
	e := w.program.Expr(x)
	expansion := w.graph.expansion(ir.RepeatID(e.Ref), v.frame)
	first := []*Vertex{expansion}
	if e.Op == ir.OpAt {
		first = w.graph.reading(first, e.Args[1], v.frame)
	}
	return v.await(first, func() error {
		frames := expansion.frames
		v.collects = expansion
		if e.Op == ir.OpAt {
			if frame, known := w.view.Evaluator().At(x, v.frame); known {
				frames = []*ir.Frame{frame}
				v.collects = nil
			}
		}
		var needs []*Vertex
		for _, frame := range frames {
			needs = w.graph.reading(needs, e.Args[0], frame)
		}
		return v.await(needs, nil)
	})
}

func (w *walker) beginRepeat(v *Vertex) error {
	id := ir.RepeatID(v.id)
	return v.await(w.graph.gate(w.graph.within(v.frame), w.scopes.ofRepeat[id], v.frame), func() error {
		if v.disabled {
			w.follower.Expanded(id, 0)
			return nil
		}
		return v.await(w.graph.reading(nil, w.program.Repeat(id).Over, v.frame), func() error { return w.expand(v, id) })
	})
}

func (w *walker) expand(v *Vertex, id ir.RepeatID) error {
	if v.omission != nil {
		return nil
	}
	frames, known, err := w.view.Evaluator().Expand(id, v.frame)
	v.frames = frames
	if err != nil {
		return err
	}
	if known {
		w.follower.Expanded(id, len(frames))
		return nil
	}
	repeat := w.program.Repeat(id)
	unknown := "its for_each keys are"
	if repeat.Form == ir.FormCount {
		unknown = "its count is"
	}
	v.deferAs("a collection at "+repeat.Pos.String(), w.notKnown(v, unknown))
	return nil
}

func (w *walker) beginProvider(v *Vertex) error {
	p := w.run.Providers.Declared(ir.ProviderID(v.id))
	c := collector{g: w.graph}
	w.graph.needs.OfProvider(p.ID, c.front)
	return v.await(c.found, func() error {
		if v.omission != nil {
			return nil
		}
		client, err := w.view.Client(p)
		if err != nil {
			return err
		}
		if client == nil {
			v.deferAs("", w.notKnown(v, "the config of "+p.String()+" is"))
			return nil
		}
		if !w.selection.Sparing {
			p.Warm()
		}
		if !v.pending {
			w.follower.Steady(p, client)
		}
		return nil
	})
}

func (w *walker) beginGate(v *Vertex) error {
	id := ir.ScopeID(v.id)
	scope := w.program.Scope(id)
	at := func() report.Origin {
		return report.Origin{Name: string(w.program.Module(id, v.frame)), Pos: scope.Pos}
	}
	return v.await(w.graph.gate(w.graph.within(v.frame), scope.Parent, v.frame), func() error {
		return w.readFlag(v, scope.Enabled, at, func() error {
			if v.disabled {
				return nil
			}
			return v.await(w.graph.depending(nil, scope.DependsOn, v.frame), nil)
		})
	})
}

// readFlag disables or defers v as its enabled flag x says, and goes on with next.
func (w *walker) readFlag(v *Vertex, x ir.ExprID, at func() report.Origin, next sched.Func) error {
	if x == 0 || v.disabled {
		return next()
	}
	return v.await(w.graph.reading(nil, x, v.frame), func() error {
		if v.omission != nil {
			return next()
		}
		on, err := w.view.Flag(x, v.frame, at)
		if err != nil {
			return err
		}
		if !on.IsKnown() {
			v.deferAs(at().Name, w.notKnown(v, "whether "+at().Name+" is enabled is"))
		}
		v.disabled = on.RawEquals(cty.False)
		return next()
	})
}

// notKnown completes a sentence such as "its count is" with what v waits for.
func (w *walker) notKnown(v *Vertex, unknown string) string {
	until := "apply"
	if waits := w.waits.of(v.needs); len(waits) > 0 {
		until = waits[0].String() + " is applied"
	}
	return unknown + " not known until " + until
}
