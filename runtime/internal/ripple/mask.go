package ripple

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/typecheck"
)

// maskNewCopies masks the secrets of other objects in the parts of now that differ from stored,
// as where a role repeats a sensitive policy. No later read could tell where they came from.
func maskNewCopies(stored, now cty.Value, secrets []string) cty.Value {
	secrets = slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return isOpenlyCalled(stored, secret) })
	copies := typecheck.MaskedPaths(redact.MaskCopies(quick.Unmarked(now), secrets))
	return typecheck.Mask(now, slices.DeleteFunc(copies, func(path typecheck.Path) bool {
		key := path[0].(cty.GetAttrStep).Name
		return !objchange.Drifted(attribute(stored, key), attribute(now, key))
	}))
}

// isOpenlyCalled reports whether text is a name that an object shows anyway. A parameter that
// holds a role's name is sensitive by its schema, but that makes no secret of the name.
func isOpenlyCalled(object cty.Value, text string) bool {
	return slices.ContainsFunc(identifiers, func(key string) bool {
		return object.Type().HasAttribute(key) && object.GetAttr(key).RawEquals(cty.StringVal(text))
	})
}
