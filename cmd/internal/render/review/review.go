// Package review puts a plan into words, for the terminal and the page alike.
package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// An Action is how one kind of step is announced.
type Action struct {
	Symbol string
	Word   string
	Tone   text.Tone
}

func (a Action) String() string { return strings.TrimSpace(a.Symbol + " " + a.Word) }

// The actions that are no decision of a step.
var (
	Import  = Action{"<-", "import", text.Cyan}
	Record  = Action{"=", "record", text.Cyan}
	Drifted = Action{"!", "drifted", text.Purple}
	Gone    = Action{"!", "gone", text.Purple}
)

// For returns the action of a decision.
func For(d runtime.Decision) Action {
	switch d {
	case runtime.Create:
		return Action{"+", "create", text.Green}
	case runtime.Update:
		return Action{"~", "update", text.Yellow}
	case runtime.Replace:
		return Action{"-/+", "replace", text.Red}
	case runtime.Destroy:
		return Action{"-", "destroy", text.Red}
	case runtime.Forget:
		return Action{".", "forget", text.Purple}
	case runtime.Read:
		return Action{"<=", "read", text.Cyan}
	case runtime.Rerun:
		return Action{">", "run", text.Cyan}
	case runtime.Deferred:
		return Action{"?", "deferred", text.Purple}
	}
	return Action{"", string(d), text.Faint}
}

// Of returns the action of a step, and whether a reviewer needs to see it.
func Of(s *runtime.Step) (Action, bool) {
	action := For(s.Decision)
	switch {
	case s.Decision == runtime.Replace && s.CreateFirst:
		action.Symbol = "+/-"
	case action.Symbol != "":
	case s.Import != "":
		return Import, true
	case s.Rebound != nil || len(s.Flags) > 0:
		return Record, true
	}
	return action, action.Symbol != ""
}

// Name returns an address with the key of a deposed object, if there is one.
func Name(a stateref.Address, deposed string) string {
	if a.IsZero() {
		return "a check" // which has no address
	}
	if deposed != "" {
		return a.String() + " (deposed " + deposed + ")"
	}
	return a.String()
}

// An Item is all that is said about one object. Its texts may hold control characters.
type Item struct {
	Action Action
	Name   string
	Notes  []string
	Lines  []diff.Line
}

// Values returns the versions of a step's object, with all its secrets hidden.
func Values(s *runtime.Step) (stored, before, after *value.Value) {
	stored, before, after, _ = values(s)
	return stored, before, after
}

// Shadowed returns the arguments that outputs stand in for, likewise, or nil.
func Shadowed(s *runtime.Step) *value.Value {
	_, _, _, shadowed := values(s)
	return shadowed
}

func values(s *runtime.Step) (stored, before, after, shadowed *value.Value) {
	stored = value.Of(s.Stored)
	before = value.Of(s.Before)
	after = value.Of(s.After)
	shadowed = value.Of(s.Shadowed)
	var apart *value.Value
	if shadowed != nil {
		// An argument that shares its name with an output is not another version of that
		// output, so it does not inherit the output's marks. Under a key that no attribute
		// has, it is hidden only where it copies a secret.
		apart = &value.Value{Kind: value.Object, Keys: []string{""}, Items: []*value.Value{shadowed}}
	}
	value.Conceal(stored, before, after, apart)
	return stored, before, after, shadowed
}

// Change describes what a step will do.
func Change(s *runtime.Step, showSensitive bool) Item { return compareChange(s, showSensitive).item() }

func compareChange(s *runtime.Step, showSensitive bool) comparison {
	action, _ := Of(s)
	_, before, after, shadowed := values(s)
	c := comparison{
		head:    Item{Action: action, Name: nameOf(s), Notes: notes(s, before, after)},
		options: diff.Options{ShowSensitive: showSensitive, Forces: s.Forces, Notes: waits(s), FoldBlanks: s.Decision == runtime.Replace},
	}
	drawArguments(s.Sketches, before, after, shadowed)
	markEphemeral(s.Ephemeral, after, shadowed)
	if shadowed.Keyed() {
		for i, name := range shadowed.Keys {
			c.head.Lines = append(c.head.Lines, diff.Named(name+" (argument) = ", nil, shadowed.Items[i], diff.Options{ShowSensitive: showSensitive})...)
		}
	}
	switch {
	case action == Import:
		c.head.Lines = append(c.head.Lines, diff.ShowAttributes(after, showSensitive)...)
	case s.Decision == runtime.Read:
		c.after = after
	case action != Record && s.Decision != runtime.Forget && s.Decision != runtime.Deferred:
		c.before = before
		c.after = after
	}
	return c
}

// markEphemeral puts a placeholder where the plan has left out each named argument.
func markEphemeral(names []string, after, shadowed *value.Value) {
	for _, name := range names {
		if v := cmp.Or(shadowed.Get(name), after.Get(name)); v != nil {
			*v = value.Value{Kind: value.Ephemeral}
		}
	}
}

func waits(s *runtime.Step) map[string]string {
	if len(s.Waits) == 0 {
		return nil
	}
	notes := make(map[string]string, len(s.Waits))
	for name, addresses := range s.Waits {
		if len(addresses) > 0 {
			notes[name] = "waits for " + text.Some(addresses)
		}
	}
	return notes
}

func notes(s *runtime.Step, before, after *value.Value) []string {
	out := reasons(s, before, after)
	if !s.MovedFrom.IsZero() {
		out = append(out, "moved from "+s.MovedFrom.String())
	}
	if s.Import != "" {
		out = append(out, "adopts the existing object "+strconv.Quote(s.Import))
	}
	if s.Rebound != nil {
		out = append(out, "provider changes from "+Provider(*s.Rebound)+" to "+Provider(s.Binding))
	}
	if len(s.Flags) > 0 {
		for _, flag := range slices.Sorted(maps.Keys(s.Flags)) {
			out = append(out, fmt.Sprintf("%s changes from %t to %t", flag, !s.Flags[flag], s.Flags[flag]))
		}
	}
	if s.Decision == runtime.Replace && s.Retain {
		out = append(out, "the old object is retained: it leaves the state, and is not deleted")
	}
	if s.Decision == runtime.Forget && !s.Gone {
		out = append(out, "it leaves the state, and is not deleted")
	}
	if s.Provisioners > 0 {
		out = append(out, "runs "+text.Count(s.Provisioners, "provisioner"))
	}
	return out
}

func reasons(s *runtime.Step, before, after *value.Value) []string {
	switch {
	case s.Reason != "":
		return []string{"because " + Reason(s)}
	case len(s.Forces) > 0:
		return []string{"because " + text.Some(Forces(s, before, after)) + " cannot be changed in place"}
	case s.Gone && s.Decision == runtime.Create:
		return []string{"because it was deleted outside the engine"}
	}
	return nil
}

// Reason returns a step's reason in the command line's words.
func Reason(s *runtime.Step) string {
	if s.Cause != runtime.CauseRequested && s.Cause != runtime.CauseInvoked {
		return s.Reason
	}
	return cmdline.Reword(&diag.Diagnostic{Summary: s.Reason, Remedies: []diag.Remedy{diag.Replace.For(), diag.Invoke.For()}}).Summary
}

// Forces returns the paths that force a step's replacement, each cut where it
// enters a secret, whose keys are secret too.
func Forces(s *runtime.Step, before, after *value.Value) []typecheck.Path {
	var paths []typecheck.Path
	seen := map[string]bool{}
	for _, path := range s.Forces {
		old := before
		now := after
		n := 0
		for n < len(path) && (n == 0 || !hidden(old) && !hidden(now)) {
			old = old.Step(path[n])
			now = now.Step(path[n])
			n = n + 1
		}
		if name := path[:n].String(); !seen[name] {
			paths = append(paths, path[:n])
			seen[name] = true
		}
	}
	return paths
}

func hidden(v *value.Value) bool { return v != nil && v.Hidden }

// Provider names the provider configuration of a binding.
func Provider(b state.Binding) string {
	if b.Alias == "" {
		return b.Library
	}
	return b.Library + " (" + b.Alias + ")"
}
