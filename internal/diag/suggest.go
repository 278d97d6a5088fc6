package diag

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest returns `Did you mean "x"?` for the candidate nearest to name, or ""
// if none is near.
func Suggest(name string, candidates []string) string {
	best, limit := "", len(name)/3+2
	for _, c := range candidates {
		d := levenshtein.Distance(strings.ToLower(name), strings.ToLower(c), nil)
		if d < limit || d == limit && best != "" && c < best {
			best, limit = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("Did you mean %q?", best)
}
