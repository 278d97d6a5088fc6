package plugin

import (
	"context"
	"maps"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/plugin/internal/wire"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// schemas is all that a provider says about itself, with each type still encoded.
type schemas struct {
	Protocol   int
	Reply      wire.SchemaReply
	Identities map[string]wire.IdentitySchema
}

// size returns how many bytes the encoded schemas of the types take.
func (s *schemas) size() (total int) {
	for _, types := range []map[string]wire.Encoded{s.Reply.Resources, s.Reply.Data, s.Reply.Ephemerals} {
		for _, encoded := range types {
			total += len(encoded)
		}
	}
	return total
}

func askForSchemas(ctx context.Context, conn wire.Conn) (*schemas, error) {
	reply, err := wire.FetchSchemas(ctx, conn)
	if err != nil {
		return nil, err
	}
	identities, err := wire.GetIdentitySchemas.Call(ctx, conn, wire.Empty{})
	if err != nil && status.Code(err) != codes.Unimplemented {
		return nil, err
	}
	for _, d := range diagnostics(append(reply.Diagnostics, identities.Diagnostics...)) {
		if !d.Warning {
			return nil, diag.Failf("provider-schema", "%s", d.Summary+": "+d.Detail)
		}
	}
	reply.Diagnostics = nil
	return &schemas{Protocol: conn.Version, Reply: reply, Identities: identities.Schemas}, nil
}

// A catalog decodes each type's schema when it is first asked for.
type catalog struct {
	all          *schemas
	config, meta *typecheck.Block
	functions    map[string]*libraries.Function
	actions      map[string]wire.Encoded
	decoded      sync.Map // typeKey to *libraries.Schema
	decoding     sync.Mutex
	// onUse, if set, is called before a type's schema is decoded.
	onUse func(*catalog)
}

type typeKey struct {
	kind stateref.Kind
	name string
}

func newCatalog(all *schemas) (*catalog, error) {
	c := &catalog{all: all, functions: map[string]*libraries.Function{}, actions: map[string]wire.Encoded{}}
	for name, action := range all.Reply.Actions {
		c.actions[name] = action.Schema
	}
	config, err := decodeSchema(all.Protocol, all.Reply.Provider)
	if err != nil {
		return nil, err
	}
	c.config = config.Block
	if len(all.Reply.Meta) > 0 {
		meta, err := decodeSchema(all.Protocol, all.Reply.Meta)
		if err != nil {
			return nil, err
		}
		c.meta = meta.Block
	}
	for name, f := range all.Reply.Functions {
		c.functions[name], err = convertFunction(f)
		if err != nil {
			return nil, diag.Failf("provider-schema", "function %s: %w", name, err)
		}
	}
	return c, nil
}

func (c *catalog) Config() *typecheck.Block                  { return c.config }
func (c *catalog) Meta() *typecheck.Block                    { return c.meta }
func (c *catalog) Functions() map[string]*libraries.Function { return c.functions }

func (c *catalog) Types(kind stateref.Kind) []string {
	return slices.Sorted(maps.Keys(c.encoded(kind)))
}

func (c *catalog) encoded(kind stateref.Kind) map[string]wire.Encoded {
	switch kind {
	case stateref.Resource:
		return c.all.Reply.Resources
	case stateref.Data:
		return c.all.Reply.Data
	case stateref.Action:
		return c.actions
	case stateref.Ephemeral:
		return c.all.Reply.Ephemerals
	}
	return nil
}

func (c *catalog) Schema(kind stateref.Kind, name string) (*libraries.Schema, error) {
	key := typeKey{kind, name}
	if known, ok := c.decoded.Load(key); ok {
		return known.(*libraries.Schema), nil
	}
	data, ok := c.encoded(kind)[name]
	if !ok {
		return nil, nil
	}
	c.decoding.Lock()
	defer c.decoding.Unlock()
	if known, ok := c.decoded.Load(key); ok {
		return known.(*libraries.Schema), nil
	}
	if c.onUse != nil {
		c.onUse(c)
	}
	schema, err := decodeSchema(c.all.Protocol, data)
	if identity, ok := c.all.Identities[name]; ok && err == nil && kind == stateref.Resource {
		schema.IdentityVersion = identity.Version
		schema.Identity, err = convertIdentity(identity)
	}
	if err != nil {
		return nil, diag.Failf("provider-schema", "the provider's schema for %s is bad: %w", name, err)
	}
	c.decoded.Store(key, schema)
	return schema, nil
}
