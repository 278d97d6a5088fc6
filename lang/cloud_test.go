package lang_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/std"
	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// cloud is a library that has only schemas, with one of each shape that real ones have.
type cloud struct {
	source string
	config *typecheck.Block
}

type attributes = map[string]*typecheck.Attribute

func optional(ty cty.Type) *typecheck.Attribute {
	return &typecheck.Attribute{Type: ty, Optional: true}
}

func required(ty cty.Type) *typecheck.Attribute {
	return &typecheck.Attribute{Type: ty, Required: true}
}

func computed(ty cty.Type) *typecheck.Attribute {
	return &typecheck.Attribute{Type: ty, Computed: true}
}

func blocks(maxItems int, fields attributes, children map[string]*typecheck.Nested) *typecheck.Nested {
	return &typecheck.Nested{Nesting: typecheck.NestList, MaxItems: maxItems, Block: &typecheck.Block{Attributes: fields, Blocks: children}}
}

var cloudTypes = map[stateref.Kind]map[string]*typecheck.Block{
	stateref.Resource: {
		"cloud_net": {Attributes: attributes{
			"id": computed(cty.String), "zones": computed(cty.List(cty.String)), "ready": computed(cty.Bool),
			"cidr": required(cty.String), "tags": optional(cty.Map(cty.String)),
		}},
		"cloud_box": {
			Attributes: attributes{
				"id": computed(cty.String), "name": optional(cty.String), "net": optional(cty.String), "size": optional(cty.Number),
				"from": optional(cty.String), "lifecycle": optional(cty.String), "any": optional(cty.DynamicPseudoType),
				"tags": optional(cty.Map(cty.String)), "ports": optional(cty.List(cty.Number)),
				"password":    {Type: cty.String, Optional: true, Sensitive: true},
				"password_wo": {Type: cty.String, Optional: true, WriteOnly: true},
				"ingress":     optional(cty.Set(cty.Object(map[string]cty.Type{"port": cty.Number, "note": cty.String}))),
			},
			Blocks: map[string]*typecheck.Nested{
				"metadata": blocks(1, attributes{"name": optional(cty.String), "labels": optional(cty.Map(cty.String)), "uid": computed(cty.String)}, nil),
				"spec": blocks(1, attributes{"replicas": optional(cty.Number)}, map[string]*typecheck.Nested{
					"container": blocks(0, attributes{"image": required(cty.String)}, map[string]*typecheck.Nested{
						"env": blocks(0, attributes{"name": required(cty.String)}, nil),
					}),
				}),
			},
		},
	},
	stateref.Data: {
		"cloud_image": {
			Attributes: attributes{"id": computed(cty.String), "name": optional(cty.String)},
			Blocks:     map[string]*typecheck.Nested{"filter": blocks(0, attributes{"name": required(cty.String)}, nil)},
		},
	},
	stateref.Action:    {"cloud_run": {Attributes: attributes{"id": computed(cty.String), "command": optional(cty.String)}}},
	stateref.Ephemeral: {"cloud_token": {Attributes: attributes{"id": computed(cty.String)}}},
}

func (c cloud) Info() libraries.Info                               { return libraries.Info{Source: c.source, Version: "1.2.3"} }
func (c cloud) Catalog(context.Context) (libraries.Catalog, error) { return c, nil }
func (c cloud) Config() *typecheck.Block                           { return c.config }
func (cloud) Meta() *typecheck.Block                               { return nil }
func (cloud) Types(kind stateref.Kind) []string                    { return slices.Sorted(maps.Keys(cloudTypes[kind])) }

func (cloud) Open(context.Context) (libraries.Provider, error) {
	return nil, errors.New("compiling must not start a provider")
}

func (cloud) Schema(kind stateref.Kind, name string) (*libraries.Schema, error) {
	if block := cloudTypes[kind][name]; block != nil {
		return &libraries.Schema{Block: block}, nil
	}
	return nil, nil
}

func (cloud) Functions() map[string]*libraries.Function {
	return map[string]*libraries.Function{"shout": {Params: []libraries.Param{{Name: "text", Type: cty.String}}, Returns: cty.String}}
}

// resolver finds std, "cloud", and "strict", which is cloud with a required config.
type resolver struct{}

func (resolver) Resolve(_ context.Context, source, _ string) (libraries.Library, error) {
	switch source {
	case libraries.StdSource:
		return std.New("."), nil
	case "hashicorp/cloud":
		return cloud{source, &typecheck.Block{
			Attributes: attributes{"region": optional(cty.String), "token": optional(cty.String)},
			Blocks:     map[string]*typecheck.Nested{"default_tags": blocks(1, attributes{"tags": optional(cty.Map(cty.String))}, nil)},
		}}, nil
	case "hashicorp/strict":
		return cloud{source, &typecheck.Block{Attributes: attributes{"account": required(cty.String)}}}, nil
	}
	return nil, fmt.Errorf("there is no provider %s", source)
}
