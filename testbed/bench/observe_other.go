//go:build !linux

package main

import (
	"errors"
	"os/exec"
	"time"
)

var errNoProc = errors.New("measuring needs Linux's /proc")

func observe(*exec.Cmd) (sample, error) { return sample{}, errNoProc }

func cpuSoFar(string) (time.Duration, error) { return 0, errNoProc }
