//go:build linux && (amd64 || arm64)

package sandbox

import "golang.org/x/sys/unix"

// commonRules say what a confined command may ask of the kernel. A call that
// no rule names does not exist for it: tracing, key rings, io_uring, System V
// IPC, mounts, truncation by name and the rest.
func commonRules() []rule {
	const escapeFlags = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
		unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_PARENT
	return []rule{
		// Memory and threads.
		always(allow, unix.SYS_FUTEX, unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MREMAP, unix.SYS_MPROTECT,
			unix.SYS_MADVISE, unix.SYS_MSYNC, unix.SYS_BRK, unix.SYS_MEMBARRIER, unix.SYS_RSEQ,
			unix.SYS_SET_ROBUST_LIST, unix.SYS_SET_TID_ADDRESS, unix.SYS_SCHED_YIELD),
		// Open files.
		always(allow, unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64,
			unix.SYS_PWRITE64, unix.SYS_PREADV, unix.SYS_PWRITEV, unix.SYS_LSEEK, unix.SYS_CLOSE,
			unix.SYS_CLOSE_RANGE, unix.SYS_DUP, unix.SYS_DUP3, unix.SYS_PIPE2, unix.SYS_FSTAT, unix.SYS_FSTATFS,
			unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_FTRUNCATE, unix.SYS_FALLOCATE, unix.SYS_FADVISE64,
			unix.SYS_FLOCK, unix.SYS_GETDENTS64, unix.SYS_SENDFILE, unix.SYS_COPY_FILE_RANGE),
		oneOf(unix.SYS_FCNTL, 1, unix.F_DUPFD, unix.F_DUPFD_CLOEXEC, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL,
			unix.F_SETFL, unix.F_GETLK, unix.F_SETLK, unix.F_SETLKW),
		oneOf(unix.SYS_IOCTL, 1, unix.TCGETS, unix.TIOCGWINSZ, unix.TIOCINQ, ioctlNonBlocking, ioctlCloseOnExec),
		// Paths: Landlock checks those calls that open or change something.
		openRule(unix.SYS_OPENAT, 2),
		always(allow, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_STATFS, unix.SYS_FACCESSAT,
			unix.SYS_FACCESSAT2, unix.SYS_READLINKAT, unix.SYS_GETCWD, unix.SYS_CHDIR, unix.SYS_FCHDIR,
			unix.SYS_UMASK, unix.SYS_MKDIRAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_LINKAT),
		// Not RENAME_WHITEOUT, which leaves a device behind.
		oneOf(unix.SYS_RENAMEAT2, 4, 0, unix.RENAME_NOREPLACE, unix.RENAME_EXCHANGE),
		// Landlock does not check these, and tools give up if they fail.
		always(fakeSuccess, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT),
		// Waiting and time.
		always(allow, unix.SYS_PPOLL, unix.SYS_PSELECT6, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL,
			unix.SYS_EPOLL_PWAIT, unix.SYS_EVENTFD2, unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP,
			unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_GETRES, unix.SYS_GETTIMEOFDAY, unix.SYS_TIMES,
			unix.SYS_SETITIMER, unix.SYS_RESTART_SYSCALL),
		// Its own processes, and the signals that they receive.
		only(unix.SYS_CLONE, 0, escapeFlags, 0),
		always(allow, unix.SYS_EXECVE, unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_WAIT4, unix.SYS_WAITID,
			unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_RT_SIGSUSPEND,
			unix.SYS_RT_SIGTIMEDWAIT, unix.SYS_SIGALTSTACK),
		oneOf(unix.SYS_PRLIMIT64, 0, 0),
		oneOf(unix.SYS_PRCTL, 0, unix.PR_SET_NAME, unix.PR_GET_NAME),
		// Questions about itself and the machine.
		always(allow, unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID, unix.SYS_GETPGID, unix.SYS_GETUID,
			unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETRESUID, unix.SYS_GETRESGID,
			unix.SYS_GETGROUPS, unix.SYS_GETRLIMIT, unix.SYS_GETRUSAGE, unix.SYS_GETRANDOM, unix.SYS_GETCPU,
			unix.SYS_SCHED_GETAFFINITY, unix.SYS_SYSINFO, unix.SYS_UNAME),
		// Named only so that the error says "not permitted". With no way out of
		// its process group, one signal ends a command and all that it started.
		always(refuse, unix.SYS_SOCKET, unix.SYS_SOCKETPAIR, unix.SYS_SETSID, unix.SYS_SETPGID,
			unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_SYMLINKAT, unix.SYS_MKNODAT),
	}
}

// FIONBIO and FIOCLEX, which package unix lacks.
const (
	ioctlNonBlocking = 0x5421
	ioctlCloseOnExec = 0x5451
)
