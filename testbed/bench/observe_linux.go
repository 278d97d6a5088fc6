package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	sampleEvery = 20 * time.Millisecond
	clockTick   = 10 * time.Millisecond // the unit of /proc/PID/stat
)

// observe runs cmd, whatever its exit status, and returns what it cost.
func observe(cmd *exec.Cmd) (s sample, err error) {
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return s, err
	}
	pid := strconv.Itoa(cmd.Process.Pid)
	exited := make(chan struct{})
	sampled := make(chan sample)
	go func() { sampled <- sampleMemory(pid, exited) }()

	// Until it is reaped, the process still tells its own time from its children's.
	for {
		err = unix.Waitid(unix.P_PID, cmd.Process.Pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			break
		}
	}
	wall := time.Since(start)
	close(exited)
	s = <-sampled
	s.wall = wall
	if fields := statFields(pid); fields != nil {
		s.ownCPU = ticks(fields[11]) + ticks(fields[12])
		s.providerCPU = ticks(fields[13]) + ticks(fields[14])
	}
	_ = cmd.Wait() // the caller judges the exit status
	return s, err
}

// cpuSoFar returns the CPU time that a running process has used.
func cpuSoFar(pid string) (time.Duration, error) {
	fields := statFields(pid)
	if fields == nil {
		return 0, errors.New("process " + pid + " has ended")
	}
	return ticks(fields[11]) + ticks(fields[12]), nil
}

// statFields returns a process's stat from its state on, or nil if it is gone.
func statFields(pid string) []string {
	data, _ := os.ReadFile("/proc/" + pid + "/stat")
	if fields := strings.Fields(string(data)[strings.LastIndex(string(data), ")")+1:]); len(fields) > 14 {
		return fields
	}
	return nil
}

func ticks(text string) time.Duration {
	n, _ := strconv.Atoi(text)
	return time.Duration(n) * clockTick
}

// sampleMemory finds the peak of the process, and the greatest sum of the peaks
// of the children that it had at one time.
func sampleMemory(pid string, exited <-chan struct{}) (s sample) {
	seen := map[string]bool{}
	isChild := map[string]bool{}
	for {
		select {
		case <-exited:
			return s
		case <-time.After(sampleEvery):
		}
		var children int64
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			name := entry.Name()
			if !seen[name] && name[0] <= '9' {
				// A new child is not counted yet: until exec it shows its parent's memory.
				seen[name] = true
				fields := statFields(name)
				isChild[name] = fields != nil && fields[1] == pid
			} else if isChild[name] {
				children += peakBytes(name)
			}
		}
		s.ownBytes = max(s.ownBytes, peakBytes(pid))
		s.providerBytes = max(s.providerBytes, children)
	}
}

func peakBytes(pid string) int64 {
	data, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(data), "VmHWM:")
	text, _, _ := strings.Cut(rest, "kB")
	kilobytes, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return kilobytes << 10
}
