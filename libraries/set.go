package libraries

import (
	"context"
	"fmt"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"
)

// A Set is a [Resolver] over a fixed list of libraries.
type Set struct{ libs []Library }

// NewSet returns the set of libs. Of two with one source, the first is used.
func NewSet(libs ...Library) *Set { return &Set{slices.Clone(libs)} }

// Resolve returns the library with that source, if its version fits.
func (s *Set) Resolve(_ context.Context, source, constraint string) (Library, error) {
	var sources []string
	for _, lib := range s.libs {
		info := lib.Info()
		if info.Source != source {
			sources = append(sources, info.Source)
			continue
		}
		if err := checkVersion(info, constraint); err != nil {
			return nil, err
		}
		return lib, nil
	}
	return nil, fmt.Errorf("this build has no library %q; it has [%s]", source, strings.Join(sources, ", "))
}

func checkVersion(info Info, constraint string) error {
	if constraint == "" {
		return nil
	}
	wanted, err := goversion.NewConstraint(constraint)
	if err != nil {
		return fmt.Errorf(`bad version constraint %q for %s: write one such as "~> 1.0"`, constraint, info.Source)
	}
	if have, err := goversion.NewVersion(info.Version); err != nil || !wanted.Check(have) {
		return fmt.Errorf("this build has %s version %q, which does not fit %q", info.Source, info.Version, constraint)
	}
	return nil
}
