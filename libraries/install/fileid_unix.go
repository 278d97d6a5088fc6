//go:build unix

package install

import (
	"io/fs"
	"syscall"
)

func fileID(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
