package provider

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/pace"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/state"
)

// A Provider is one declaration of a library.
type Provider struct {
	Decl *ir.Provider
	ID   ir.ProviderID // zero if it is no longer declared

	pool    *Pool
	library func() (libraries.Library, error)
	catalog func() (libraries.Catalog, error)
	// first serves the calls that need no config, and then the first client.
	first func() (libraries.Provider, error)
	// The declared parallelism keeps steps off the workers through limits, and
	// binds the calls made on behalf of other steps through turns. Automatic parallelism
	// does the same through another of the limits, and gate.
	limits []*sched.Limit
	turns  chan struct{}
	gate   *pace.Gate

	mu         sync.Mutex
	clients    []*Client
	firstTaken bool
}

func newProvider(pool *Pool, decl *ir.Provider, id ir.ProviderID) *Provider {
	p := &Provider{Decl: decl, ID: id, pool: pool}
	p.library = sync.OnceValues(func() (libraries.Library, error) {
		library, err := pool.Resolve(decl.Library)
		return library, p.wrap(err)
	})
	p.catalog = sync.OnceValues(func() (libraries.Catalog, error) {
		library, err := p.library()
		if err != nil {
			return nil, err
		}
		catalog, err := library.Catalog(pool.ctx)
		return catalog, p.wrap(err)
	})
	p.first = sync.OnceValues(p.open)
	if decl.Parallelism > 0 {
		p.limits = append(p.limits, sched.NewLimit(decl.Parallelism))
		p.turns = make(chan struct{}, decl.Parallelism)
	}
	if pool.paced != nil {
		limit := sched.NewLimit(pace.First)
		p.limits = append(p.limits, limit)
		p.gate = pace.NewGate(func(places int) { pool.paced.Resize(limit, places) }, func() bool { return pool.paced.Crowded(limit) })
	}
	return p
}

func (p *Provider) String() string { return p.Decl.String() }

// HasMembers reports whether p only stands for the configurations of a for_each.
func (p *Provider) HasMembers() bool { return p.Decl.Members != nil }

// Origin returns where problems with p are reported.
func (p *Provider) Origin() report.Origin {
	return report.Origin{Name: p.String(), Pos: p.Decl.Pos, Args: p.Decl.Args}
}

// Catalog returns the provider's schemas.
func (p *Provider) Catalog() (libraries.Catalog, error) { return p.catalog() }

// Binding returns what state records for an object of typ that p manages.
func (p *Provider) Binding(typ string) state.Binding {
	return state.Binding{Library: p.Decl.Library.Source, Alias: p.Decl.Alias, Type: typ, Bare: len(p.Decl.Args) == 0}
}

// Limits returns what a task that calls p must wait for. p may be nil.
func (p *Provider) Limits() []*sched.Limit {
	if p == nil {
		return nil
	}
	return slices.Clip(p.limits)
}

// Unconfigurable returns the error for a provider whose config prior state cannot supply.
func (p *Provider) Unconfigurable() error {
	return p.Origin().Errorf(nil, "provider-unknown", "its config depends on objects that are not in state").
		WithHint("Apply what it depends on first. If its objects are gone as well, forget them with %s.", diag.Forget)
}

// Warm starts the provider in the background, so that several start at once.
func (p *Provider) Warm() {
	p.pool.starting.Go(func() {
		// Whoever needs the provider gets the same failure, and reports it.
		_ = sched.Recover(func() error {
			_, err := p.first()
			return err
		})
	})
}

// A Call is one request to a provider.
type Call func(context.Context, libraries.Provider) libraries.Diagnostics

// CallUnconfigured makes a call that needs no config, and reports its diagnostics at at.
func (p *Provider) CallUnconfigured(at report.Origin, call Call) error {
	instance, err := p.first()
	if err != nil {
		return err
	}
	return p.invoke(instance, func() report.Origin { return at }, call)
}

// invoke makes one call within the provider's parallelism. A panic becomes an error
// that names the library.
func (p *Provider) invoke(instance libraries.Provider, at func() report.Origin, call Call) error {
	if p.turns != nil {
		p.turns <- struct{}{}
		defer func() { <-p.turns }()
	}
	var diags libraries.Diagnostics
	err := sched.Recover(func() error {
		diags = call(p.pool.ctx, instance)
		return nil
	})
	if panicked, ok := errors.AsType[*sched.PanicError](err); ok {
		safe := p.pool.log.Redacted(panicked)
		d := at().Errorf(nil, "provider-crash", "library %s panicked: %s", p.Decl.Library.Source, safe.Text)
		d.Detail = safe.Stack
		d.Cause = safe
		return d
	}
	if len(diags) == 0 {
		return nil
	}
	return p.pool.log.FromProvider(at(), diags)
}

func (p *Provider) open() (libraries.Provider, error) {
	library, err := p.library()
	if err != nil {
		return nil, err
	}
	instance, err := library.Open(p.pool.ctx)
	if err != nil {
		return nil, p.wrap(err)
	}
	p.pool.track(instance)
	return instance, nil
}

// unconfiguredInstance returns an instance that no client has taken yet.
func (p *Provider) unconfiguredInstance() (libraries.Provider, error) {
	p.mu.Lock()
	taken := p.firstTaken
	p.firstTaken = true
	p.mu.Unlock()
	if taken {
		return p.open()
	}
	return p.first()
}

func (p *Provider) wrap(err error) error {
	if err == nil {
		return nil
	}
	return &diag.Diagnostic{Code: "provider", Pos: p.Decl.Pos, Address: p.String(), Summary: err.Error(), Cause: err}
}
