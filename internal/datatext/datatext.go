// Package datatext reads YAML and TOML, and writes YAML. Var files and a script's yaml and
// toml modules share it, so the same text has the same meaning in both.
//
// Start with [YAML] or [TOML]. Nothing is rewritten silently: an account ID keeps its leading
// zero, a date stays text, a long integer keeps its digits, and a repeated key or an unknown
// tag is an error. A caller that needs positions starts with [ParseYAML] or [DecodeTOML].
package datatext

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/limit"
)

// YAML returns the value of the one document in text, or null if it has none.
func YAML(text string) (cty.Value, error) {
	root, err := ParseYAML(text)
	if err != nil {
		return cty.NilVal, withSlips(err, ".yaml", text)
	}
	return fromYAML(root)
}

// YAMLDocuments returns a tuple with the value of each document that is not empty.
func YAMLDocuments(text string) (cty.Value, error) {
	roots, err := parseDocuments(text)
	if err != nil {
		return cty.NilVal, withSlips(err, ".yaml", text)
	}
	return toTuple(roots)
}

// TOML returns the object that text describes.
func TOML(text string) (cty.Value, error) {
	root, err := DecodeTOML(text)
	if err != nil {
		return cty.NilVal, withSlips(err, ".toml", text)
	}
	v, err := toObject(root)
	if err != nil {
		return cty.NilVal, err
	}
	return v, limit.Check(v)
}

func withSlips(err error, format, text string) error {
	for _, slip := range Slips(format, text) {
		err = fmt.Errorf("%w (%s)", err, slip.Error())
	}
	return err
}
