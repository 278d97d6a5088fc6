package runtime

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/order"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// A command is a provisioner with its arguments evaluated.
type command struct {
	site      *site
	config    cty.Value
	tolerated bool
}

func provisioners(n *ir.Node, onDestroy bool) []ir.Provisioner {
	var found []ir.Provisioner
	for _, p := range n.Provisioners {
		if p.OnDestroy == onDestroy {
			found = append(found, p)
		}
	}
	return found
}

// commands evaluates provisioners of s.
func (w *world) commands(s *site, list []ir.Provisioner) ([]command, error) {
	var commands []command
	for _, p := range list {
		node := &ir.Node{Kind: stateref.Action, Pos: p.Pos, Args: p.Args}
		at := &site{Slot: s.Slot, node: node, frame: s.frame, typ: p.Type, provider: w.pool.declared[p.Provider-1]}
		if err := at.findSchema(stateref.Action); err != nil {
			return nil, err
		}
		config, err := w.decode(at.schema.Block, p.Args, s.frame, s.node.HCL, at.place)
		if err != nil {
			return nil, err
		}
		commands = append(commands, command{at, config, p.Continue})
	}
	return commands, nil
}

// storableOnDestroy returns the destroy provisioners of s for state to keep, so that
// they outlive the declaration. One with an ephemeral argument cannot be kept.
func (w *world) storableOnDestroy(s *site) ([]state.Provisioner, error) {
	commands, err := w.commands(s, provisioners(s.node, true))
	var stored []state.Provisioner
	for _, c := range commands {
		if !quick.HasMark(c.config, typecheck.Ephemeral) {
			stored = append(stored, state.Provisioner{Binding: c.site.provider.binding(c.site.typ), Config: typecheck.Value{Value: c.config}, Continue: c.tolerated})
		}
	}
	return stored, err
}

// countOnDestroy says how many provisioners run before old is deleted.
func (r *run) countOnDestroy(slot order.Slot, old *state.Object) int {
	if old.Tainted {
		return 0
	}
	if id := r.declared.instance(slot.Address); id != 0 && slot.Deposed == "" {
		return len(provisioners(r.program.Node(id), true))
	}
	return len(old.OnDestroy)
}

func (a *applier) provision(ctx context.Context, s *site, list []ir.Provisioner) error {
	commands, err := a.final.commands(s, list)
	if err != nil {
		return err
	}
	return a.runCommands(ctx, commands)
}

// provisionDestroy runs the declared destroy provisioners of old, or the stored ones
// where the declaration is gone or no longer fits.
func (a *applier) provisionDestroy(ctx context.Context, s *site, old *state.Object) error {
	if a.countOnDestroy(s.Slot, old) == 0 {
		return nil
	}
	if declared, _ := a.prior.siteAt(s.Address); declared != nil && s.Deposed == "" {
		commands, err := a.prior.commands(declared, provisioners(declared.node, true))
		if err == nil && !slices.ContainsFunc(commands, func(c command) bool { return !quick.Known(c.config) }) {
			return a.runCommands(ctx, commands)
		}
		if len(old.OnDestroy) == 0 {
			return cmp.Or(err, error(s.errorf("provisioner", "its destroy provisioner depends on objects that are not in state")))
		}
	}
	var commands []command
	for _, p := range old.OnDestroy {
		provider, err := a.providerOf(s.Address, p.Binding)
		if err != nil {
			return err
		}
		at := &site{Slot: s.Slot, typ: p.Binding.Type, provider: provider}
		if err := at.findSchema(stateref.Action); err != nil {
			return err
		}
		// The action's type may have gained arguments since they were stored.
		args, marks := p.Config.Unmark()
		given := args.AsValueMap()
		maps.DeleteFunc(given, func(_ string, v cty.Value) bool { return v.IsNull() })
		config, problems := at.schema.Block.Decode(given, true)
		if len(problems) > 0 {
			return s.errorf("provisioner", "its stored destroy provisioner is no longer valid: %v", problems[0])
		}
		a.secrets.note(p.Config.Value)
		commands = append(commands, command{at, config.WithMarks(marks), p.Continue})
	}
	return a.runCommands(ctx, commands)
}

func (a *applier) runCommands(ctx context.Context, commands []command) error {
	for _, cmd := range commands {
		c, err := a.final.conn(cmd.site.provider)
		if c == nil {
			return cmp.Or(err, unconfigurable(cmd.site.provider))
		}
		if _, err = a.perform(ctx, cmd.site, c, cmd.config); err != nil && (!cmd.tolerated || ctx.Err() != nil) {
			return err
		}
		for _, d := range diag.From(err) {
			a.warn(d)
		}
	}
	return nil
}
