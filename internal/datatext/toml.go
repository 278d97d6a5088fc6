package datatext

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/engine/engine/internal/limit"
)

// DecodeTOML returns the root table of text. The error is a [*Fault].
func DecodeTOML(text string) (map[string]any, error) {
	if err := checkKeyDepth(text); err != nil {
		return nil, err
	}
	data := []byte(text)
	var p unstable.Parser
	p.Reset(data)
	root, err := tableReader{&p}.document()
	if err == nil {
		return root, nil
	}
	fault := &Fault{Reason: strings.TrimPrefix(err.Error(), "toml: ")}
	if bad, ok := errors.AsType[*unstable.ParserError](err); ok {
		// The highlight is a part of data, so the room after it tells where it starts.
		before := text[:min(cap(data)-cap(bad.Highlight), len(text))]
		fault.Line = strings.Count(before, "\n") + 1
		fault.Col = len(before) - strings.LastIndexByte(before, '\n')
	}
	if strings.Contains(fault.Reason, "strconv.") { // which quotes the number, and that may be a secret
		fault.Reason = "the number is malformed or out of range"
	}
	return nil, fault
}

// checkKeyDepth bounds dotted keys. The parser limits only brackets.
func checkKeyDepth(text string) error {
	var p unstable.Parser
	p.Reset([]byte(text))
	for p.NextExpression() {
		if keyDepth(p.Expression()) > limit.Nesting {
			return &Fault{Reason: fmt.Sprintf("a dotted key is over the nesting limit of %d", limit.Nesting)}
		}
	}
	return nil // decoding reports what does not parse
}

// keyDepth counts the parts of the keys on the way to the deepest value in n.
func keyDepth(n *unstable.Node) int {
	parts := 0
	below := 0
	for it := n.Children(); it.Next(); {
		if it.Node().Kind == unstable.Key {
			parts++
		} else {
			below = max(below, keyDepth(it.Node()))
		}
	}
	return parts + below
}
