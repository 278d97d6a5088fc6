package objchange

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/typecheck"
)

// CheckPlan returns a way in which planned departs from config, or nil.
func CheckPlan(b *typecheck.Block, prior, config, planned cty.Value) *Violation {
	if v, decided := checkPresence(config, planned); decided {
		return v
	}
	if !present(prior) {
		prior = cty.NilVal
	}
	field := func(name string) cty.Value {
		if prior.Type() == cty.NilType {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		return prior.GetAttr(name)
	}
	for name, a := range b.Attributes {
		if v := checkAttribute(a, field(name), config.GetAttr(name), planned.GetAttr(name)); v != nil {
			return under(v, planned, cty.StringVal(name))
		}
	}
	for name, n := range b.Blocks {
		if v := checkNested(n, field(name), config.GetAttr(name), planned.GetAttr(name)); v != nil {
			return under(v, planned, cty.StringVal(name))
		}
	}
	return nil
}

func checkPresence(config, planned cty.Value) (v *Violation, decided bool) {
	switch {
	case !config.IsKnown():
		return nil, true
	case !planned.IsKnown():
		return &Violation{Text: "is planned as unknown, but its configuration is known"}, true
	case config.IsNull() && !planned.IsNull():
		return &Violation{Text: "is planned, but is not configured"}, true
	case planned.IsNull() && !config.IsNull():
		return &Violation{Text: "is configured, but is planned as absent"}, true
	}
	return nil, config.IsNull()
}

func checkAttribute(a *typecheck.Attribute, prior, config, planned cty.Value) *Violation {
	switch {
	case a.WriteOnly && !planned.IsNull():
		return &Violation{Text: "is write-only, but is planned with a value"}
	case a.WriteOnly, a.Computed && config.IsNull(), planned.RawEquals(config):
		return nil
	case !prior.IsNull() && !config.IsNull() && planned.RawEquals(prior):
		return nil
	case a.Nested != nil:
		return checkNested(a.Nested, prior, config, planned)
	case !quick.Known(config) && unrefined(planned).RawEquals(unrefined(config)):
		return nil
	case config.IsNull() && planned.IsNull(), !config.IsKnown() && !planned.IsKnown(), Same(config, planned):
		return nil
	}
	return &Violation{Text: "is planned with a value that is neither the configured nor the prior one"}
}

func unrefined(v cty.Value) cty.Value {
	if !v.IsKnown() {
		return cty.UnknownVal(v.Type())
	}
	return quick.MapElements(v, func(_, elem cty.Value) cty.Value { return unrefined(elem) })
}

func checkNested(n *typecheck.Nested, prior, config, planned cty.Value) *Violation {
	if single(n) {
		return CheckPlan(n.Block, prior, config, planned)
	}
	if v, decided := checkPresence(config, planned); decided || n.Nesting == typecheck.NestSet {
		return v
	}
	if !planned.CanIterateElements() || planned.LengthInt() != config.LengthInt() {
		return &Violation{Text: "is planned with another number of items than is configured"}
	}
	for key, item := range config.Elements() {
		now, ok := element(planned, key)
		if !ok {
			return &Violation{Text: "is planned with other keys than are configured"}
		}
		was, ok := element(prior, key)
		if !ok {
			was = cty.NullVal(item.Type())
		}
		if v := CheckPlan(n.Block, was, item, now); v != nil {
			return under(v, config, key)
		}
	}
	return nil
}

// Compatible returns a way in which actual breaks what planned promised, or nil.
// Known values must stay, and unknowns resolve within their type and refinements.
func Compatible(planned, actual cty.Value) *Violation {
	ty := planned.Type()
	switch {
	case !planned.IsKnown():
		return resolves(planned, actual)
	case !actual.IsKnown():
		return &Violation{Text: "was known, and is now unknown"}
	case planned.IsNull() != actual.IsNull():
		return &Violation{Text: "has changed between set and unset"}
	case planned.IsNull():
		return nil
	case !planned.CanIterateElements() || !actual.CanIterateElements():
		if !planned.RawEquals(actual) {
			return &Violation{Text: "has another value"}
		}
		return nil
	case ty.IsSetType():
		return compatibleSet(planned, actual)
	}
	matched := 0
	for key, elem := range planned.Elements() {
		now, ok := element(actual, key)
		// A script's None is dropped from a map, and an unknown may turn out to be None.
		if !ok && ty.IsMapType() && !elem.IsKnown() {
			continue
		}
		if !ok {
			return &Violation{Text: "has lost an element"}
		}
		if v := Compatible(elem, now); v != nil {
			return under(v, planned, key)
		}
		matched++
	}
	if matched != actual.LengthInt() {
		return &Violation{Text: "has more elements"}
	}
	return nil
}

func resolves(planned, actual cty.Value) *Violation {
	if planned.Type() == cty.DynamicPseudoType || !actual.IsKnown() {
		return nil
	}
	if !actual.IsNull() && len(actual.Type().TestConformance(planned.Type())) > 0 {
		return &Violation{Text: "has another type"}
	}
	if planned.Type().HasDynamicTypes() {
		return nil
	}
	if within := planned.Range().Includes(actual); within.IsKnown() && within.False() {
		return &Violation{Text: "lies outside the range that was planned"}
	}
	return nil
}

// compatibleSet lets a set shrink, since elements with unknowns may turn out equal.
func compatibleSet(planned, actual cty.Value) *Violation {
	if planned.RawEquals(actual) {
		return nil
	}
	before, after := planned.AsValueSlice(), actual.AsValueSlice()
	if len(after) > len(before) {
		return &Violation{Text: "has more elements"}
	}
	for _, was := range before {
		if !slices.ContainsFunc(after, func(now cty.Value) bool { return Compatible(was, now) == nil }) {
			return &Violation{Text: "has lost an element"}
		}
	}
	for _, now := range after {
		if !slices.ContainsFunc(before, func(was cty.Value) bool { return Compatible(was, now) == nil }) {
			return &Violation{Text: "has an element that was not planned"}
		}
	}
	return nil
}

// Forces keeps those of a provider's replacement paths at which something
// changes, or that lead to a write-only attribute.
func Forces(prior, planned cty.Value, paths []cty.Path, writeOnly []typecheck.Path) ([]typecheck.Path, *Violation) {
	var kept []typecheck.Path
	for _, path := range paths {
		was, before := lookup(prior, path)
		now, after := lookup(planned, path)
		if !before && !after {
			return nil, &Violation{Path: path, Text: "is said to force a replacement, but does not exist"}
		}
		name := typecheck.Path(path).String()
		named := func(p typecheck.Path) bool { return p.String() == name }
		if (!Same(was, now) || slices.ContainsFunc(writeOnly, named)) && !slices.ContainsFunc(kept, named) {
			kept = append(kept, typecheck.Path(path))
		}
	}
	return kept, nil
}
