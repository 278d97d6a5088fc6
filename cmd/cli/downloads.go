package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/engine/engine/internal/render"
	"github.com/engine/engine/libraries/install"
)

// downloads shows providers being fetched: on a terminal as a line that is
// redrawn, elsewhere as a line at the start and one at the end.
type downloads struct {
	live int // the terminal's width, or zero

	mu      sync.Mutex
	started map[string]time.Time
	drawn   time.Time
}

func (d *downloads) show(p install.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	name := render.Clean(fmt.Sprintf("%s %s (%s)", p.Source, p.Version, p.Platform))
	if d.started == nil {
		d.started = map[string]time.Time{}
	}
	start, running := d.started[name]
	if !running {
		start = time.Now()
		d.started[name] = start
		d.line("Downloading " + name)
	}
	switch elapsed := time.Since(start).Round(100 * time.Millisecond); {
	case p.Failed:
		d.line("Could not download " + name)
	case p.Done:
		d.line(fmt.Sprintf("Downloaded %s in %s", name, elapsed))
	case d.live > 0 && time.Since(d.drawn) > 100*time.Millisecond:
		d.drawn = time.Now()
		amount := fmt.Sprintf("%.1f MB", float64(p.Bytes)/1e6)
		if p.Total > 0 {
			amount = fmt.Sprintf("%3d%% of %.1f MB", 100*p.Bytes/p.Total, float64(p.Total)/1e6)
		}
		fmt.Fprintf(os.Stderr, "%s%.*s", eraseLine, d.live-1, fmt.Sprintf("  %s, %s: %s", amount, elapsed, name))
	}
}

const eraseLine = "\r\x1b[K"

func (d *downloads) line(text string) {
	if d.live > 0 {
		text = eraseLine + text
	}
	fmt.Fprintln(os.Stderr, text)
}
