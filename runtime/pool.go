package runtime

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A pool holds the providers of a run, and the instances that they have started.
type pool struct {
	declared  []*provider // by ir.ProviderID, from 1
	byBinding map[providerKey]*provider
	bare      cells[providerKey, *provider]

	starting sync.WaitGroup
	mu       sync.Mutex
	started  []libraries.Provider
}

type providerKey struct{ source, alias string }

func (p *pool) declare(r *run) {
	p.byBinding = map[providerKey]*provider{}
	for i, decl := range r.program.Providers {
		pr := newProvider(r, decl, ir.ProviderID(i+1))
		p.declared = append(p.declared, pr)
		p.byBinding[providerKey{decl.Library.Source, decl.Alias}] = pr
	}
}

// bound returns the declared provider that b names, or nil.
func (p *pool) bound(b state.Binding) *provider { return p.byBinding[providerKey{b.Library, b.Alias}] }

// providerOf returns the provider of an object in state.
func (r *run) providerOf(addr stateref.Address, b state.Binding) (*provider, error) {
	if p := r.pool.bound(b); p != nil {
		return p, nil
	}
	if id := r.declared.owner(addr); id != 0 {
		if n := r.program.Node(id); n.Type == b.Type && r.program.Provider(n.Provider).Library.Source == b.Library {
			return r.pool.declared[n.Provider-1], nil
		}
	}
	decl := &ir.Provider{Library: libraries.Info{Source: b.Library}, Alias: b.Alias}
	if !b.Bare {
		return nil, providerRemoved(r.program, decl, addr)
	}
	return r.pool.bare.get(providerKey{b.Library, b.Alias}, func() (*provider, error) { return newProvider(r, decl, 0), nil })
}

func (p *pool) instances() []libraries.Provider {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.started)
}

func (p *pool) stopAll() {
	var wg sync.WaitGroup
	for _, instance := range p.instances() {
		wg.Go(func() { stop(instance) })
	}
	wg.Wait()
}

// stop ignores failure: a provider that cannot be stopped is waited for.
func stop(instance libraries.Provider) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = sched.Recover(func() error { return instance.Stop(ctx) })
}

func (p *pool) closeAll() {
	p.starting.Wait()
	p.mu.Lock()
	started := p.started
	p.started = nil
	p.mu.Unlock()
	var wg sync.WaitGroup
	for _, instance := range started {
		wg.Go(func() { _ = sched.Recover(instance.Close) })
	}
	wg.Wait()
}

// libraries lists the libraries that the run has used, and the declared ones.
func (r *run) libraries() []libraries.Info {
	var infos []libraries.Info
	for _, p := range r.pool.declared {
		infos = append(infos, p.Library)
	}
	for _, bare := range r.pool.bare.all {
		if library, err := bare.value.library(); err == nil {
			infos = append(infos, library.Info())
		}
	}
	slices.SortFunc(infos, func(a, b libraries.Info) int { return strings.Compare(a.Source, b.Source) })
	return slices.Compact(infos)
}
