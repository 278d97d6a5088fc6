package lang

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/typecheck"
)

func (l *lifecycle) setIgnored(v starlark.Value) error {
	if l.IgnoreAll = v == starlark.String("all"); l.IgnoreAll {
		return nil
	}
	for _, item := range elements(v) {
		text, ok := item.(starlark.String)
		if !ok {
			return errorf("", "a path is a plain string, not %s", item.Type()).WithHint(`Write ["tags"], ['tags["Owner"]'] or "all".`)
		}
		path, err := typecheck.ParsePath(string(text))
		if err == nil {
			path, err = resolvePath(l.schema.Type(), path)
		}
		if err != nil {
			return err
		}
		l.IgnoreChanges = append(l.IgnoreChanges, path)
	}
	return nil
}

// resolvePath checks path against ty, and spells out the shorthands of a script:
// a field of a list's only item, and a dot or brackets for either kind of name.
func resolvePath(ty cty.Type, path typecheck.Path) (typecheck.Path, error) {
	var full typecheck.Path
	for i, step := range path {
		name, isName := stepName(step)
		if isName && ty.IsListType() {
			full, ty = append(full, cty.IndexStep{Key: cty.Zero}), ty.ElementType()
		}
		switch {
		case ty == cty.DynamicPseudoType || ty.IsTupleType():
			return append(full, path[i:]...), nil
		case isName && ty.IsObjectType():
			if name = unescape(name, ty.HasAttribute); !ty.HasAttribute(name) {
				d := errorf("", "there is no argument %q", append(full, step).String())
				return nil, d.WithHint("%s", diag.Suggest(name, slices.Collect(maps.Keys(ty.AttributeTypes()))))
			}
			full, ty = append(full, cty.GetAttrStep{Name: name}), ty.AttributeType(name)
		case isName && ty.IsMapType():
			full, ty = append(full, cty.IndexStep{Key: cty.StringVal(name)}), ty.ElementType()
		case !isName && ty.IsListType():
			full, ty = append(full, step), ty.ElementType()
		default:
			return nil, errorf("", "%s leads into a %s, whose parts cannot be named that way", path, ty.FriendlyName()).
				WithHint("Ignore the whole of %s.", full)
		}
	}
	return full, nil
}

func stepName(step cty.PathStep) (string, bool) {
	if attr, ok := step.(cty.GetAttrStep); ok {
		return attr.Name, true
	}
	if index, ok := step.(cty.IndexStep); ok && index.Key.Type() == cty.String {
		return index.Key.AsString(), true
	}
	return "", false
}
