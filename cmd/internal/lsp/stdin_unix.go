//go:build unix

package lsp

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// TakeStdin returns the standard input, and leaves an empty one in its place. Otherwise a
// script that reads /dev/stdin would take the editor's messages.
func TakeStdin() (*os.File, error) {
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer empty.Close()
	taken, err := unix.FcntlInt(uintptr(syscall.Stdin), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(taken), "standard input"), unix.Dup2(int(empty.Fd()), syscall.Stdin)
}
