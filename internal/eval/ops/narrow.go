package ops

import (
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"go.starlark.net/starlark"
)

// minNarrowed is the size from which a collection is worth narrowing.
const minNarrowed = 16

// narrow returns a function and a first argument that give the same result as name
// does on args, without the elements that cannot matter. The argument is nil if there
// is nothing to leave out.
func narrow(name string, args starlark.Tuple) (string, starlark.Value) {
	top, marks := Top(args[0])
	if !HoldsElements(top) || starlark.Len(top) < minNarrowed {
		return name, nil
	}
	var first starlark.Value
	switch {
	case name == "length" && len(args) == 1:
		return "tonumber", Mark(starlark.MakeInt(starlark.Len(top)), marks)
	case name == "element" && len(args) == 2:
		first = onlyElement(top, args[1])
	case name == "lookup" && len(args) >= 2:
		first = onlyEntry(top, args[1])
	case name == "contains" && len(args) == 2:
		first = onlyMatch(top, args[1])
	}
	if first == nil {
		return name, nil
	}
	return name, Mark(first, marks)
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

// onlyMatch keeps of a list of strings the one that is wanted, or else any other. Comparing
// them here is hundreds of times as quick as converting them.
func onlyMatch(list, wanted starlark.Value) starlark.Value {
	items, isList := list.(starlark.Indexable)
	top, _ := Top(wanted)
	if !isList || top != nil && !isNormalText(top) {
		return nil
	}
	kept := items.Index(0)
	for i := range items.Len() {
		item := items.Index(i)
		if !isNormalText(item) {
			return nil
		}
		if item == top {
			kept = item
		}
	}
	return starlark.Tuple{kept}
}

// isNormalText reports whether v is a string that converting leaves as it is.
func isNormalText(v starlark.Value) bool {
	text, ok := v.(starlark.String)
	if !ok {
		return false
	}
	for i := range len(text) {
		if text[i] > unicode.MaxASCII {
			return utf8.ValidString(string(text)) && cty.NormalizeString(string(text)) == string(text)
		}
	}
	return true
}

func onlyEntry(from, key starlark.Value) starlark.Value {
	dict, ok := from.(*starlark.Dict)
	if !ok {
		return nil
	}
	kept := new(starlark.Dict)
	top, _ := Top(key)
	if top == nil {
		return kept
	}
	name, err := fieldName(top)
	if err != nil {
		return nil
	}
	for _, spelling := range spellings(dict, name) {
		if v, found, _ := dict.Get(spelling); found {
			_ = kept.SetKey(spelling, v) // it was a key before
		}
	}
	return kept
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
