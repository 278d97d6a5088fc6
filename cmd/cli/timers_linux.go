package cli

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// relaxTimers lets the kernel end sleeps a little late, here and in providers. A Go
// program that is often idle for a moment wakes its monitor thread every 70 µs,
// which takes a seventh of a run on two busy cores. It has no effect with cgo.
func relaxTimers() {
	_, _, _ = syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0)
}
