//go:build !linux

package cli

func calmWakeups() {}
