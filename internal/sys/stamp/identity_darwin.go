package stamp

import (
	"io/fs"
	"syscall"
)

func identity(info fs.FileInfo) (inode uint64, changed int64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, stat.Ctimespec.Nano()
}

// Born returns when the file at path was created, which writing it again does not change, or 0 if that cannot be told.
func Born(path string) int64 {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return 0
	}
	return max(0, stat.Birthtimespec.Nano())
}
