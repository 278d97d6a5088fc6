package tflower

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/engine/engine/internal/eval/hcleval"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/tfconfig"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
)

// A libraryCache chooses and loads one library for each provider source in a tree of
// modules, and holds the configurations that belong to no module.
type libraryCache struct {
	ctx      context.Context
	resolver libraries.Resolver
	program  *ir.Program
	problems *tfconfig.Problems
	// script is the script's call of the top module, or nil.
	script *Call

	// These are keyed by source. A library that failed to load is nil, and a
	// configuration that failed is zero, so that each is reported once.
	constraints  map[string][]string
	loaded       map[string]*front.Library
	unconfigured map[string]ir.ProviderID
	preloaded    map[string]*loadResult

	// pending lowers the arguments of provider blocks; see [libraryCache.configureLater].
	pending []func()
}

func newLibraryCache(ctx context.Context, resolver libraries.Resolver, p *ir.Program, problems *tfconfig.Problems, script *Call) *libraryCache {
	return &libraryCache{
		ctx: ctx, resolver: resolver, program: p, problems: problems, script: script,
		constraints: map[string][]string{}, loaded: map[string]*front.Library{}, unconfigured: map[string]ir.ProviderID{},
		preloaded: map[string]*loadResult{},
	}
}

// constrain adds a version constraint, which may be empty, for a source.
func (c *libraryCache) constrain(source, version string) {
	if version != "" && !slices.Contains(c.constraints[source], version) {
		c.constraints[source] = append(c.constraints[source], version)
	}
}

func (c *libraryCache) constraint(source string) string {
	return strings.Join(c.constraints[source], ", ")
}

// load returns the library of a source, or nil after a problem.
func (c *libraryCache) load(source string, at hcl.Range) *front.Library {
	if lib, tried := c.loaded[source]; tried {
		return lib
	}
	result := c.preloaded[source]
	if result == nil {
		result = new(c.fetch(source))
	}
	if result.err != nil {
		c.problems.AddError(hcleval.PosOf(at), "provider", result.err)
	}
	c.loaded[source] = result.library
	return result.library
}

func (c *libraryCache) fetch(source string) loadResult {
	library, err := front.LoadLibrary(c.ctx, c.resolver, source, c.constraint(source))
	return loadResult{library, err}
}

// of returns the library of a configuration, or nil after a problem.
func (c *libraryCache) of(id ir.ProviderID, at hcl.Range) *front.Library {
	if id == 0 {
		return nil
	}
	return c.load(c.program.Provider(id).Library.Source, at)
}

// withoutBlock returns the configuration of a source for which no module has a block:
// the calling script's, or else an empty one. It gives zero after a problem.
func (c *libraryCache) withoutBlock(source string, at hcl.Range) ir.ProviderID {
	id, tried := c.unconfigured[source]
	if tried {
		return id
	}
	if c.script != nil {
		var err error
		id, err = c.script.Default(source, c.constraint(source))
		c.problems.AddError(hcleval.PosOf(at), "provider", err)
	} else if lib := c.load(source, at); lib != nil {
		id = c.program.AddProvider(newProvider(lib, ir.DefaultAlias, hcleval.PosOf(at)))
	}
	c.unconfigured[source] = id
	return id
}

// configureLater has a provider block's arguments lowered after all else. A local may
// call a function of the provider that it configures, and lowering the arguments as soon
// as that function asks for the provider would look like a cycle.
func (c *libraryCache) configureLater(lower func()) { c.pending = append(c.pending, lower) }

// configureAll lowers those arguments, and those of any provider that they ask for.
func (c *libraryCache) configureAll() {
	for i := 0; i < len(c.pending); i++ {
		c.pending[i]()
	}
}
