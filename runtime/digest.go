package runtime

import (
	"crypto/sha256"
	"encoding/base64"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/typecheck"
)

// digest hashes a known, unmarked value with some labels. A list and a tuple of
// the same elements hash alike, as do a map and an object.
func digest(v cty.Value, labels ...string) string {
	var text []byte
	for _, label := range labels {
		text = strconv.AppendQuote(text, label)
	}
	sum := sha256.Sum256(appendValue(text, v))
	return base64.RawStdEncoding.EncodeToString(sum[:18])
}

func appendValue(text []byte, v cty.Value) []byte {
	switch ty := v.Type(); {
	case !v.IsKnown():
		return append(text, '?')
	case v.IsNull():
		return append(text, '~')
	case ty == cty.String:
		return append(append(strconv.AppendInt(append(text, 's'), int64(len(v.AsString())), 10), ':'), v.AsString()...)
	case ty == cty.Number:
		return append(v.AsBigFloat().Append(append(text, 'n'), 'f', -1), ';')
	case ty == cty.Bool:
		return strconv.AppendBool(text, v.True())
	case ty.IsObjectType() || ty.IsMapType():
		text = append(text, '{')
		for key, elem := range v.Elements() {
			text = appendValue(appendValue(text, key), elem)
		}
		return append(text, '}')
	}
	text = append(text, '[')
	for _, elem := range v.Elements() {
		text = appendValue(text, elem)
	}
	return append(text, ']')
}

// applied digests all that decides what an instance should be.
func applied(s *site, c *conn, config cty.Value) string {
	bare, sensitive := typecheck.Unmark(withoutEphemeral(s.schema.Block.ClearWriteOnly(config)))
	labels := []string{c.digest, s.typ, strconv.FormatBool(s.node.Lifecycle.IgnoreAll)}
	for _, p := range sensitive {
		labels = append(labels, "sensitive "+p.String())
	}
	for _, p := range s.node.Lifecycle.IgnoreChanges {
		labels = append(labels, "ignore "+p.String())
	}
	return digest(bare, labels...)
}
