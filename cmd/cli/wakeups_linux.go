package cli

import (
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// calmWakeups lets the kernel end sleeps a little late, here and in providers. A Go
// program that is often idle for a moment wakes its monitor thread every 70 µs,
// which takes a tenth of a run on two busy cores. A failure only costs that time.
func calmWakeups() {
	if _, _, errno := syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0); errno == 0 {
		return
	}
	// With cgo that cannot reach the monitor. Batch threads do wake, but interrupt nobody.
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attr, err := unix.SchedGetAttr(id, 0); err == nil && attr.Policy == unix.SCHED_NORMAL {
			_ = unix.SchedSetAttr(id, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: attr.Nice}, 0)
		}
	}
}
