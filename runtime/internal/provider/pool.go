// Package provider starts, configures and ends the providers of one run.
//
// A [Pool] holds a [Provider] for each declaration. A Provider has a [Client] for each
// value that its config takes in the run, which is one unless a change moves it.
package provider

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/declared"
	"github.com/engine/engine/runtime/internal/event"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/runtime/internal/sched"
	"github.com/engine/engine/state"
	"github.com/engine/engine/stateref"
)

// A Pool holds the providers of a run. It is safe for concurrent use.
type Pool struct {
	ctx      context.Context
	resolver libraries.Resolver
	index    *declared.Index
	log      *report.Log
	events   *event.Queue
	paced    *sched.Scheduler

	all       []*Provider // by ir.ProviderID, from 1
	byBinding map[bindingKey]*Provider

	starting sync.WaitGroup
	mu       sync.Mutex
	// undeclared holds the providers that only state names.
	undeclared map[bindingKey]*Provider
	started    []libraries.Provider
}

type bindingKey struct{ source, alias string }

// NewPool starts nothing yet. The end of ctx cuts the providers' calls short. events may be nil.
// If paced is set, each provider finds for itself how many of that scheduler's tasks it takes at once.
func NewPool(ctx context.Context, resolver libraries.Resolver, index *declared.Index, log *report.Log, events *event.Queue, paced *sched.Scheduler) *Pool {
	p := &Pool{
		ctx: ctx, resolver: resolver, index: index, log: log, events: events, paced: paced,
		byBinding: map[bindingKey]*Provider{}, undeclared: map[bindingKey]*Provider{},
	}
	for i, decl := range index.Program().Providers {
		pr := newProvider(p, decl, ir.ProviderID(i+1))
		p.all = append(p.all, pr)
		if !pr.HasMembers() {
			p.byBinding[bindingKey{decl.Library.Source, decl.Alias}] = pr
		}
	}
	return p
}

// Declared returns the provider id of the program.
func (p *Pool) Declared(id ir.ProviderID) *Provider { return p.all[id-1] }

// Bound returns the declared provider that b names, or nil.
func (p *Pool) Bound(b state.Binding) *Provider { return p.byBinding[bindingKey{b.Library, b.Alias}] }

// OfStored returns the provider of an object in state. If its alias is gone, that is the
// provider of the node that now declares it, or else a new one, if it needs no arguments.
func (p *Pool) OfStored(addr stateref.Address, b state.Binding) (*Provider, error) {
	if pr := p.Bound(b); pr != nil {
		return pr, nil
	}
	program := p.index.Program()
	if id := p.index.Owner(addr); id != 0 {
		if n := program.Node(id); n.Type == b.Type && n.ProviderKey == 0 && program.Provider(n.Provider).Library.Source == b.Library {
			return p.Declared(n.Provider), nil
		}
	}
	decl := &ir.Provider{Library: libraries.Info{Source: b.Library}, Alias: b.Alias}
	if !b.Bare {
		return nil, report.ProviderRemoved(program, decl, addr)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	key := bindingKey{b.Library, b.Alias}
	if p.undeclared[key] == nil {
		p.undeclared[key] = newProvider(p, decl, 0)
	}
	return p.undeclared[key], nil
}

// Resolve finds again the very version of a library that info describes.
func (p *Pool) Resolve(info libraries.Info) (libraries.Library, error) {
	constraint := "= " + info.Version
	if info.Version == "" || strings.HasPrefix(info.Source, "builtin/") {
		constraint = ""
	}
	return p.resolver.Resolve(p.ctx, info.Source, constraint)
}

// track makes an instance one of those that the pool stops and closes.
func (p *Pool) track(instance libraries.Provider) {
	if warner, ok := instance.(libraries.Warner); ok {
		warner.OnWarning(p.warn)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started = append(p.started, instance)
}

// warn passes a message on at once, since the run may never end without the user's help.
// If nobody follows the events, it joins the run's warnings.
func (p *Pool) warn(message string) {
	message = p.log.Secrets().Redact(message)
	if p.events == nil {
		p.log.Warn(&diag.Diagnostic{Code: "provider", Summary: message})
		return
	}
	p.events.Send(event.Event{Kind: event.Warning, Text: message})
}

// Stop asks every provider to cut its running calls short.
func (p *Pool) Stop() {
	p.mu.Lock()
	started := slices.Clone(p.started)
	p.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	// A provider that cannot be stopped is waited for. A plugin warns of that itself.
	inParallel(started, func(instance libraries.Provider) error { return instance.Stop(ctx) })
}

// Close ends every provider. It may be called more than once.
func (p *Pool) Close() {
	p.starting.Wait()
	p.mu.Lock()
	started := p.started
	p.started = nil
	p.mu.Unlock()
	inParallel(started, libraries.Provider.Close)
}

func inParallel(instances []libraries.Provider, call func(libraries.Provider) error) {
	var wg sync.WaitGroup
	for _, instance := range instances {
		wg.Go(func() { _ = sched.Recover(func() error { return call(instance) }) })
	}
	wg.Wait()
}
