package provider

import (
	"context"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/digest"
	"github.com/engine/engine/runtime/internal/marks"
	"github.com/engine/engine/runtime/internal/report"
)

// A Client is a provider with one config. It is configured at its first call.
type Client struct {
	provider *Provider
	config   cty.Value
	digest   string
	// configured configures the provider once. instance also logs the warnings of that, once.
	configured, instance func() (libraries.Provider, error)
	// held, unless it is nil, takes the diagnostics of calls, and the log gets no warning.
	held  *libraries.Diagnostics
	quiet bool
}

// Client returns the client for a wholly known config.
func (p *Provider) Client(config cty.Value) *Client {
	p.mu.Lock()
	defer p.mu.Unlock()
	value := quick.Unmarked(config)
	for _, c := range p.clients {
		if c.config.RawEquals(value) {
			return c
		}
	}
	lasting := quick.Unmarked(marks.WithoutEphemeral(config))
	c := &Client{provider: p, config: value, digest: digest.Of(lasting, p.Decl.Library.Source, p.Decl.Library.Digest)}
	var said libraries.Diagnostics
	c.configured = sync.OnceValues(func() (libraries.Provider, error) { return c.configure(&said) })
	c.instance = sync.OnceValues(func() (libraries.Provider, error) {
		instance, err := c.configured()
		_ = p.pool.log.FromProvider(p.Origin(), said) // err has its errors already
		return instance, err
	})
	p.clients = append(p.clients, c)
	return c
}

func (c *Client) configure(said *libraries.Diagnostics) (libraries.Provider, error) {
	instance, err := c.provider.unconfiguredInstance()
	if err != nil {
		return nil, err
	}
	call := func(ctx context.Context, p libraries.Provider) libraries.Diagnostics {
		diags := p.ValidateConfig(ctx, c.config)
		if diags.Failed() {
			return diags
		}
		return append(diags, p.Configure(ctx, c.config)...)
	}
	return instance, c.provider.invoke(instance, c.provider.Origin, withoutWarnings(keeping(call, said)))
}

// Digest covers the provider's package, and its config without the ephemeral parts.
func (c *Client) Digest() string { return c.digest }

// ConfigDigest covers the whole config, and nothing else.
func (c *Client) ConfigDigest() string { return digest.Of(c.config) }

// Context ends when the provider's calls should.
func (c *Client) Context() context.Context { return c.provider.pool.ctx }

// Start starts and configures the provider, unless that has been done.
func (c *Client) Start() error {
	_, err := c.instance()
	return err
}

// Quiet returns a client for the same instance that drops the warnings of its calls.
func (c *Client) Quiet() *Client {
	quiet := *c
	quiet.quiet = true
	return &quiet
}

// Call makes one call, and reports its diagnostics at what at returns.
func (c *Client) Call(at func() report.Origin, call Call) error {
	instance, err := c.instance()
	if err != nil {
		return err
	}
	if c.quiet {
		call = withoutWarnings(call)
	}
	if c.held != nil {
		call = withoutWarnings(keeping(call, c.held))
	}
	return c.provider.invoke(instance, at, call)
}

func withoutWarnings(call Call) Call {
	return func(ctx context.Context, p libraries.Provider) libraries.Diagnostics {
		return slices.DeleteFunc(call(ctx, p), func(d libraries.Diagnostic) bool { return d.Warning })
	}
}
