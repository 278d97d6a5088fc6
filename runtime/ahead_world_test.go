package runtime_test

import (
	"context"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/testbed/fake"
	"github.com/engine/engine/typecheck"
)

// A witness stands before the fake library. It notes what a plan asks, and may spoil the answers.
type witness struct {
	*fake.Library
	// onRead, if set, gives the answer to each read in place of the true one.
	onRead func(ctx context.Context, r sighting, truth cty.Value) (cty.Value, libraries.Diagnostics)
	// onData, if set, is called when a data source is validated, as it is whether or not it is read.
	onData func(name string)
	// onLogin, if set, answers when a provider is configured.
	onLogin func(login string) libraries.Diagnostics

	mu    sync.Mutex
	reads map[sighting]int
	data  map[string]bool
}

// A sighting is the read of one object through one config.
type sighting struct{ address, id, name, login, meta string }

func newWitness(cloud *fake.Library) *witness {
	return &witness{Library: cloud, reads: map[sighting]int{}, data: map[string]bool{}}
}

func (w *witness) Open(ctx context.Context) (libraries.Provider, error) {
	p, err := w.Library.Open(ctx)
	return &witnessed{Provider: p, witness: w}, err
}

// Catalog adds a provider_meta, and the ephemeral fake_token, which is like fake_echo.
func (w *witness) Catalog(ctx context.Context) (libraries.Catalog, error) {
	catalog, err := w.Library.Catalog(ctx)
	return widerCatalog{catalog}, err
}

type widerCatalog struct{ libraries.Catalog }

func (c widerCatalog) Meta() *typecheck.Block { return c.Config() }

func (c widerCatalog) Types(kind stateref.Kind) []string {
	if kind == stateref.Ephemeral {
		return []string{"fake_token"}
	}
	return c.Catalog.Types(kind)
}

func (c widerCatalog) Schema(kind stateref.Kind, name string) (*libraries.Schema, error) {
	if kind == stateref.Ephemeral && name == "fake_token" {
		return c.Catalog.Schema(stateref.Data, "fake_echo")
	}
	return c.Catalog.Schema(kind, name)
}

// hasMet reports whether the plan has come to the data source of that name.
func (w *witness) hasMet(name string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.data[name]
}

type witnessed struct {
	libraries.Provider
	witness *witness
	login   string
	address stateref.Address
}

func (p *witnessed) For(address stateref.Address) libraries.Provider {
	return &witnessed{Provider: p.Provider, witness: p.witness, login: p.login, address: address}
}

func (p *witnessed) Configure(_ context.Context, config cty.Value) libraries.Diagnostics {
	p.login = brief(config.GetAttr("login"))
	if p.witness.onLogin == nil {
		return nil
	}
	return p.witness.onLogin(p.login)
}

func (p *witnessed) Validate(_ context.Context, kind stateref.Kind, _ string, _ cty.Value) libraries.Diagnostics {
	if kind != stateref.Data {
		return nil
	}
	if p.witness.onData != nil {
		p.witness.onData(p.address.Name)
	}
	p.witness.mu.Lock()
	defer p.witness.mu.Unlock()
	p.witness.data[p.address.Name] = true
	return nil
}

func (p *witnessed) OpenEphemeral(ctx context.Context, _ string, config cty.Value) (cty.Value, libraries.Lease, libraries.Diagnostics) {
	value, diags := p.ReadData(ctx, libraries.DataRequest{Config: config})
	return value, libraries.Lease{}, diags
}

func (*witnessed) CloseEphemeral(context.Context, string, libraries.Lease) libraries.Diagnostics {
	return nil
}

func (p *witnessed) Read(ctx context.Context, req libraries.ReadRequest) (libraries.Object, libraries.Diagnostics) {
	prior := req.Prior.Value
	r := sighting{p.address.String(), brief(prior.GetAttr("id")), brief(prior.GetAttr("name")), p.login, brief(req.Meta)}
	p.witness.mu.Lock()
	p.witness.reads[r]++
	p.witness.mu.Unlock()
	now, diags := p.Provider.Read(ctx, req)
	if p.witness.onRead != nil {
		now.Value, diags = p.witness.onRead(ctx, r, now.Value)
	}
	return now, diags
}

// resized returns an object that someone has changed behind the engine's back.
func resized(object cty.Value) cty.Value {
	fields := object.AsValueMap()
	fields["size"] = cty.NumberIntVal(7)
	return cty.ObjectVal(fields)
}
