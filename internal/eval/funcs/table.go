// Package funcs holds Terraform's built-in functions as one cty table, shared by
// scripts and .tf files.
//
// Start with [New]. Every function takes unknown and marked arguments, and no
// error of one quotes a marked argument. A caller converts each argument to the
// type of its parameter first. To learn a result's type, call with unknowns.
package funcs

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty/function"

	"github.com/engine/engine/internal/eval/metered"
)

// Options say where and when the functions of a [Table] run.
type Options struct {
	// Dir is the project folder, from which relative paths start.
	Dir string
	// Files records what the functions learn from the disk. It may be nil.
	Files *Files
	// Applying is false while timestamp, uuid and bcrypt must give unknowns.
	Applying bool
	// PlanTime is the result of plantimestamp, which is unknown if this is zero.
	PlanTime time.Time

	// blind makes the file and template functions give unknowns.
	blind bool
}

type group = map[string]function.Function

// A Table is the set of built-in functions. It is safe for concurrent use.
type Table struct {
	opts Options
	// Both are built on first use, since many programs call no function.
	script, hcl func() group
}

// New returns a table.
func New(opts Options) *Table {
	if opts.Files == nil {
		opts.Files = NewFiles(nil)
	}
	t := &Table{opts: opts}
	t.script = sync.OnceValue(func() group {
		all := guarded(t.fileFuncs(), t.impureFuncs(), t.templateFuncs(0))
		maps.Copy(all, pure())
		return all
	})
	t.hcl = sync.OnceValue(func() group {
		all := guarded(terraformProviderFuncs())
		for _, g := range []group{t.script(), syntaxFuncs()} {
			for name, f := range g {
				all[name], all["core::"+name] = f, f
			}
		}
		return all
	})
	return t
}

// Blind returns a table like t that never looks at the disk. What it would learn there is unknown.
func (t *Table) Blind() *Table {
	opts := t.opts
	opts.blind = true
	return New(opts)
}

var pure = sync.OnceValue(func() group {
	return guarded(libraryFuncs(), collectionFuncs(), conversionFuncs(), markFuncs(),
		stringFuncs(), encodingFuncs(), decodingFuncs(), cryptoFuncs(), networkFuncs())
})

// Lookup returns a function that scripts may call.
func (t *Table) Lookup(name string) (function.Function, bool) {
	if InModule(name) {
		f, ok := moduleFuncs()[name]
		return f, ok
	}
	f, ok := t.script()[name]
	return f, ok
}

// Names lists, sorted, what [Table.Lookup] finds outside the modules.
func (t *Table) Names() []string { return slices.Sorted(maps.Keys(t.script())) }

// All returns the functions of an HCL expression: those of [Table.Names], those
// that take syntax, such as try and can, and the namespaced spellings. The caller
// must not change the map.
func (t *Table) All() map[string]function.Function { return t.hcl() }

// Impure reports whether a function's result depends on when it is called, so
// that it must not be computed while compiling.
func Impure(name string) bool {
	return name == "timestamp" || name == "uuid" || name == "bcrypt" || name == "plantimestamp"
}

// Repeatable tells when the function that HCL calls by this name gives the same for the same
// arguments throughout one [Table]'s life. A template may call uuid, and a provider's function
// is not ours to vouch for.
func Repeatable(name string) metered.Repeatability {
	name = strings.TrimPrefix(name, "core::")
	switch {
	case Impure(name), strings.HasPrefix(name, "template"), strings.HasPrefix(name, "provider::"):
		return metered.Never
	case ReadsFiles(name):
		return metered.UnlessEphemeral
	}
	return metered.Always
}
