//go:build !unix

package lsp

import "os"

// TakeStdin returns the standard input, for which a script has no path here.
func TakeStdin() (*os.File, error) { return os.Stdin, nil }
