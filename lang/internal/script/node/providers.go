package node

import (
	"cmp"
	"context"
	"regexp"
	"sync"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
)

// A providerName identifies a provider within the whole program.
type providerName struct{ source, alias string }

// Providers holds the providers of a script. Their libraries load in the background, so
// that they start together; nothing else is concurrent.
type Providers struct {
	// AllowMissing makes a library that cannot be loaded a problem that the script runs on after.
	AllowMissing bool

	ctx       context.Context
	h         *host.Host
	libraries libraries.Resolver
	nodes     *Nodes

	aliases map[providerName]*Provider
	// all holds those that are in the Program. std joins them when it is first used.
	all     []*Provider
	std     *Provider
	loading sync.WaitGroup
	// lacking says that the script got an unknown from a provider that was not loaded.
	lacking bool
}

// NewProviders returns Providers that hold only std.
func NewProviders(ctx context.Context, h *host.Host, resolver libraries.Resolver, nodes *Nodes) *Providers {
	ps := &Providers{ctx: ctx, h: h, libraries: resolver, nodes: nodes, aliases: map[providerName]*Provider{}}
	ps.std = ps.add(libraries.StdSource, "", ir.DefaultAlias)
	return ps
}

// Std returns the provider that every script has.
func (ps *Providers) Std() *Provider { return ps.std }

// All returns the providers that are in the Program. The caller must not change the result.
func (ps *Providers) All() []*Provider { return ps.all }

// Lacking reports whether the script has run on with what a missing provider gave it.
func (ps *Providers) Lacking() bool { return ps.lacking }

// Wait returns when no library is loading.
func (ps *Providers) Wait() { ps.loading.Wait() }

// AwaitAll waits for every library, and returns why some could not be loaded. Their
// providers are forgotten, so that a session can declare them again. What the script may
// run on after is reported instead.
func (ps *Providers) AwaitAll() diag.List {
	var failures diag.List
	var loaded []*Provider
	for _, p := range ps.all {
		if err := p.Await(); err != nil {
			if !ps.excuse(err) {
				failures = append(failures, diag.From(err)...)
			}
			delete(ps.aliases, providerName{p.source, p.ir.Alias})
			continue
		}
		loaded = append(loaded, p)
	}
	ps.all = loaded
	return failures
}

// excuse reports why a library was not loaded, if the script may run on without it.
func (ps *Providers) excuse(failure error) (excused bool) {
	if ps.AllowMissing {
		ps.h.Problems.ReportAll(diag.From(failure))
	}
	return ps.AllowMissing
}

func (ps *Providers) add(source, constraint, alias string) *Provider {
	p := &Provider{h: ps.h, providers: ps, source: source, constraint: constraint, kinds: map[stateref.Kind]*catalog{}}
	p.ir = &ir.Provider{Library: libraries.Info{Source: source}, Alias: alias}
	ps.aliases[providerName{source, alias}] = p
	return p
}

// start adds p to the Program, and begins to load its library.
func (ps *Providers) start(p *Provider) {
	p.id = ps.h.Program.AddProvider(p.ir)
	p.ir.Pos = cmp.Or(p.ir.Pos, ps.h.Late.Pos())
	p.loaded = make(chan struct{})
	ps.all = append(ps.all, p)
	constraint := p.constraint
	ps.loading.Go(func() {
		defer close(p.loaded)
		p.library, p.loadErr = front.LoadLibrary(ps.ctx, ps.libraries, p.source, constraint)
	})
}

// Declare is provider(source, version=, alias=, lifecycle=, **config).
func (ps *Providers) Declare(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if err := ps.h.Late.Effect("declare a provider"); err != nil {
		return nil, err
	}
	var source, constraint string
	alias := alias{name: ir.DefaultAlias}
	settings := new(starlark.Dict)
	own, rest := host.SplitKeywords(kwargs, "version", "alias", "lifecycle")
	first := min(len(args), 1)
	err := starlark.UnpackArgs("provider", args[:first], own, "source", &source, "version??", &constraint, "alias??", &alias, "lifecycle??", &settings)
	if err != nil {
		return nil, err
	}
	source, err = libraries.CanonicalSource(source)
	if err != nil {
		return nil, err
	}
	if !stateref.ValidName(insideModules.ReplaceAllString(alias.name, "")) {
		return nil, problem.Errorf("bad-name", "%q is not a valid alias: it must be letters, digits, _ and -", alias.name)
	}
	config, err := ps.h.Keywords("provider", args[first:], rest)
	if err != nil {
		return nil, err
	}
	for i, k := range config {
		got, err := ps.h.Capture(k.Value)
		if err != nil {
			return nil, problem.Locate(err, k.Pos)
		}
		config[i].Value = got.Value
	}
	limit, err := parallelism(settings)
	if err != nil {
		return nil, err
	}
	return ps.claimProvider(providerName{source, alias.name + alias.key.String()}, constraint, limit, config)
}

// insideModules matches what comes before the alias of a provider that a Terraform module configures.
var insideModules = regexp.MustCompile(`^(module\.[\w-]+\.)+`)

// An alias is the argument alias=: a name, or a pair of a name and a key. A pair is spelt
// as a member of a provider with for_each is in state, such as by["eu"].
type alias struct {
	name string
	key  stateref.Key
}

func (a *alias) Unpack(v starlark.Value) error {
	if pair, ok := v.(starlark.Tuple); ok && len(pair) == 2 {
		key, err := host.PlainString(pair[1])
		if err != nil {
			return err
		}
		a.key = stateref.StringKey(key)
		v = pair[0]
	}
	name, err := host.PlainString(v)
	a.name = cmp.Or(name, ir.DefaultAlias)
	return err
}

// claimProvider returns a new provider, or the one that was declared in the same way.
func (ps *Providers) claimProvider(name providerName, constraint string, parallelism int, config []host.Keyword) (*Provider, error) {
	p := ps.aliases[name]
	switch {
	case p == nil:
		p = ps.add(name.source, constraint, name.alias)
	case p.implied:
		// The library is loaded already, and must also meet this constraint.
		if _, err := ps.libraries.Resolve(ps.ctx, name.source, constraint); err != nil {
			return nil, err
		}
		p.implied = false
		p.constraint = constraint
		p.body.SetAll(config)
	case p.constraint == constraint && p.ir.Parallelism == parallelism && ps.h.SameKeywords(p.pending, config):
		p.register()
		return p, nil
	default:
		d := problem.Errorf("duplicate-provider", "%s is declared twice, in different ways", p.ir)
		d.Related = []diag.Note{{Pos: p.ir.Pos, Text: "first declared here"}}
		return nil, d.WithHint("Give one an alias=, or declare it once and pass it where it is needed.")
	}
	p.pending = config
	p.ir.Pos = ps.h.Late.Pos()
	p.ir.Parallelism = parallelism
	p.register()
	return p, nil
}

func parallelism(settings *starlark.Dict) (int, error) {
	limit := 0
	for key, v := range settings.Entries() {
		limit, _ = starlark.AsInt32(v)
		if key != starlark.String("parallelism") || limit < 1 && v != starlark.None {
			return 0, problem.Errorf("bad-lifecycle", "a provider's lifecycle has one key, parallelism, which is a plain int of 1 or more")
		}
	}
	return limit, nil
}

// Default returns the script's unaliased provider of a source. If there is
// none yet it adds one without config, which the script may still declare.
func (ps *Providers) Default(source, constraint string) (ir.ProviderID, error) {
	p := ps.aliases[providerName{source, ir.DefaultAlias}]
	if p == nil {
		p = ps.add(source, constraint, ir.DefaultAlias)
		p.implied = true
	}
	if err := p.Await(); err != nil {
		return 0, err
	}
	_, err := ps.libraries.Resolve(ps.ctx, source, constraint)
	return p.id, err
}
