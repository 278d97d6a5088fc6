package node

import (
	"cmp"
	"path"
	"slices"

	"go.starlark.net/starlark"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/internal/front"
	"github.com/engine/engine/lang/internal/late"
	"github.com/engine/engine/lang/internal/script/body"
	"github.com/engine/engine/lang/internal/script/host"
	"github.com/engine/engine/lang/internal/script/problem"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/stateref"
)

// A Provider is one configuration of a library.
type Provider struct {
	host.Handle
	h         *host.Host
	providers *Providers

	id         ir.ProviderID // zero until it is used, for std
	ir         *ir.Provider
	source     string
	constraint string
	// implied says that a module needed it before the script declared it.
	implied bool
	// pending is the config of the declaration, which waits for the schema.
	pending []host.Keyword

	// loaded is closed when library or loadErr is set.
	loaded  chan struct{}
	library *front.Library
	loadErr error

	// These are set by Await.
	schema body.Schema
	body   *body.Body
	types  *typeIndex

	kinds map[stateref.Kind]*catalog
	// prefix comes before the name of each resource that is declared from here on.
	prefix string
}

var providerFields = []string{
	"__alias__", "__dict__", "__kind__", "__name__", "__source__", "__type__", "__version__",
	"action", "data", "ephemeral", "fn", "resource", "set_prefix",
}

// register adds the provider to the Program, and begins to load it.
func (p *Provider) register() ir.ProviderID {
	if p.id == 0 {
		p.providers.start(p)
	}
	return p.id
}

// Await waits for the library, and then checks the config of the declaration.
func (p *Provider) Await() error {
	if p.body != nil {
		return nil
	}
	p.register()
	<-p.loaded
	if p.loadErr != nil {
		return problem.Locate(p.loadErr, p.ir.Pos)
	}
	p.ir.Library = p.library.Info
	p.types = &typeIndex{catalog: p.library.Catalog, providerName: p.Name()}
	p.schema = body.Schema{Block: p.library.Catalog.Config()}
	p.body = body.New(p.h, p.providers.nodes.cache, p.schema.Block, body.Owner{Value: p, Label: p.label})
	p.body.SetAll(p.pending)
	return nil
}

// ID returns the provider's ID in the Program, once [Provider.Await] has returned.
func (p *Provider) ID() ir.ProviderID { return p.id }

// Alias tells the configurations of one library apart.
func (p *Provider) Alias() string { return p.ir.Alias }

// Prefix returns what set_prefix last gave it.
func (p *Provider) Prefix() string { return p.prefix }

// Name is the last part of the source, such as "aws".
func (p *Provider) Name() string { return path.Base(p.source) }

func (p *Provider) label() string         { return p.ir.String() }
func (p *Provider) String() string        { return "<" + p.label() + ">" }
func (*Provider) Type() string            { return "provider" }
func (p *Provider) Hash() (uint32, error) { return starlark.String(p.label()).Hash() }

func (p *Provider) AttrNames() []string {
	if p.Await() != nil {
		return providerFields
	}
	return slices.Concat(providerFields, p.schema.MemberNames())
}

func (p *Provider) Attr(name string) (starlark.Value, error) {
	if err := p.Await(); err != nil {
		if p.providers.excuse(err) {
			p.providers.lacking = true
			return p.h.Broken(), nil
		}
		return nil, late.Hard(err)
	}
	switch kind := stateref.Kind(name); name {
	case "resource", "data", "action", "ephemeral":
		if p.kinds[kind] == nil {
			p.kinds[kind] = &catalog{provider: p, kind: kind, types: map[string]*nodeType{}}
		}
		return p.kinds[kind], nil
	case "fn":
		return &functions{provider: p}, nil
	case "set_prefix":
		return late.Builtin(name, p.setPrefix), nil
	case "__alias__", "__name__":
		return starlark.String(p.ir.Alias), nil
	case "__dict__":
		return p.body.Dict(), nil
	case "__kind__":
		return starlark.String(p.Type()), nil
	case "__source__":
		return starlark.String(p.source), nil
	case "__type__":
		return starlark.String(p.Name()), nil
	case "__version__":
		return starlark.String(p.library.Info.Version), nil
	}
	return p.setting(name)
}

// setting reads the config as the script has set it.
func (p *Provider) setting(name string) (starlark.Value, error) {
	if p.schema.Declares(host.Unescape(name, p.schema.Declares)) {
		return p.body.Read(name, p.h.Late.Assigning(p))
	}
	d := problem.Errorf("no-field", "%s has no field %q", p.label(), name)
	d.Hint = cmp.Or(p.types.whereIs(name), problem.Suggest(name, p.AttrNames(), "Types are under .resource, .data, .action and .ephemeral."))
	return p.h.NoField(name, d)
}

func (p *Provider) SetField(name string, v starlark.Value) error {
	if err := p.Await(); err != nil {
		if p.providers.excuse(err) {
			return nil
		}
		return err
	}
	return p.body.SetField(name, v)
}

func (p *Provider) AttrToUpdate(name string) (starlark.Value, error) {
	if slices.Contains(providerFields, name) || p.Await() != nil {
		return p.Attr(name)
	}
	return p.body.AttrToUpdate(name)
}

func (p *Provider) setPrefix(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var prefix string
	if err := starlark.UnpackPositionalArgs("set_prefix", args, kwargs, 1, &prefix); err != nil {
		return nil, err
	}
	if prefix != "" && !stateref.ValidName(prefix) {
		return nil, problem.Errorf("bad-name", "%q is not a valid prefix: it must be letters, digits, _ and -", prefix)
	}
	if err := p.h.Late.Effect("set a prefix"); err != nil {
		return nil, err
	}
	p.prefix = prefix
	return starlark.None, nil
}

// Finish writes the config to the Program, and returns what it lacks, with the nodes that need it.
func (p *Provider) Finish() diag.List {
	const shown = 10
	lowered := p.body.Lower()
	p.ir.Args = lowered.Args
	list := p.body.Missing(lowered, p.ir.Pos, nil)
	for _, d := range list {
		for _, n := range p.h.Program.Nodes {
			if n.Provider == p.id && len(d.Related) < shown {
				d.Related = append(d.Related, diag.Note{Pos: n.Pos, Text: "needed by " + p.h.Program.Address(n, nil).String()})
			}
		}
	}
	return list
}

// Faults returns the problems that assignments to the config have had.
func (p *Provider) Faults() diag.List { return p.body.Faults() }

// PrepareExport writes the config, as it is now, to the Program.
func (p *Provider) PrepareExport() { p.ir.Args = p.body.Lower().Args }
