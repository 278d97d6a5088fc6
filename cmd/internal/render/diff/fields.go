package diff

import (
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/render/value"
)

// fields compares two maps or objects. Of what is unchanged it shows only the
// fields that tell a reader which object this is.
func (d *differ) fields(at spot, before, after *value.Value) {
	isMap := before.Kind == value.Map || after.Kind == value.Map
	get := func(key string) (old, now *value.Value) {
		old = before.Get(key)
		now = after.Get(key)
		if isMap || d.literal {
			return old, now
		}
		return unset(old), unset(now)
	}
	// An element needs its own fields to be told from its neighbours, whichever object holds it.
	orients := !d.anonymous || at.listed
	var keys []string
	changed := map[string]bool{}
	folded := 0
	for _, key := range union(before.Keys, after.Keys) {
		old, now := get(key)
		switch {
		case len(at.below(key).forces) > 0 || !same(old, now) && (isMap || !d.noise(old, now)):
			keys = append(keys, key)
			changed[key] = true
		case orients && (identifies(key, now) || at.member && d.short(now)):
			keys = append(keys, key)
		case isMap || !now.Empty():
			folded++
		}
	}
	column := newColumn(keys, isMap)
	for _, key := range keys {
		old, now := get(key)
		here := d.field(at, key, column.label(key))
		switch {
		case !changed[key] && d.hides(old):
			d.leaf(here, Keep, d.mask(old))
		case !changed[key]:
			d.whole(here, Keep, now)
		case old == nil && now == nil:
			d.unsaid.secret = true
			d.leaf(here, Change, "(write-only value)")
		default:
			d.change(here, old, now)
		}
	}
	if d.anonymous {
		d.unsaid.context = true
		return
	}
	if isMap {
		d.fold(at, folded, "key")
	} else {
		d.fold(at, folded, "attribute")
	}
}

// union merges sorted keys. Two versions of an object mostly have the same ones.
func union(a, b []string) []string {
	if slices.Equal(a, b) {
		return a
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (d *differ) noise(old, now *value.Value) bool {
	blank := func(v *value.Value) bool { return v.Empty() || v.Kind == value.String && v.Text == "" }
	return d.FoldBlanks && !d.literal && blank(old) && blank(now)
}

func (d *differ) short(v *value.Value) bool {
	if v == nil || v.Zero() {
		return false
	}
	shown, fits := d.inline(v)
	return fits && len(shown) <= shortList
}

func identifies(key string, v *value.Value) bool {
	if v == nil || v.Kind != value.String || v.Text == "" || multiline(v.Text) {
		return false
	}
	switch strings.ToLower(key) {
	case "id", "name", "key", "sid", "path", "filename":
		return true
	}
	return false
}
