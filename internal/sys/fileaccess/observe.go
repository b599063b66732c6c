//go:build linux && (amd64 || arm64)

package fileaccess

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id            uint64
	thread, flags uint32
	call, arch    uint32
	address       uint64
	arguments     [6]uint64
}

type response struct {
	id           uint64
	value        int64
	errno, flags uint32
}

// maxThreads bounds how many are kept open.
const maxThreads = 64

// isSystemPath reports whether what is at a path changes by itself, or is no file.
func isSystemPath(path string) bool {
	top, rest, _ := strings.Cut(strings.TrimLeft(path, "/"), "/")
	return top == "proc" || top == "sys" || top == "dev" && !strings.HasPrefix(rest, "shm/")
}

// Observe changes a command that has not started, so that see is called before each access, one at a time.
// Where the system does not allow that, it is never called. Call stop once the command has ended.
func Observe(cmd *exec.Cmd, see func(Event)) (stop func(), err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = unix.SetsockoptInt(ends[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1)
	}
	if err != nil {
		return nil, err
	}
	theirs, o := os.NewFile(uintptr(ends[1]), "observer"), &observer{see: see, threads: map[uint32]*thread{}}
	cmd.Path, cmd.Env, cmd.ExtraFiles = thisProgram, append(cmd.Environ(), programVariable+"="+cmd.Path), []*os.File{theirs}
	var served sync.WaitGroup
	served.Go(func() { o.serve(ends[0]) })
	return func() {
		_ = theirs.Close()
		served.Wait()
	}, nil
}

type observer struct {
	see     func(Event)
	command int
	threads map[uint32]*thread
}

// serve reports each access until the other end of the socket is closed.
func (o *observer) serve(socket int) {
	defer unix.Close(socket)
	listener := o.receive(socket)
	if listener == none {
		return
	}
	file := os.NewFile(uintptr(listener), "listener")
	defer file.Close()
	defer o.forgetThreads()
	// From Linux 6.6 on, this keeps the two sides on one processor.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	if isStillUsed := answer(listener, socket, o.report); isStillUsed {
		handOver(file)
	}
}

// answer lets each call go on, until the last process with the filter has ended or the other end of the socket is closed.
func answer(listener, socket int, report func(notification)) (isStillUsed bool) {
	for waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(socket)}}; ; {
		if _, err := unix.Poll(waiting, -1); err != nil {
			continue
		}
		if isUsed := waiting[0].Revents&^unix.POLLIN == 0; !isUsed || waiting[1].Revents != 0 {
			return isUsed
		}
		// Either fails if a signal has interrupted the call meanwhile.
		var n notification
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno == 0 {
			report(n)
			reply := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
		}
	}
}

// receive waits for the launcher's listener, and notes its process.
func (o *observer) receive(socket int) (listener int) {
	control := make([]byte, unix.CmsgSpace(4)+unix.CmsgSpace(unix.SizeofUcred))
	_, size, _, _, _ := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:max(size, 0)])
	listener = none
	for _, message := range messages {
		if sender, err := unix.ParseUnixCredentials(&message); err == nil {
			o.command = int(sender.Pid)
		} else if files, err := unix.ParseUnixRights(&message); err == nil {
			listener = files[0]
		}
	}
	return listener
}

func (o *observer) forgetThreads() {
	for _, t := range o.threads {
		_ = t.memory.Close()
	}
	clear(o.threads)
}

func (o *observer) report(n notification) {
	events, isKnown := o.threads[n.thread].events(n)
	if !isKnown {
		if len(o.threads) >= maxThreads || o.threads[n.thread] != nil {
			o.forgetThreads()
		}
		o.threads[n.thread] = openThread(n.thread, o.command)
		if events, isKnown = o.threads[n.thread].events(n); !isKnown {
			events = []Event{{Kind: Unknown, Job: o.threads[n.thread].job}}
		}
	}
	if n.call == unix.SYS_EXECVE || n.call == unix.SYS_EXECVEAT {
		events = o.threads[n.thread].withInterpreters(events)
		// After a vfork, the old memory lives on in the parent.
		o.forgetThreads()
	}
	for _, event := range events {
		o.see(event)
	}
}

// events returns the accesses of a call, if the thread is still the one that was opened.
func (t *thread) events(n notification) (events []Event, isKnown bool) {
	if t == nil || n.arch != auditArch {
		return nil, false
	}
	for _, o := range calls[n.call] {
		path, isKnown := t.path(o, n.arguments)
		if !isKnown {
			return nil, false
		}
		kinds := []Kind{o.kind}
		if o.flags != none {
			kinds = kindsOfOpen(n.arguments[o.flags])
		}
		for _, kind := range kinds {
			if path != "" && !isSystemPath(path) {
				events = append(events, Event{path, kind, t.job})
			}
		}
	}
	return events, true
}
