//go:build linux && (amd64 || arm64)

package fileaccess

import "golang.org/x/sys/unix"

// none stands for an argument that a call does not have.
const none = -1

// An operand is one path of a system call. It gives the places of the arguments that hold the folder where it starts, the path, and the flags of an open.
type operand struct {
	folder, path, flags int
	kind                Kind
}

func at(folder int, kind Kind) operand { return operand{folder, folder + 1, none, kind} }

func plain(path int, kind Kind) operand { return operand{none, path, none, kind} }

// calls holds the system calls that take a path, by number. What is moved or linked may be read under its new name.
var calls = withOlderCalls(map[uint32][]operand{
	unix.SYS_OPENAT:     {{0, 1, 2, Reads}},
	unix.SYS_OPENAT2:    {at(0, Reads)},
	unix.SYS_EXECVE:     {plain(0, Reads)},
	unix.SYS_EXECVEAT:   {at(0, Reads)},
	unix.SYS_NEWFSTATAT: {at(0, Looks)},
	unix.SYS_STATX:      {at(0, Looks)},
	unix.SYS_FACCESSAT:  {at(0, Looks)},
	unix.SYS_FACCESSAT2: {at(0, Looks)},
	unix.SYS_READLINKAT: {at(0, Looks)},
	unix.SYS_CHDIR:      {plain(0, Looks)},
	unix.SYS_UNLINKAT:   {at(0, Changes)},
	unix.SYS_MKDIRAT:    {at(0, Adds)},
	unix.SYS_SYMLINKAT:  {at(1, Adds)},
	unix.SYS_LINKAT:     {at(0, Reads), at(0, Changes), at(2, Adds)},
	unix.SYS_RENAMEAT:   {at(0, Reads), at(0, Changes), at(2, Replaces)},
	unix.SYS_RENAMEAT2:  {at(0, Reads), at(0, Changes), at(2, Replaces)},
})

// kindsOfOpen returns what an open with these flags does.
func kindsOfOpen(flags uint64) []Kind {
	switch mode := flags & unix.O_ACCMODE; {
	case flags&unix.O_PATH != 0:
		return []Kind{Looks}
	case flags&unix.O_EXCL != 0 && flags&unix.O_CREAT != 0:
		return []Kind{Adds}
	case flags&unix.O_TRUNC != 0 && mode != unix.O_RDONLY:
		return []Kind{Replaces}
	case mode == unix.O_WRONLY:
		return []Kind{Creates}
	case mode == unix.O_RDWR:
		return []Kind{Reads, Creates}
	}
	return []Kind{Reads}
}
