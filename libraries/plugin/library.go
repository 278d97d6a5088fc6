// Package plugin runs Terraform and OpenTofu providers, over protocols 5 and 6.
//
// Start with [New]. [Library.Catalog] asks the provider for its schemas, unless they
// are large and it has given them before in this folder and environment. Each
// [Library.Open] takes a process of its own.
package plugin

import (
	"context"
	"errors"
	"io"
	"path"
	"reflect"
	"sync"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/plugin/internal/process"
	"github.com/engine/engine/libraries/plugin/internal/wire"
)

// Options describe an installed provider.
type Options struct {
	Info libraries.Info
	// Path is the executable. It should be absolute.
	Path string
	// Dir is the provider's working folder.
	Dir string
	// CacheDir keeps large schemas between runs. Without it or Info.Digest, none are kept.
	CacheDir string
	// CacheReadOnly uses the schemas in CacheDir, and changes nothing there.
	CacheReadOnly bool
	// LogLevel is trace, debug, info, warn or error. Anything else turns logs off.
	LogLevel string
	// Log takes the provider's logs, which may hold secrets.
	Log io.Writer
}

// A Library is a provider plugin. It implements [libraries.Library].
type Library struct {
	opts      Options
	attachTo  *endpoint // set if somebody else runs the provider
	env       []string  // nil for the engine's own
	leftovers leftovers
	// background counts the work that nobody waits for until Close.
	background sync.WaitGroup

	loading     sync.Mutex // held while the catalog loads, and guards these
	catalog     *catalog
	cached      bool // the catalog came from the cache
	bypassCache bool // AskAgain was called
	// untold is how NewAndAsk failed to get the catalog, until somebody asks for that.
	untold error

	mu       sync.Mutex
	spare    *process.Process // fetched the schemas, and is kept for the next Open
	early    headStart
	running  map[*process.Process]bool
	needsTLS bool
	closed   bool
}

// New returns the library. It starts nothing.
func New(opts Options) *Library {
	return &Library{opts: opts, running: map[*process.Process]bool{}}
}

// NewAndAsk is [New] for a package whose digest takes a while to compute. It asks the
// provider for its schemas meanwhile, so the caller must trust the package whatever its
// digest. The error is that of digest; the provider's own is told by [Library.Catalog].
func NewAndAsk(ctx context.Context, opts Options, digest func() (string, error)) (*Library, error) {
	l := New(opts)
	var all *schemas
	var asking sync.WaitGroup
	asking.Go(func() { all, l.untold = l.ask(ctx) })
	computed, err := digest()
	asking.Wait()
	if err != nil {
		l.Close()
		return nil, err
	}
	l.opts.Info.Digest = computed
	if all != nil {
		l.cacheInBackground(all)
		l.untold = l.setCatalog(all)
	}
	return l, nil
}

// Info returns what [New] was given.
func (l *Library) Info() libraries.Info { return l.opts.Info }

// Catalog returns the provider's schemas, from the cache if they are there.
func (l *Library) Catalog(ctx context.Context) (libraries.Catalog, error) {
	c, err := l.loadCatalog(ctx)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (l *Library) loadCatalog(ctx context.Context) (*catalog, error) {
	l.loading.Lock()
	defer l.loading.Unlock()
	if l.catalog != nil {
		return l.catalog, nil
	}
	if err := l.untold; err != nil {
		l.untold = nil
		return nil, err
	}
	var all *schemas
	if !l.bypassCache {
		all = cachedSchemas(l.opts)
	}
	l.cached = all != nil
	if all == nil {
		var err error
		all, err = l.fetchSchemas(ctx)
		if err != nil {
			return nil, err
		}
	}
	if err := l.setCatalog(all); err != nil {
		return nil, err
	}
	if l.cached {
		l.catalog.onUse = l.beginHeadStart
	}
	return l.catalog, nil
}

func (l *Library) setCatalog(all *schemas) error {
	c, err := newCatalog(all)
	if err != nil {
		return diag.Failf("provider-schema", "provider %s has a bad schema: %w", l.opts.Info.Source, err)
	}
	l.catalog = c
	return nil
}

// AskAgain ends the library's reliance on the cache. If its catalog came from there,
// it asks the provider, and reports whether the answer differs. Whatever was done
// with the earlier catalog must then be done again.
func (l *Library) AskAgain(ctx context.Context) (changed bool, err error) {
	l.loading.Lock()
	defer l.loading.Unlock()
	l.bypassCache = true
	if !l.cached || l.catalog == nil {
		return false, nil
	}
	all, err := l.fetchSchemas(ctx)
	if err != nil {
		return false, err
	}
	l.cached = false
	if reflect.DeepEqual(all, l.catalog.all) {
		return false, nil
	}
	return true, l.setCatalog(all)
}

// fetchSchemas asks the provider, and has its answer cached.
func (l *Library) fetchSchemas(ctx context.Context) (*schemas, error) {
	all, err := l.ask(ctx)
	if err == nil {
		l.cacheInBackground(all)
	}
	return all, err
}

func (l *Library) cacheInBackground(all *schemas) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.opts.CacheReadOnly && !l.closed {
		l.background.Go(func() { cacheSchemas(l.opts, all) })
	}
}

// ask starts a process, gets its schemas, and keeps it for the next Open.
func (l *Library) ask(ctx context.Context) (*schemas, error) {
	proc, err := l.start(ctx)
	if err != nil {
		return nil, err
	}
	all, err := askForSchemas(ctx, proc.Conn)
	if err != nil {
		return nil, l.schemaError(ctx, proc, err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spare = proc
	l.early.giveUp()
	return all, nil
}

// schemaError ends a process that could not give its schemas.
func (l *Library) schemaError(ctx context.Context, proc *process.Process, err error) error {
	defer l.end(proc)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return diag.Failf("provider-schema", "provider %s did not give its schemas: %s", l.opts.Info.Source, explain(proc, err))
}

// Open starts an instance of the provider.
func (l *Library) Open(ctx context.Context) (libraries.Provider, error) {
	c, err := l.loadCatalog(ctx)
	if err != nil {
		return nil, err
	}
	proc, err := l.take(ctx, c)
	if err != nil {
		return nil, err
	}
	return &provider{catalog: c, pool: newPool(l, c, proc), exposed: proc.Exposed}, nil
}

// take returns a process that is ready to be configured.
func (l *Library) take(ctx context.Context, c *catalog) (*process.Process, error) {
	l.mu.Lock()
	proc := l.spare
	l.spare = nil
	l.mu.Unlock()
	if proc == nil {
		proc = l.takeHeadStart(ctx)
	}
	if proc != nil && !proc.Exited() {
		return proc, nil
	}
	return l.prepare(ctx, c)
}

// prepare starts a process, and makes it ready to be configured.
func (l *Library) prepare(ctx context.Context, c *catalog) (*process.Process, error) {
	proc, err := l.start(ctx)
	if err != nil || c.all.Reply.Capabilities.SchemaOptional {
		return proc, err
	}
	// Older providers set themselves up in this call.
	if _, err := wire.FetchSchemas(ctx, proc.Conn); err != nil {
		return nil, l.schemaError(ctx, proc, err)
	}
	return proc, nil
}

func (l *Library) start(ctx context.Context) (proc *process.Process, err error) {
	if to := l.attachTo; to != nil {
		proc, err = process.Attach(to.Addr.Network, to.Addr.String, to.ProtocolVersion)
	} else {
		proc, err = process.Start(ctx, l.processOptions())
	}
	if err == nil {
		err = l.track(proc)
	}
	if err != nil {
		return nil, diag.Failf("provider-start", "cannot start provider %s: %w", l.opts.Info.Source, err)
	}
	return proc, nil
}

func (l *Library) processOptions() process.Options {
	l.mu.Lock()
	defer l.mu.Unlock()
	return process.Options{
		Type: path.Base(l.opts.Info.Source), Path: l.opts.Path, Dir: l.opts.Dir,
		LogLevel: l.opts.LogLevel, Log: l.opts.Log, Env: l.env, TLS: l.needsTLS,
	}
}

// track makes proc end with the library. If that is closed already, proc ends at once.
func (l *Library) track(proc *process.Process) error {
	l.mu.Lock()
	l.needsTLS = proc.TLS || proc.Exposed
	closed := l.closed
	if !closed {
		l.running[proc] = true
	}
	l.mu.Unlock()
	if closed {
		proc.Close()
		return errors.New("its library is closed")
	}
	return nil
}

func (l *Library) end(proc *process.Process) {
	proc.Close()
	l.leftovers.noteEnd(proc)
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.running, proc)
}

// Close ends every process of the library in bounded time: open instances, and helpers
// such as a tunnel that a data source started.
func (l *Library) Close() error {
	var ending sync.WaitGroup
	l.mu.Lock()
	l.closed = true
	l.spare = nil
	l.early.giveUp()
	for proc := range l.running {
		ending.Go(func() { l.end(proc) })
	}
	l.mu.Unlock()
	ending.Wait()
	l.background.Wait()
	l.leftovers.endAll()
	return nil
}
