package install

import (
	"context"

	"github.com/engine/engine/internal/diag"
)

// withoutNetwork returns the part of an origin that lies on the disk.
func withoutNetwork(o origin) origin {
	switch o := o.(type) {
	case folders:
		return o
	case routes:
		local := routes{file: o.file}
		for _, r := range o.all {
			local.all = append(local.all, route{r.serves, withoutNetwork(r.origin)})
		}
		return local
	}
	return unasked{}
}

// unasked takes the place of an origin that only a request could reach. It has nothing.
type unasked struct{}

func (unasked) String() string                                     { return "the cache" }
func (unasked) versions(context.Context, string) ([]string, error) { return nil, nil }
func (unasked) offer(context.Context, release) (*offer, error)     { return nil, nil }
func (unasked) hint() diag.Advice                                  { return diag.Advise("Nothing is downloaded here.") }
