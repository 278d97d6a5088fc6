package lookup

import (
	"cmp"
	"strings"

	star "go.starlark.net/syntax"
)

// A Param is a parameter of a composite.
type Param struct {
	Name string
	// Type is empty where the text does not tell it.
	Type        string
	Description string
	// Default is as it was written, or masked if it is a secret. It is empty if there is none.
	Default              string
	Sensitive, Ephemeral bool
	// Rules are the other options as they were written, such as "min=1".
	Rules []string
}

// Required reports whether a call must give p.
func (p Param) Required() bool { return p.Default == "" }

// Label returns p as it stands in a signature.
func (p Param) Label() string {
	if p.Required() {
		return p.Name
	}
	return p.Name + "=" + p.Default
}

// Traits words what is known of p, other than its type and that it is required.
func (p Param) Traits() []string {
	var traits []string
	if p.Sensitive {
		traits = append(traits, "sensitive")
	}
	if p.Ephemeral {
		traits = append(traits, "ephemeral")
	}
	if !p.Required() {
		traits = append(traits, "default "+p.Default)
	}
	return append(traits, p.Rules...)
}

// Summary gives the type and all traits in a line, such as "number, default 1, min=1".
func (p Param) Summary() string {
	words := []string{cmp.Or(p.Type, "any")}
	if p.Required() {
		words = append(words, "required")
	}
	return strings.Join(append(words, p.Traits()...), ", ")
}

func (p *Param) hideSecret() {
	if (p.Sensitive || p.Ephemeral) && !p.Required() && p.Default != "None" {
		p.Default = "(sensitive value)"
	}
}

// readOptions reads one value of inputs=, which is a type or a dict of input's options.
// It reports whether the text told all of them.
func (s *source) readOptions(p *Param, value star.Node) bool {
	if typ, ok := stringOf(value); ok {
		p.Type = typ
		return true
	}
	options, whole := entries(value)
	// Without type=, the type is that of the default, or else what the rules imply.
	var ofDefault star.Node
	ofRules := "string"
	var typed bool
	for _, option := range options {
		value := s.follow(option.value)
		switch option.name {
		case "type":
			p.Type, typed = stringOf(value)
			whole = whole && typed
		case "description":
			if text, ok := stringOf(value); ok {
				p.Description = text
			}
		case "default":
			p.Default = s.text(option.value)
			ofDefault = value
		case "sensitive":
			p.Sensitive = !isName(value, "False")
		case "ephemeral":
			p.Ephemeral = !isName(value, "False")
		default:
			p.Rules = append(p.Rules, option.name+"="+s.text(option.value))
			ofRules = typeByRule(option.name, value, ofRules)
		}
	}
	switch {
	case typed || !whole:
	case ofDefault != nil && !isName(ofDefault, "None"):
		p.Type = literalType(ofDefault)
	default:
		p.Type = ofRules
	}
	return whole
}

func typeByRule(rule string, value star.Node, otherwise string) string {
	switch rule {
	case "min", "max", "integer":
		return "number"
	case "enum":
		return itemType(value)
	}
	return otherwise
}

// literalType returns the type that a default stands for, or "" if its text does not tell.
func literalType(n star.Node) string {
	switch n := n.(type) {
	case *star.Literal:
		if n.Token == star.INT || n.Token == star.FLOAT {
			return "number"
		}
		return "string"
	case *star.Ident:
		if n.Name == "True" || n.Name == "False" {
			return "bool"
		}
	case *star.ListExpr:
		if item := itemType(n); item != "" {
			return "list(" + item + ")"
		}
	}
	return ""
}

// itemType returns the type that all items of a list literal have, or "".
func itemType(n star.Node) string {
	list, ok := n.(*star.ListExpr)
	if !ok {
		return ""
	}
	typ := "any"
	for i, item := range list.List {
		next := literalType(item)
		if i > 0 && next != typ {
			return ""
		}
		typ = next
	}
	return typ
}
