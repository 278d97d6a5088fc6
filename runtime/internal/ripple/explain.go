package ripple

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/typecheck"
)

// isOpen reports whether a part of an object is one that its provider may fill in. Every
// block but timeouts counts, since a schema does not say which of them are computed.
func isOpen(schema *typecheck.Block, key string) bool {
	if a := schema.Attributes[key]; a != nil {
		return a.Computed && !slices.Contains(identifiers, key)
	}
	return key != "timeouts"
}

// hasOpenPart reports whether the change of a neighbour can show in an object at all.
func hasOpenPart(schema *typecheck.Block) bool {
	for key := range schema.Type().AttributeTypes() {
		if isOpen(schema, key) {
			return true
		}
	}
	return false
}

// listsOthers reports whether an object may list those of its own type that name it, as a
// database lists its replicas. Such neighbours alter nothing else, so long chains of one
// type mostly cost no read.
func listsOthers(schema *typecheck.Block) bool {
	for _, a := range schema.Attributes {
		if a.Computed && a.Nested == nil && (a.Type.IsListType() || a.Type.IsSetType()) {
			return true
		}
	}
	return false
}

// explained reports whether changes that hold the known texts can account for all that
// differs between stored and now. They cannot for what the object's own config sets, nor for
// a member of a set of which they know nothing:
//
//	stored  managed_policy_arns = []
//	now     managed_policy_arns = ["arn:reader", "arn:admin"]
//	known   "app", "arn:reader"
//
// Here someone else has attached arn:admin.
func explained(schema *typecheck.Block, config, stored, now cty.Value, known texts) bool {
	for key := range schema.Type().AttributeTypes() {
		was, is := attribute(stored, key), attribute(now, key)
		if !objchange.Drifted(was, is) {
			continue
		}
		if !isOpen(schema, key) || isSet(attribute(config, key), schema.Blocks[key] != nil) {
			return false
		}
		if is.Type().IsSetType() && (hasStranger(is, was, known) || hasStranger(was, is, known)) {
			return false
		}
	}
	return true
}

// isSet reports whether a config gives an argument. Blocks that are left out are an empty collection.
func isSet(argument cty.Value, isBlock bool) bool {
	if isBlock && present(argument) && !argument.Type().IsObjectType() {
		return argument.LengthInt() > 0
	}
	return !argument.IsNull()
}

// hasStranger reports whether a member of set has texts that other lacks, and none of them is known.
func hasStranger(set, other cty.Value, known texts) bool {
	if !present(set) {
		return false
	}
	shared := texts{}
	shared.add(other)
	for _, member := range set.Elements() {
		own := texts{}
		own.add(member)
		novel, familiar := false, false
		for text := range own {
			novel = novel || !shared[text]
			familiar = familiar || !shared[text] && known[text]
		}
		if novel && !familiar {
			return true
		}
	}
	return false
}

// texts is a set of the strings in some values.
type texts map[string]bool

// add leaves out JSON documents, which two types may each spell in their own way.
func (t texts) add(v cty.Value) {
	if !present(v) {
		return
	}
	v = quick.Unmarked(v)
	if v.CanIterateElements() {
		for _, element := range v.Elements() {
			t.add(element)
		}
		return
	}
	if v.Type() != cty.String {
		return
	}
	if text := strings.TrimSpace(v.AsString()); text != "" && !strings.HasPrefix(text, "{") {
		t[text] = true
	}
}
