package install

import (
	"io/fs"
	"syscall"
)

func fileID(info fs.FileInfo) uint64 {
	return uint64(info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
}
