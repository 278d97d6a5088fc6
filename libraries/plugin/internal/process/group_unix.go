//go:build unix

package process

import (
	"os/exec"
	"strconv"
	"syscall"
)

// A group is a provider with all that it starts, out of reach of the terminal's signals.
type group struct {
	pid   int
	guard *exec.Cmd // nil on a system without a shell
}

// guardScript waits on a pipe that only the engine can write to, so it wakes when
// the engine dies, however that happens.
const guardScript = `read _; kill -s KILL -- "-$1"; rm -rf -- "$2"`

func startGroup(cmd *exec.Cmd, socketDir string) (*group, error) {
	// In a mere background group, a helper that prompts on the terminal would be
	// suspended for ever. In a new session it fails instead.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := &group{pid: cmd.Process.Pid}
	guard := exec.Command("/bin/sh", "-c", guardScript, "engine-provider-guard", strconv.Itoa(g.pid), socketDir)
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	guard.Env = []string{"PATH=/usr/bin:/bin"}
	if _, err := guard.StdinPipe(); err == nil && guard.Start() == nil {
		g.guard = guard
	}
	return g, nil
}

// kill ignores errors: they mean that the processes have ended already.
func (g *group) kill() {
	_ = syscall.Kill(-g.pid, syscall.SIGKILL)
	if g.guard != nil {
		_ = g.guard.Process.Kill()
		_ = g.guard.Wait()
	}
}
