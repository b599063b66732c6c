package fileaccess

import (
	"maps"

	"golang.org/x/sys/unix"
)

const auditArch = unix.AUDIT_ARCH_X86_64

func withOlderCalls(calls map[uint32][]operand) map[uint32][]operand {
	maps.Copy(calls, map[uint32][]operand{
		unix.SYS_OPEN:     {{none, 0, 1, Reads}},
		unix.SYS_CREAT:    {plain(0, Replaces)},
		unix.SYS_STAT:     {plain(0, Looks)},
		unix.SYS_LSTAT:    {plain(0, Looks)},
		unix.SYS_ACCESS:   {plain(0, Looks)},
		unix.SYS_READLINK: {plain(0, Looks)},
		unix.SYS_UNLINK:   {plain(0, Changes)},
		unix.SYS_MKDIR:    {plain(0, Adds)},
		unix.SYS_RMDIR:    {plain(0, Changes)},
		unix.SYS_SYMLINK:  {plain(1, Adds)},
		unix.SYS_LINK:     {plain(0, Reads), plain(0, Changes), plain(1, Adds)},
		unix.SYS_RENAME:   {plain(0, Reads), plain(0, Changes), plain(1, Replaces)},
	})
	return calls
}
