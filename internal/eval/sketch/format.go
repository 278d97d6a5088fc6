package sketch

import (
	"regexp"
	"strings"
	"sync"
)

// An Operand says how much is known of what a format writes.
type Operand int

// The kinds of [Operand].
const (
	Known    Operand = iota // all of it
	Sketched                // it is a string with gaps
	Unknown                 // it is anything else
)

// verbs finds those of a script's "%" and of the function format. One that names its operand,
// as %[2]s and %(name)s do, leaves a lone percent sign.
var verbs = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(%|[-+# 0-9.]*[a-zA-Z])?`) })

// Format rewrites a format so that it copies all that is not known. It returns the positions
// of the operands that must be replaced by [Gap], and false if that is not possible.
//
// With a sketch, a known number and an unknown one, "%s/%04d:%d" becomes "%s/%04d:%s", and
// the last operand is to be replaced.
func Format(format string, operands []Operand) (rewritten string, gaps []int, ok bool) {
	next := 0
	ok = true
	rewritten = verbs().ReplaceAllStringFunc(format, func(verb string) string {
		if verb == "%%" {
			return verb
		}
		if verb == "%" || next == len(operands) {
			ok = false
			return verb
		}
		operand := operands[next]
		next++
		copies := len(verb) == 2 && strings.ContainsAny(verb, "svqr")
		if operand == Known || operand == Sketched && copies {
			return verb
		}
		gaps = append(gaps, next-1)
		return "%s"
	})
	return rewritten, gaps, ok && next == len(operands)
}
