// Package trigger says when replace_triggered_by replaces a resource, and when an action
// runs again.
//
// Both compare what a trigger is now with what state says it last saw, so one that fired
// in a failed run fires again. An object's Triggers hold, under a node's address, that
// node's last change and, under a position, the digest of a value. What it saw of a large
// collection is among its Sightings instead.
package trigger

import (
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/runtime/internal/digest"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

const (
	valuePrefix = "#"
	// ActionKey holds the digest of an action's trigger.
	ActionKey = "trigger"
	// Always takes the place of a digest for an action that runs on every apply.
	Always = "always"
	// Unknown takes the place of the digest of a value that is not known until apply.
	Unknown = ""
)

// Values returns a digest for each value trigger of in.
func Values(v *view.View, in *object.Instance) ([]string, error) {
	var digests []string
	for _, t := range in.Node.Lifecycle.ReplaceTriggeredBy {
		if t.Nodes {
			continue
		}
		value, err := v.Eval(in, t.Expr)
		if err != nil {
			return nil, err
		}
		d, err := digestOf(in, value)
		if err != nil {
			return nil, err
		}
		digests = append(digests, d)
	}
	return digests, nil
}

// HasValues reports whether stored holds any value trigger.
func HasValues(stored map[string]string) bool {
	_, ok := stored[valuePrefix+"0"]
	return ok
}

// ValuesFire compares value triggers by position. If the list itself was edited, only
// an exchange counts, so that adding or removing a trigger does not fire: [a] to [a, b]
// does not, and [a] to [b, c] does.
func ValuesFire(stored map[string]string, now []string) bool {
	var was []string
	for {
		d, ok := stored[valuePrefix+strconv.Itoa(len(was))]
		if !ok {
			break
		}
		was = append(was, d)
	}
	if len(was) == len(now) {
		return !slices.Equal(was, now)
	}
	lacks := func(a, b []string) bool {
		return slices.ContainsFunc(b, func(d string) bool { return !slices.Contains(a, d) })
	}
	return lacks(was, now) && lacks(now, was)
}

// A Node is one instance that a node trigger names.
type Node struct {
	Address, MovedFrom stateref.Address
	// Change identifies its latest change once the plan is applied. An imported object
	// has none yet.
	Change string
}

// Seen returns what to store for a step that is carried out: nodes, which the plan saw,
// and the values as they are in v.
func Seen(v *view.View, in *object.Instance, nodes map[string]string) (map[string]string, error) {
	values, err := Values(v, in)
	if len(values) == 0 {
		return nodes, err
	}
	seen := map[string]string{}
	maps.Copy(seen, nodes)
	for i, d := range values {
		seen[valuePrefix+strconv.Itoa(i)] = d
	}
	return seen, nil
}

// OfAction returns the digest of an action's trigger, which by default is its config.
func OfAction(v *view.View, in *object.Instance, config cty.Value) (string, error) {
	l := in.Node.Lifecycle
	if l.Always {
		return Always, nil
	}
	if l.Trigger == 0 {
		// Unset arguments are left out, so that a type can gain one without a rerun.
		config, outer := config.Unmark()
		set := config.AsValueMap()
		maps.DeleteFunc(set, func(_ string, v cty.Value) bool { return v.IsNull() })
		return digestOf(in, cty.ObjectVal(set).WithMarks(outer))
	}
	given, err := v.Eval(in, l.Trigger)
	if err != nil {
		return "", err
	}
	if given.RawEquals(cty.StringVal(Always)) {
		return Always, nil // a late value means what a literal does
	}
	return digestOf(in, given)
}

func digestOf(in *object.Instance, v cty.Value) (string, error) {
	if quick.HasMark(v, typecheck.Ephemeral) {
		return "", in.Errorf("ephemeral", "a trigger cannot hold an ephemeral value, since its digest is stored").
			WithHint("Trigger on a version number that you raise when the value changes.")
	}
	v = quick.Unmarked(v)
	if !quick.Known(v) {
		return Unknown, nil
	}
	return digest.Of(v), nil
}
