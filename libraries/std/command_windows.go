package std

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

const defaultShell = "cmd"

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	// cmd.exe does not read the quoting that every other program does.
	if len(cmd.Args) == 3 && isCmd(cmd.Args[0]) && strings.EqualFold(cmd.Args[1], "/C") {
		cmd.SysProcAttr.CmdLine = syscall.EscapeArg(cmd.Args[0]) + ` /S /C "` + cmd.Args[2] + `"`
	}
}

// endGroup ends the tree at once, while its leader still links it together.
func endGroup(leader *os.Process, force bool) error {
	if force {
		return nil
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}
