package tflower

import (
	"strings"
	"sync"

	"github.com/engine/engine/lang/internal/front"
)

// A loadResult is what came of loading a library.
type loadResult struct {
	library *front.Library
	err     error
}

// preload loads libraries side by side, since each may have to be downloaded, hashed and
// started. It reports nothing: [libraryCache.load] does that at the first use of each.
// Every module must have added its constraints.
func (c *libraryCache) preload(sources map[string]bool) {
	var loading sync.WaitGroup
	for source := range sources {
		if _, tried := c.loaded[source]; tried {
			continue
		}
		result := new(loadResult)
		c.preloaded[source] = result
		loading.Go(func() { *result = c.fetch(source) })
	}
	loading.Wait()
}

// certainSources returns sources of providers that lowering root is sure to load. It may
// miss some, which then load one after another.
func certainSources(root *module) map[string]bool {
	sources := map[string]bool{}
	for name := range root.config.Providers {
		sources[root.config.ProviderSource(name)] = true
	}
	addResourceSources(root, sources)
	return sources
}

func addResourceSources(m *module, sources map[string]bool) {
	for _, r := range m.resources {
		// An alias may be one that no block configures, and then nothing is loaded.
		if name := r.config.Provider.Name; r.node != nil && name != "" && !strings.Contains(name, ".") {
			sources[m.config.ProviderSource(name)] = true
		}
	}
	for _, call := range m.calls {
		// Where providers are passed or configured, a name need not stand for its usual source.
		if len(call.config.Providers) == 0 && len(call.callee.config.Providers) == 0 {
			addResourceSources(call.callee, sources)
		}
	}
}
