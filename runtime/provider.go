package runtime

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/state"
)

// A provider is one declaration. It has a conn for each value that its config
// takes in a run, which is one unless a change moves it.
type provider struct {
	*ir.Provider
	id      ir.ProviderID // zero if it is no longer declared
	run     *run
	library func() (libraries.Library, error)
	catalog func() (libraries.Catalog, error)
	// first serves the calls that need no config, and the first conn.
	first func() (libraries.Provider, error)
	// The declared parallelism keeps steps off the workers through limit, and
	// binds the calls made on behalf of other steps through slots.
	limit *sched.Limit
	slots chan struct{}

	mu         sync.Mutex
	conns      []*conn
	firstTaken bool
}

func newProvider(r *run, decl *ir.Provider, id ir.ProviderID) *provider {
	p := &provider{Provider: decl, id: id, run: r}
	p.library = sync.OnceValues(func() (libraries.Library, error) {
		library, err := r.Libraries.Resolve(r.ctx, decl.Library.Source, exactly(decl.Library))
		return library, p.wrap(err)
	})
	p.catalog = sync.OnceValues(func() (libraries.Catalog, error) {
		library, err := p.library()
		if err != nil {
			return nil, err
		}
		catalog, err := library.Catalog(r.ctx)
		return catalog, p.wrap(err)
	})
	p.first = sync.OnceValues(p.open)
	if decl.Parallelism > 0 {
		p.limit, p.slots = sched.NewLimit(decl.Parallelism), make(chan struct{}, decl.Parallelism)
	}
	return p
}

// exactly returns the version constraint that finds a library again.
func exactly(info libraries.Info) string {
	if info.Version == "" || strings.HasPrefix(info.Source, "builtin/") {
		return ""
	}
	return "= " + info.Version
}

func (p *provider) wrap(err error) error {
	if err == nil {
		return nil
	}
	return &diag.Diagnostic{Code: "provider", Pos: p.Pos, Address: p.String(), Summary: err.Error(), Cause: err}
}

func (p *provider) open() (libraries.Provider, error) {
	library, err := p.library()
	if err != nil {
		return nil, err
	}
	instance, err := library.Open(p.run.ctx)
	if err != nil {
		return nil, p.wrap(err)
	}
	pool := &p.run.pool
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.started = append(pool.started, instance)
	return instance, nil
}

// warm starts the provider in the background, so that several start at once.
func (p *provider) warm() {
	p.run.pool.starting.Go(func() {
		// Whoever needs the provider gets the same failure, and reports it.
		_ = sched.Recover(func() error { _, err := p.first(); return err })
	})
}

func (p *provider) binding(typ string) state.Binding {
	return state.Binding{Library: p.Library.Source, Alias: p.Alias, Type: typ, Bare: len(p.Args) == 0}
}

func (p *provider) limits() []*sched.Limit {
	if p == nil || p.limit == nil {
		return nil
	}
	return []*sched.Limit{p.limit}
}

// guard makes one call, within the provider's parallelism, and turns a panic into
// an error that names the library.
func (p *provider) guard(instance libraries.Provider, call providerCall) (diags libraries.Diagnostics) {
	if p.slots != nil {
		p.slots <- struct{}{}
		defer func() { <-p.slots }()
	}
	var panicked *sched.PanicError
	if err := sched.Recover(func() error { diags = call(instance); return nil }); errors.As(err, &panicked) {
		summary := fmt.Sprintf("library %s panicked: %s", p.Library.Source, panicked.Text)
		return libraries.Diagnostics{{Summary: summary, Detail: panicked.Stack, NoReply: true}}
	}
	return diags
}

type providerCall func(libraries.Provider) libraries.Diagnostics

// unconfigured makes a call that needs no config.
func (p *provider) unconfigured(at place, call providerCall) error {
	instance, err := p.first()
	if err != nil {
		return err
	}
	return p.run.report(at, p.guard(instance, call))
}

func (p *provider) place() place { return place{name: p.String(), pos: p.Pos, args: p.Args} }
