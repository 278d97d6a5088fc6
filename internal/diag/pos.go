package diag

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A Pos is a place in a source file. File is relative to the project, with
// forward slashes. Line and Col start at 1, and Col counts characters.
type Pos struct {
	File      string
	Line, Col int32
}

// IsZero reports whether p names no place.
func (p Pos) IsZero() bool { return p == Pos{} }

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Col == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

// Compare orders positions by file, line and column.
func (p Pos) Compare(o Pos) int {
	return cmp.Or(cmp.Compare(p.File, o.File), cmp.Compare(p.Line, o.Line), cmp.Compare(p.Col, o.Col))
}

// MarshalText puts the numbers first, since a file name may hold anything.
func (p Pos) MarshalText() ([]byte, error) {
	out := strconv.AppendInt(make([]byte, 0, len(p.File)+12), int64(p.Line), 10)
	out = strconv.AppendInt(append(out, ':'), int64(p.Col), 10)
	return append(append(out, ':'), p.File...), nil
}

// UnmarshalText reads the form of [Pos.MarshalText].
func (p *Pos) UnmarshalText(text []byte) error {
	lineText, rest, _ := strings.Cut(string(text), ":")
	colText, file, ok := strings.Cut(rest, ":")
	line, lineErr := strconv.ParseInt(lineText, 10, 32)
	col, colErr := strconv.ParseInt(colText, 10, 32)
	if !ok || lineErr != nil || colErr != nil {
		return fmt.Errorf("bad source position %q", text)
	}
	*p = Pos{file, int32(line), int32(col)}
	return nil
}
