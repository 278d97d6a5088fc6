package runtime

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

// markResult puts on a provider's answer the marks that it cannot carry: those of
// the schema, those of config, and those of computed values that repeat a secret.
func markResult(b *typecheck.Block, v, config cty.Value) cty.Value {
	if v.IsNull() || !v.IsKnown() || !quick.Marked(config) {
		return b.MarkSensitive(v)
	}
	_, paths := typecheck.Unmark(b.ClearWriteOnly(config))
	var texts []string
	eachSecret(config, false, func(text string) { texts = append(texts, text) })
	for name, a := range b.Attributes {
		if !a.Computed || a.Sensitive {
			continue
		}
		_ = cty.Walk(v.GetAttr(name), func(path cty.Path, part cty.Value) (bool, error) {
			if part.IsKnown() && !part.IsNull() && part.Type() == cty.String && repeats(part.AsString(), texts) {
				paths = append(paths, typecheck.Path(slices.Concat(cty.GetAttrPath(name), path)))
			}
			return true, nil
		})
	}
	return b.MarkSensitive(typecheck.MarkSensitive(v, paths))
}

func repeats(text string, secrets []string) bool {
	return slices.ContainsFunc(secrets, func(secret string) bool {
		return text == secret || len(secret) >= 2*distinctive && strings.Contains(text, secret)
	})
}

// plain returns v without any mark.
func plain(v cty.Value) cty.Value {
	if quick.Marked(v) {
		v, _ = v.UnmarkDeep()
	}
	return v
}

// withoutEphemeral returns v with null in place of its ephemeral parts.
func withoutEphemeral(v cty.Value) cty.Value {
	if v.HasMark(typecheck.Ephemeral) {
		return cty.NullVal(v.Type())
	}
	if !quick.HasMark(v, typecheck.Ephemeral) {
		return v
	}
	v, marks := v.Unmark()
	return quick.MapElements(v, func(_, elem cty.Value) cty.Value { return withoutEphemeral(elem) }).WithMarks(marks)
}

// markPlanned marks what a change makes of before. A part that keeps its secret
// value stays secret, even where the program no longer says so: it may be
// ignored, or computed from a secret long ago.
func (r *run) markPlanned(s *site, v, config, before cty.Value) cty.Value {
	marked := markResult(s.schema.Block, v, config)
	if quick.Marked(before) {
		was, paths := typecheck.Unmark(before)
		paths = slices.DeleteFunc(paths, func(p typecheck.Path) bool {
			return !objchange.SameAt(was, v, p) || !ignores(s, p) && objchange.SameAt(plain(config), v, p)
		})
		marked = typecheck.MarkSensitive(marked, paths)
	}
	r.secrets.note(marked)
	return marked
}

// ignores reports whether the argument in which path starts has ignored changes.
func ignores(s *site, path typecheck.Path) bool {
	l := s.node.Lifecycle
	return l.IgnoreAll || slices.ContainsFunc(l.IgnoreChanges, func(p typecheck.Path) bool {
		return len(p) > 0 && len(path) > 0 && p[:1].String() == path[:1].String()
	})
}

func (r *run) markStored(s *site, v cty.Value, o *state.Object) cty.Value {
	v = s.schema.Block.MarkSensitive(typecheck.MarkSensitive(v, o.Sensitive))
	r.secrets.note(v)
	return v
}

// markOutputs gives an action's outputs every mark that any of its arguments has.
func markOutputs(s *site, value, config cty.Value) cty.Value {
	_, marks := s.schema.Block.MarkSensitive(config).UnmarkDeep()
	if len(marks) == 0 {
		return value
	}
	config, _ = config.Unmark()
	return quick.MapElements(value, func(name, v cty.Value) cty.Value {
		given := config.GetAttr(name.AsString())
		if a := s.schema.Block.Attributes[name.AsString()]; a != nil && (a.Computed && !a.Optional || a.Shadowed) {
			return v.WithMarks(marks)
		}
		if quick.HasMark(given, typecheck.Ephemeral) {
			return v.Mark(typecheck.Ephemeral)
		}
		return v
	})
}
