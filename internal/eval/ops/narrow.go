package ops

import (
	"math/big"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"
)

// minNarrowed is the size from which a collection is worth narrowing.
const minNarrowed = 16

// Narrow returns a call with the result of the fn.* call c, but without the elements
// that cannot matter. A function converts and walks all of every argument, so a
// lookup for each of N instances in a collection of N would be quadratic.
func (c *Call) Narrow() *Call {
	if len(c.Args) == 0 {
		return c
	}
	top, marks := Top(c.Args[0])
	if !HoldsElements(top) || starlark.Len(top) < minNarrowed {
		return c
	}
	name := c.Text
	var first starlark.Value
	switch {
	case name == "length" && len(c.Args) == 1 && len(c.Kwargs) == 0:
		name, first = "tonumber", starlark.MakeInt(starlark.Len(top))
	case name == "element" && len(c.Args) == 2:
		first = onlyElement(top, c.Args[1])
	case name == "lookup" && len(c.Args) >= 2:
		first = onlyEntry(top, c.Args[1])
	}
	if first == nil {
		return c
	}
	narrow := c.clone()
	narrow.Text, narrow.Args[0] = name, Mark(first, marks)
	return narrow
}

// onlyElement relies on element wrapping around: any index finds the one that is left.
func onlyElement(list, index starlark.Value) starlark.Value {
	items, isList := list.(starlark.Indexable)
	top, _ := Top(index)
	n, isInt := top.(starlark.Int)
	if !isList || !isInt {
		return nil
	}
	i, ok := n.Int64()
	if !ok || i < 0 {
		return nil
	}
	return starlark.Tuple{items.Index(int(i % int64(items.Len())))}
}

func onlyEntry(from, key starlark.Value) starlark.Value {
	dict, ok := from.(*starlark.Dict)
	if !ok {
		return nil
	}
	narrow := new(starlark.Dict)
	top, _ := Top(key)
	if top == nil {
		return narrow
	}
	name, err := fieldName(top)
	if err != nil {
		return nil
	}
	for _, spelling := range spellings(dict, name) {
		if v, found, _ := dict.Get(spelling); found {
			_ = narrow.SetKey(spelling, v) // it was a key before
		}
	}
	return narrow
}

// spellings lists the keys of dict, and maybe others, that become name in cty.
func spellings(dict *starlark.Dict, name string) []starlark.Value {
	keys := []starlark.Value{starlark.String(name)}
	if n, ok := new(big.Int).SetString(name, 10); ok && n.String() == name {
		return append(keys, starlark.MakeBigInt(n))
	}
	if name == "true" || name == "false" {
		return append(keys, starlark.Bool(name == "true"))
	}
	if _, found, _ := dict.Get(keys[0]); found || !strings.ContainsFunc(name, hasOtherForms) {
		return keys
	}
	for key := range dict.Entries() {
		if text, ok := key.(starlark.String); ok && cty.NormalizeString(string(text)) == name {
			keys = append(keys, key)
		}
	}
	return keys
}

// hasOtherForms reports whether Unicode's NFC may have made r from something else,
// as it makes K from the Kelvin sign.
func hasOtherForms(r rune) bool { return r > unicode.MaxASCII || r == 'K' || r == ';' || r == '`' }
