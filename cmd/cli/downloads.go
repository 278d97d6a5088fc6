package cli

import (
	"fmt"
	"os"

	"github.com/engine/engine/internal/render"
	"github.com/engine/engine/libraries/install"
)

// downloads returns a function that shows providers being fetched.
func (a *app) downloads() func(install.Progress) {
	show := render.Downloads(os.Stderr, a.styleOf(os.Stderr))
	return func(p install.Progress) {
		name := fmt.Sprintf("%s %s (%s)", p.Source, p.Version, p.Platform)
		show(render.Download{Name: name, Bytes: p.Bytes, Total: p.Total, Done: p.Done || p.Failed, Failed: p.Failed})
	}
}
