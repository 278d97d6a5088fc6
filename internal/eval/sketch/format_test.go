package sketch

import (
	"slices"
	"testing"
)

func TestFormatCopiesWhatIsNotKnown(t *testing.T) {
	for _, c := range []struct {
		format   string
		operands []Operand
		want     string // empty if it cannot be sketched
		gaps     []int
	}{
		{"%s/%04d:%d", []Operand{Sketched, Known, Unknown}, "%s/%04d:%s", []int{2}},
		{"%q %q 100%%", []Operand{Sketched, Unknown}, "%q %s 100%%", []int{1}},
		{"%-8s|%.2s|%#v", []Operand{Sketched, Sketched, Sketched}, "%s|%s|%s", []int{0, 1, 2}},
		{"%[2]s %[1]s", []Operand{Known, Unknown}, "", nil},
		{"%(name)s", []Operand{Unknown}, "", nil},
		{"%s %s", []Operand{Unknown}, "", nil},
		{"%s", []Operand{Known, Unknown}, "", nil},
	} {
		got, gaps, ok := Format(c.format, c.operands)
		if ok != (c.want != "") || ok && (got != c.want || !slices.Equal(gaps, c.gaps)) {
			t.Errorf("%q gave %q, %v, %t; want %q, %v", c.format, got, gaps, ok, c.want, c.gaps)
		}
	}
}
