package objchange

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/typecheck"
)

// Ignore returns config with the prior value at each of paths. A path that does
// not resolve on both sides is skipped, but for a last step that is a map key.
func Ignore(prior, config cty.Value, paths []typecheck.Path) cty.Value {
	for _, path := range paths {
		config = ignore(prior, config, path)
	}
	return config
}

func ignore(prior, config cty.Value, path typecheck.Path) cty.Value {
	if len(path) == 0 {
		return prior
	}
	key := stepKey(path[0])
	if len(path) == 1 && config.Type().IsMapType() && config.IsKnown() && key.Type() == cty.String {
		return ignoreKey(prior, config, key)
	}
	was, inPrior := element(prior, key)
	if _, inConfig := element(config, key); !inPrior || !inConfig {
		return config
	}
	return quick.MapElements(config, func(at, elem cty.Value) cty.Value {
		if at.RawEquals(key) {
			return ignore(was, elem, path[1:])
		}
		return elem
	})
}

func ignoreKey(prior, config, key cty.Value) cty.Value {
	entries := map[string]cty.Value{}
	if !config.IsNull() {
		for k, v := range config.Elements() {
			entries[k.AsString()] = v
		}
	}
	had := len(entries)
	delete(entries, key.AsString())
	if was, ok := element(prior, key); ok {
		entries[key.AsString()] = was
	}
	switch {
	case len(entries) > 0 && cty.CanMapVal(entries):
		return cty.MapVal(entries)
	case len(entries) > 0, had == 0:
		return config
	case prior.IsNull():
		// Only the ignored key was set, so an unset map stays unset.
		return cty.NullVal(config.Type())
	}
	return cty.MapValEmpty(config.Type().ElementType())
}

// AsConfig returns prior as a configuration: without what only the provider can set.
func AsConfig(b *typecheck.Block, prior cty.Value) cty.Value {
	return mapAttributes(b, prior, func(a *typecheck.Attribute, v cty.Value) cty.Value {
		if a.Computed && !a.Optional {
			return cty.NullVal(a.ValueType())
		}
		return v
	})
}
