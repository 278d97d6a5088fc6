package cfg

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/inputs"
	"github.com/engine/engine/internal/textfile"
)

var varFormats = map[string]func(file, text string) (inputs.Map, error){
	".toml":   tomlVars,
	".json":   jsonVars,
	".yaml":   yamlVars,
	".yml":    yamlVars,
	".tfvars": tfVars,
}

// readVarFile reads file, which is absolute or relative to dir.
func readVarFile(dir, file string) (inputs.Map, error) {
	path, name := file, filepath.ToSlash(file)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	format := strings.ToLower(filepath.Ext(file))
	parse := varFormats[format]
	if parse == nil {
		return nil, diag.Errorf(diag.Pos{File: name}, "bad-var-file", "the file's name does not tell its format").
			WithHint("End it in .toml, .json, .yaml, .yml or .tfvars.")
	}
	text, err := textfile.ReadAs(path, name)
	if err != nil {
		return nil, err
	}
	given, err := parse(name, text)
	return given, noteSlips(err, format, name, text)
}

func tomlVars(file, text string) (inputs.Map, error) {
	doc, err := parseTOML(file, text)
	if err != nil {
		return nil, err
	}
	return doc.inputs(doc.values, "")
}

func jsonVars(file, text string) (inputs.Map, error) {
	if err := inputs.CheckNesting(text); err != nil {
		return nil, diag.Errorf(diag.Pos{File: file}, "bad-var-file", "%v", err)
	}
	f, problems := hcljson.Parse([]byte(text), file)
	return bodyVars(f, text, problems)
}

func tfVars(file, text string) (inputs.Map, error) {
	if err := inputs.CheckNesting(text); err != nil {
		return nil, diag.Errorf(diag.Pos{File: file}, "bad-var-file", "%v", err)
	}
	f, problems := hclsyntax.ParseConfig([]byte(text+"\n"), file, hcl.InitialPos) // a heredoc needs the newline
	return bodyVars(f, text, problems)
}

func bodyVars(f *hcl.File, text string, problems hcl.Diagnostics) (inputs.Map, error) {
	if problems.HasErrors() {
		return nil, fromHCL(problems[:1]) // the rest follow from the first
	}
	attrs, problems := f.Body.JustAttributes()
	given := inputs.Map{}
	for name, a := range attrs {
		v, more := a.Expr.Value(nil)
		problems = append(problems, more...)
		g := inputs.Given{Value: v, Origin: hclPos(&a.NameRange)}
		if r := a.Expr.Range(); v.Type() == cty.Number && decimal.MatchString(text[r.Start.Byte:r.End.Byte]) {
			g.Text = text[r.Start.Byte:r.End.Byte]
		}
		given[name] = g
	}
	return given, fromHCL(problems)
}

// fromHCL leaves out HCL's details, which may quote a secret.
func fromHCL(problems hcl.Diagnostics) error {
	var list diag.List
	for _, p := range problems {
		list = append(list, diag.Errorf(hclPos(p.Subject), "bad-var-file", "%s", p.Summary).
			WithHint("A var file gives each name one constant value, with text in straight double quotes."))
	}
	return list.Err()
}

func hclPos(r *hcl.Range) diag.Pos {
	if r == nil {
		return diag.Pos{}
	}
	return diag.Pos{File: r.Filename, Line: int32(r.Start.Line), Col: int32(r.Start.Column)}
}

var (
	decimal     = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9]+$`)
)

func yamlVars(file, text string) (inputs.Map, error) {
	root, values, err := decodeYAML(text)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: file}, "bad-var-file", "this is not a valid YAML var file: %s",
			strings.TrimPrefix(err.Error(), "yaml: "))
	}
	written := map[string]inputs.Given{}
	for i := 0; i+1 < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		g := inputs.Given{Origin: diag.Pos{File: file, Line: int32(key.Line), Col: int32(key.Column)}}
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

func decodeYAML(text string) (root *yaml.Node, values map[string]any, err error) {
	var doc, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return &doc, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].ShortTag() != "!!null") {
		return nil, nil, errors.New("it holds more than one document")
	}
	if root = doc.Content[0]; root.Kind != yaml.MappingNode && root.ShortTag() != "!!null" {
		return nil, nil, errors.New("it must be a mapping, with one name: value a line")
	}
	keepSpelling(root)
	err = root.Decode(&values)
	return root, values, err
}

// keepSpelling reads as strings the scalars that YAML would rewrite: keys, dates,
// and digits after a zero, such as an account ID, which it takes for octal.
func keepSpelling(n *yaml.Node) {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0 && child.ShortTag() != "!!merge"
		if child.Kind == yaml.ScalarNode && (isKey || child.ShortTag() == "!!timestamp" || leadingZero.MatchString(child.Value)) {
			child.Tag = "!!str"
		}
		keepSpelling(child)
	}
}
