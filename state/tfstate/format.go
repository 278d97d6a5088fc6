// Package tfstate converts to and from Terraform's state, version 4, and finds
// other stacks' state, whether Terraform or this engine wrote it.
package tfstate

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/stateref"
)

const (
	formatVersion = 4
	// defaultAlias is a binding's alias where Terraform has none.
	defaultAlias = "default"
	builtin      = "terraform.io/builtin/terraform"
)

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

// parseSteps reads names with optional keys, such as module.a["x"].provider["y"].
// Terraform quotes keys as HCL does, which is not how stateref does.
func parseSteps(text string) ([]stateref.Call, error) {
	bad := fmt.Errorf("%q is not a valid address", text)
	traversal, problems := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil, bad
	}
	var steps []stateref.Call
	for _, part := range traversal {
		switch part := part.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, stateref.Call{Name: part.Name})
		case hcl.TraverseAttr:
			steps = append(steps, stateref.Call{Name: part.Name})
		case hcl.TraverseIndex:
			last := &steps[len(steps)-1]
			key, ok := keyOf(part.Key)
			if !ok || !last.Key.IsZero() {
				return nil, bad
			}
			last.Key = key
		}
	}
	return steps, nil
}

func keyOf(v cty.Value) (stateref.Key, bool) {
	switch {
	case v.IsNull():
	case v.Type() == cty.String:
		return stateref.StringKey(v.AsString()), true
	case v.Type() == cty.Number:
		i, accuracy := v.AsBigFloat().Int64()
		return stateref.IntKey(int(i)), accuracy == big.Exact
	}
	return stateref.Key{}, false
}

// parseModule splits the leading module calls from the steps that follow.
func parseModule(text string) (m stateref.Module, rest []stateref.Call, err error) {
	if text == "" {
		return "", nil, nil
	}
	rest, err = parseSteps(text)
	for ; len(rest) >= 2 && rest[0] == (stateref.Call{Name: "module"}); rest = rest[2:] {
		if !stateref.ValidName(rest[1].Name) {
			return "", nil, errors.New("a module's name has characters other than letters, digits, _ and -")
		}
		m = m.Child(rest[1].Name, rest[1].Key)
	}
	return m, rest, err
}

func formatModule(m stateref.Module) string {
	var steps []string
	for _, c := range m.Calls() {
		key := c.Key.String()
		if text, ok := c.Key.Text(); ok {
			key = "[" + string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) + "]"
		}
		steps = append(steps, "module."+c.Name+key)
	}
	return strings.Join(steps, ".")
}
