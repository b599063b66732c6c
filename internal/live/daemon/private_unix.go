//go:build unix

package daemon

import (
	"os"
	"syscall"
)

func isPrivate(info os.FileInfo) bool {
	return info.Mode().Perm()&0o077 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}
