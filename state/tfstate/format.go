// Package tfstate converts to and from Terraform's state, version 4, and finds
// other stacks' state, whether Terraform or this engine wrote it.
package tfstate

import "encoding/json"

const formatVersion = 4

type file struct {
	Version          int               `json:"version"`
	TerraformVersion string            `json:"terraform_version"`
	Serial           uint64            `json:"serial"`
	Lineage          string            `json:"lineage"`
	Outputs          map[string]output `json:"outputs"`
	Resources        []resource        `json:"resources"`
	Encryption       json.RawMessage   `json:"encryption_version,omitempty"`
}

type output struct {
	Value     json.RawMessage `json:"value"`
	Type      json.RawMessage `json:"type"`
	Sensitive bool            `json:"sensitive,omitempty"`
}

type resource struct {
	Module    string     `json:"module,omitempty"`
	Mode      string     `json:"mode"`
	Type      string     `json:"type"`
	Name      string     `json:"name"`
	Provider  string     `json:"provider,omitempty"`
	Instances []instance `json:"instances"`
}

type instance struct {
	Key                 json.RawMessage   `json:"index_key,omitempty"`
	Status              string            `json:"status,omitempty"`
	Deposed             string            `json:"deposed,omitempty"`
	Provider            string            `json:"provider,omitempty"` // OpenTofu's, with a key
	SchemaVersion       int64             `json:"schema_version"`
	Attributes          json.RawMessage   `json:"attributes,omitempty"`
	Flat                map[string]string `json:"attributes_flat,omitempty"`
	Sensitive           [][]step          `json:"sensitive_attributes"`
	IdentityVersion     int64             `json:"identity_schema_version,omitempty"`
	Identity            json.RawMessage   `json:"identity,omitempty"`
	Private             []byte            `json:"private,omitempty"`
	Dependencies        []string          `json:"dependencies,omitempty"`
	CreateBeforeDestroy bool              `json:"create_before_destroy,omitempty"`
	SkipDestroy         bool              `json:"skip_destroy,omitempty"` // OpenTofu's
}

// A step's Value is a name for "get_attr", and a typedKey for "index".
type step struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

type typedKey struct {
	Value json.RawMessage `json:"value"`
	Type  json.RawMessage `json:"type"`
}
