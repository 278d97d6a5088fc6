package runtime

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries"
)

// A conn is a provider with one config. It starts at its first call.
type conn struct {
	*provider
	config   cty.Value
	digest   string
	instance func() (libraries.Provider, error)
}

// connect returns the conn for a wholly known config.
func (p *provider) connect(config cty.Value) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	value := plain(config)
	for _, c := range p.conns {
		if c.config.RawEquals(value) {
			return c
		}
	}
	c := &conn{provider: p, config: value, digest: digest(plain(withoutEphemeral(config)), p.Library.Source, p.Library.Digest)}
	c.instance = sync.OnceValues(c.configure)
	p.conns = append(p.conns, c)
	return c
}

func (c *conn) configure() (libraries.Provider, error) {
	c.mu.Lock()
	open := c.first
	if c.firstTaken {
		open = c.open
	}
	c.firstTaken = true
	c.mu.Unlock()
	instance, err := open()
	if err != nil {
		return nil, err
	}
	return instance, c.run.report(c.place(), c.guard(instance, func(p libraries.Provider) libraries.Diagnostics {
		diags := p.ValidateConfig(c.run.ctx, c.config)
		if diags.Failed() {
			return diags
		}
		return append(diags, p.Configure(c.run.ctx, c.config)...)
	}))
}

// call makes one call, and reports its diagnostics as belonging to s.
func (c *conn) call(s *site, call providerCall) error {
	instance, err := c.instance()
	if err != nil {
		return err
	}
	diags := c.guard(instance, call)
	if len(diags) == 0 {
		return nil
	}
	return c.run.report(s.place(), diags)
}
