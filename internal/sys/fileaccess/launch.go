//go:build linux && (amd64 || arm64)

package fileaccess

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The launcher is a second copy of this program, which installs the filter and then becomes the one that programVariable names.
// It inherits a socket that leads to the observer. A copy with answerVariable inherits a listener instead.
const (
	thisProgram     = "/proc/self/exe"
	programVariable = "FORMAL_OBSERVED_PROGRAM"
	answerVariable  = "FORMAL_ANSWERS_LISTENER"
	inheritedFile   = 3
)

// Taking over before main lets any program that imports the package serve as its own launcher.
func init() {
	if os.Getenv(answerVariable) != "" {
		answer(inheritedFile, none, func(notification) {})
		os.Exit(0)
	}
	program := os.Getenv(programVariable)
	if program == "" {
		return
	}
	_ = os.Unsetenv(programVariable)
	runtime.LockOSThread()
	unix.CloseOnExec(inheritedFile)
	// Where the system allows no filter, the command runs unobserved.
	if listener, err := installFilter(); err == nil {
		_ = unix.Sendmsg(inheritedFile, []byte{0}, unix.UnixRights(listener), nil, 0)
	}
	err := syscall.Exec(program, os.Args, os.Environ())
	fmt.Fprintf(os.Stderr, "run %s: %v\n", program, err)
	os.Exit(126)
}

// handOver starts a process that answers for those that outlive the command, such as a compiler's cache server.
// No filter can be removed, and with no listener they could open no file.
func handOver(listener *os.File) {
	cmd := &exec.Cmd{Path: thisProgram, Args: os.Args[:1], Dir: "/", Env: []string{answerVariable + "=1"}, ExtraFiles: []*os.File{listener}}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err == nil {
		go func() { _ = cmd.Wait() }()
	}
}

// installFilter makes each call that takes a path, and any of another architecture, wait for an answer on the listener.
func installFilter() (listener int, err error) {
	const numberOffset, archOffset = 0, 4
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	notify := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}
	filter := []unix.SockFilter{load(archOffset), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1}, notify, load(numberOffset)}
	for number := range calls {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: number, Jf: 1}, notify)
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	// TSYNC_ESRCH does nothing here but fail before Linux 5.7, which may be too old to let a call go on.
	const always = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// From Linux 5.19 on, a signal need not interrupt a call that is being handled.
	for _, flags := range []uintptr{always | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, always} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		if errno == 0 {
			return int(fd), nil
		}
		err = errno
	}
	return 0, err
}
