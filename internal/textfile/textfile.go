// Package textfile reads the files that people write, however their editor saved them.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/engine/engine/internal/diag"
)

// MaxSize bounds a source file, in bytes.
const MaxSize = 16 << 20

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read returns the text of the file at path, as [Decode] gives it.
func Read(path string) (string, error) { return ReadAs(path, path) }

// ReadAs is [Read] with the name that diagnostics give the file.
func ReadAs(path, name string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if err != nil {
		return "", err
	}
	return Decode(name, data)
}

// An Overlay gives the text that an editor holds for the file at a path, if it holds any.
type Overlay func(path string) (text string, ok bool)

// ReadAs is the package's [ReadAs], for which the overlay comes before the disk. It may be nil.
func (o Overlay) ReadAs(path, name string) (string, error) {
	if o != nil {
		if text, ok := o(path); ok {
			return Decode(name, []byte(text))
		}
	}
	return ReadAs(path, name)
}

// Decode turns UTF-8, or UTF-16 with a byte-order mark, into text without the
// mark and with "\n" for every line ending. Anything else is a diagnostic.
func Decode(name string, data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", diag.Errorf(diag.Pos{File: name}, "file-too-large",
			"the file is over the source file size limit of %d MiB", MaxSize>>20).WithHint("Split it into smaller files.")
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if nul := bytes.IndexByte(text, 0); nul >= 0 {
		return "", notText(name, text[:nul], "a NUL byte, so it is binary, UTF-32, or UTF-16 without a byte-order mark")
	}
	if err != nil {
		return "", notText(name, text, "bytes that are not UTF-8")
	}
	return newlines.Replace(string(text)), nil
}

// WithoutMark returns text without a leading byte-order mark.
func WithoutMark(text string) string { return strings.TrimPrefix(text, "\ufeff") }

func notText(name string, before []byte, what string) error {
	return &diag.Diagnostic{
		Pos:     diag.Pos{File: name, Line: int32(bytes.Count(before, []byte("\n")) + 1)},
		Code:    "bad-encoding",
		Summary: fmt.Sprintf("the file holds %s", what),
		Hint:    "Save it as UTF-8.",
	}
}
