package quick

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/zclconf/go-cty/cty"
)

// A Recent keeps what was computed from the last few lists of values. It never looks into a
// collection, so asking about a large one is as quick as about a small one. It is safe for
// concurrent use.
type Recent[V any] struct {
	mu sync.Mutex
	// entries is a ring, in which next is the oldest. It has several places because
	// the instances of a few modules are evaluated at once.
	entries [8]*recentEntry[V]
	next    int
}

type recentEntry[V any] struct {
	from   []cty.Value
	once   sync.Once
	result V
}

// Get returns what compute gives or gave for from. When it meets those values for the first
// time it only notes them and returns false, so that a result which is used once is not kept.
func (r *Recent[V]) Get(from []cty.Value, compute func() V) (result V, ok bool) {
	entry := r.findOrNote(from)
	if entry == nil {
		return result, false
	}
	entry.once.Do(func() { entry.result = compute() })
	return entry.result, true
}

func (r *Recent[V]) findOrNote(from []cty.Value) *recentEntry[V] {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range r.entries {
		if entry != nil && slices.EqualFunc(entry.from, from, same) {
			return entry
		}
	}
	r.entries[r.next] = &recentEntry[V]{from: from}
	r.next = (r.next + 1) % len(r.entries)
	return nil
}

// same reports whether a and b are equal scalars or copies of one value, and have the
// same marks. Equal collections that were made apart are not the same.
func same(a, b cty.Value) bool {
	if a.IsMarked() || b.IsMarked() {
		if !a.HasSameMarks(b) {
			return false
		}
		a, _ = a.Unmark()
		b, _ = b.Unmark()
	}
	switch {
	case representation(a) == representation(b):
		return true
	case !a.Type().IsPrimitiveType() || !a.IsKnown() || a.IsNull() || !a.RawEquals(b):
		return false
	case a.Type() == cty.Number:
		// Precision and the sign of zero can show in a result.
		x, y := a.AsBigFloat(), b.AsBigFloat()
		return x.Cmp(y) == 0 && x.Prec() == y.Prec() && x.Signbit() == y.Signbit()
	}
	return true
}

type valueBytes [unsafe.Sizeof(cty.Value{})]byte

// representation returns the pointers that make up v, since cty cannot be asked whether two
// values are one. Comparing them is sound: what they point at never changes, no pointer is made
// from the bytes, and an entry keeps its values alive, so no other value can get their address.
func representation(v cty.Value) valueBytes {
	return *(*valueBytes)(unsafe.Pointer(&v))
}
