package cfg

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/inputs"
)

func yamlVars(file, text string) (inputs.Map, error) {
	root, err := parseYAML(text)
	if err != nil {
		return nil, badYAML(diag.Pos{File: file}, err)
	}
	keepSpelling(root)
	if err := checkYAML(file, root); err != nil {
		return nil, err
	}
	var values map[string]any
	if err := root.Decode(&values); err != nil {
		return nil, badYAML(diag.Pos{File: file}, err)
	}
	written := map[string]inputs.Given{}
	for i := 0; i+1 < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		g := inputs.Given{Origin: yamlPos(file, key)}
		if value.Kind == yaml.ScalarNode && value.ShortTag() != "!!null" {
			g.Text = value.Value
		}
		written[key.Value] = g
	}
	given := inputs.Map{}
	for name, raw := range values {
		g := written[name]
		g.Origin.File = file // a merged key is written elsewhere
		if g.Value, err = toValue(raw); err != nil {
			return nil, badValue(g.Origin, name, err)
		}
		given[name] = g
	}
	return given, nil
}

func parseYAML(text string) (root *yaml.Node, err error) {
	var doc, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return &doc, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].ShortTag() != "!!null") {
		return nil, errors.New("it holds more than one document")
	}
	if root = doc.Content[0]; root.Kind != yaml.MappingNode && root.ShortTag() != "!!null" {
		return nil, errors.New("it must be a mapping, with one name: value a line")
	}
	return root, nil
}

func yamlPos(file string, n *yaml.Node) diag.Pos {
	return diag.Pos{File: file, Line: int32(n.Line), Col: int32(n.Column)}
}

func badYAML(pos diag.Pos, err error) error {
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(reason, "unknown anchor") { // the parser quotes it, and it may be a password
		reason = "a value starts with * and names no anchor; put it in quotes"
	}
	return diag.Errorf(pos, "bad-var-file", "this is not a valid YAML var file: %s", reason)
}

// checkYAML refuses unquoted text that YAML takes for its own syntax. The decoder
// would drop it silently, or quote it in an error, and it may be a secret.
func checkYAML(file string, n *yaml.Node) error {
	for i, child := range n.Content {
		var fault string
		switch {
		case n.Kind == yaml.MappingNode && i%2 == 0 && cmp.Or(child.Alias, child).Kind != yaml.ScalarNode:
			fault = "a key must be text; put a value that starts with { in quotes"
		case child.Style&yaml.TaggedStyle != 0 && !hasPlainTag(child):
			fault = "this tag is not known or does not fit its value; put a value that starts with ! in quotes"
		case child.Anchor != "" && child.ShortTag() == "!!null" && child.Value == "":
			fault = "this anchor has no value; put a value that starts with & in quotes"
		}
		if fault != "" {
			return badYAML(yamlPos(file, child), errors.New(fault))
		}
		if err := checkYAML(file, child); err != nil {
			return err
		}
	}
	return nil
}

func hasPlainTag(n *yaml.Node) bool {
	switch n.ShortTag() {
	case "!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary":
		return n.Kind == yaml.ScalarNode && n.Decode(new(any)) == nil
	case "!!map", "!!seq":
		return n.Kind != yaml.ScalarNode
	}
	return false
}

// keepSpelling reads as strings the scalars that YAML would rewrite: keys, dates,
// and digits after a zero, such as an account ID, which it takes for octal.
func keepSpelling(n *yaml.Node) {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0 && child.ShortTag() != "!!merge"
		if child.Kind == yaml.ScalarNode && (isKey || child.ShortTag() == "!!timestamp" || hasLeadingZero(child.Value)) {
			child.Tag = "!!str"
		}
		keepSpelling(child)
	}
}

func hasLeadingZero(text string) bool {
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, "+-"), "0")
	return ok && allDigits(rest)
}
