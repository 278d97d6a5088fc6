// Package typename finds a provider's types by the names that a script writes, in which
// the provider's prefix may be left out.
package typename

import (
	"slices"
	"strings"

	"github.com/engine/engine/stateref"
)

// Prefix returns what the types of a provider begin with: "google_" for both google and google-beta.
func Prefix(typesOf func(stateref.Kind) []string, provider string) string {
	prefix := provider + "_"
	types := slices.Concat(typesOf(stateref.Resource), typesOf(stateref.Data), typesOf(stateref.Action))
	if len(types) > 0 && !slices.ContainsFunc(types, func(t string) bool { return strings.HasPrefix(t, prefix) }) {
		first, _, _ := strings.Cut(types[0], "_")
		return first + "_"
	}
	return prefix
}

// Candidates lists the full names that a script may mean by name, the likeliest first.
func Candidates(prefix, name string) []string {
	return []string{prefix + name, name, prefix + strings.TrimSuffix(name, "_")}
}
