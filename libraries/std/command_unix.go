//go:build unix

package std

import (
	"os"
	"os/exec"
	"syscall"
)

const defaultShell = "/bin/sh"

// isolate starts a session, not only a group: without a terminal, a command that
// asks for a password fails, where a background group would be stopped for good.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func endGroup(leader *os.Process, force bool) error {
	if force {
		return syscall.Kill(-leader.Pid, syscall.SIGKILL)
	}
	return syscall.Kill(-leader.Pid, syscall.SIGTERM)
}
