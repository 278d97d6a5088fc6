// Package value is the one form in which values are shown, whether they come
// from a plan, from stored JSON or from a document inside a string.
package value

import (
	"hash/maphash"
	"math/big"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// A Kind says what a [Value] is.
type Kind uint8

// The kinds of [Value].
const (
	Null Kind = iota
	Unknown
	Ephemeral // stands for an argument that no plan may hold
	Bool
	Number
	String
	List
	Set
	Map
	Object // has a fixed set of fields, so a null one is simply unset
)

// A Value is a tree without types. A nil *Value is absent.
type Value struct {
	Kind Kind
	// Secret is set where the value is marked. Hidden is set there and wherever
	// else showing the value would give a secret away; see [Conceal].
	Secret, Hidden bool
	Sketch         Sketch   // of a String
	Text           string   // of a Bool, Number or String
	Keys           []string // of a Map or Object, sorted
	Items          []*Value // elements, or the value of each key

	sum uint64
}

// Of converts v. It returns nil for cty.NilVal.
func Of(v cty.Value) *Value {
	if v.Type() == cty.NilType {
		return nil
	}
	out := &Value{}
	out.fill(v)
	return out
}

func (v *Value) fill(from cty.Value) {
	if from.IsMarked() {
		from, _ = from.Unmark()
		v.Secret = true
		v.Hidden = true
	}
	switch ty := from.Type(); {
	case !from.IsKnown():
		v.Kind = Unknown
	case from.IsNull():
	case ty == cty.String:
		v.Kind = String
		v.Text = from.AsString()
	case ty == cty.Number:
		v.Kind = Number
		v.Text = number(from.AsBigFloat())
	case ty == cty.Bool:
		v.Kind = Bool
		v.Text = strconv.FormatBool(from.True())
	case ty.IsObjectType():
		v.fillObject(from)
	case from.CanIterateElements():
		v.fillElements(from)
	}
}

// makeItems allocates n items in one piece, since a large plan has millions.
func (v *Value) makeItems(n int) {
	items := make([]Value, n)
	v.Items = make([]*Value, n)
	for i := range items {
		v.Items[i] = &items[i]
	}
}

// fillObject avoids cty's iterator, which makes a value of each name.
func (v *Value) fillObject(from cty.Value) {
	types := from.Type().AttributeTypes()
	v.Kind = Object
	v.Keys = make([]string, 0, len(types))
	for name := range types {
		v.Keys = append(v.Keys, name)
	}
	slices.Sort(v.Keys)
	v.makeItems(len(v.Keys))
	for i, name := range v.Keys {
		v.Items[i].fill(from.GetAttr(name))
	}
}

func (v *Value) fillElements(from cty.Value) {
	n := from.LengthInt()
	switch ty := from.Type(); {
	case ty.IsMapType():
		v.Kind = Map
		v.Keys = make([]string, n)
	case ty.IsSetType():
		v.Kind = Set
	default:
		v.Kind = List
	}
	if n == 0 {
		return
	}
	v.makeItems(n)
	it := from.ElementIterator()
	for i := 0; it.Next(); i++ {
		key, element := it.Element()
		if v.Kind == Map {
			v.Keys[i] = key.AsString()
		}
		v.Items[i].fill(element)
	}
}

func number(f *big.Float) string {
	if i, accuracy := f.Int64(); accuracy == big.Exact {
		return strconv.FormatInt(i, 10)
	}
	return f.Text('f', -1)
}

// IsNull reports whether v is null or absent.
func (v *Value) IsNull() bool { return v == nil || v.Kind == Null }

// Keyed reports whether v is a map or an object.
func (v *Value) Keyed() bool { return v != nil && (v.Kind == Map || v.Kind == Object) }

// Sequence reports whether v is a list or a set.
func (v *Value) Sequence() bool { return v != nil && (v.Kind == List || v.Kind == Set) }

// Empty reports whether v is null, absent or a container without elements.
func (v *Value) Empty() bool { return v.IsNull() || v.Kind >= List && len(v.Items) == 0 }

// Zero reports whether v is empty, "", 0 or false.
func (v *Value) Zero() bool {
	return v.Empty() || v.Kind == String && v.Text == "" || v.Kind == Number && v.Text == "0" || v.Kind == Bool && v.Text == "false"
}

// Get returns the value under key, or nil.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	if i, found := slices.BinarySearch(v.Keys, key); found {
		return v.Items[i]
	}
	return nil
}

// At returns element i of a list, or nil.
func (v *Value) At(i int) *Value {
	if !v.Sequence() || i < 0 || i >= len(v.Items) {
		return nil
	}
	return v.Items[i]
}

// Step returns the part that one step of a path leads to, or nil.
func (v *Value) Step(step cty.PathStep) *Value {
	name, ok := StepName(step)
	if !ok || v == nil || v.Kind == Set {
		return nil
	}
	if i, err := strconv.Atoi(name); err == nil && v.Kind == List {
		return v.At(i)
	}
	return v.Get(name)
}

// StepName returns a step's attribute, key or index as text. It fails for a step
// into a set.
func StepName(step cty.PathStep) (string, bool) {
	if attr, ok := step.(cty.GetAttrStep); ok {
		return attr.Name, true
	}
	index, _ := step.(cty.IndexStep)
	key := Of(index.Key)
	if key == nil || key.Secret || key.Kind != String && key.Kind != Number {
		return "", false
	}
	return key.Text, true
}

// Any reports whether test holds for v or any part of it.
func (v *Value) Any(test func(*Value) bool) bool {
	return v != nil && (test(v) || slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Any(test) }))
}

// HasUnknown reports whether any part of v is unknown.
func (v *Value) HasUnknown() bool { return v.Any(func(p *Value) bool { return p.Kind == Unknown }) }

// HasHidden reports whether any part of v is hidden.
func (v *Value) HasHidden() bool { return v.Any(func(p *Value) bool { return p.Hidden }) }

// Equal reports whether a and b are known to hold the same, marks apart.
func Equal(a, b *Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind != Unknown && a.Sketch == NoSketch && b.Sketch == NoSketch && a.Sum() == b.Sum() && a.shape() == b.shape() && a.Text == b.Text &&
		slices.Equal(a.Keys, b.Keys) && slices.EqualFunc(a.Items, b.Items, Equal)
}

// shape ignores the differences that conversion makes and a reader cannot see.
func (v *Value) shape() Kind {
	switch v.Kind {
	case Object:
		return Map
	case Set:
		return List
	}
	return v.Kind
}

var seed = maphash.MakeSeed()

// Sum returns a hash that equal values share.
func (v *Value) Sum() uint64 {
	if v.sum == 0 {
		v.sum = maphash.String(seed, v.Text) + uint64(v.shape())
		for i, item := range v.Items {
			next := [3]uint64{v.sum, item.Sum()}
			if v.Keyed() {
				next[2] = maphash.String(seed, v.Keys[i])
			}
			v.sum = maphash.Comparable(seed, next)
		}
	}
	return v.sum
}
