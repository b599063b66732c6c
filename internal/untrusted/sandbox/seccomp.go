//go:build linux && (amd64 || arm64)

package sandbox

import (
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// What the filter does with a call.
const (
	allow       = unix.SECCOMP_RET_ALLOW
	refuse      = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	fakeSuccess = unix.SECCOMP_RET_ERRNO // succeeds, and does nothing
	// unknown makes the C library fall back on an older call.
	unknown = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

// Offsets in the kernel's struct seccomp_data. On both architectures an
// argument's low half comes first, and each argument tested here is 32 bits wide.
const (
	numberOffset    = 0
	archOffset      = 4
	argumentsOffset = 16
)

// A rule is the code that decides some calls. Every path through it returns.
type rule struct {
	calls []uint32
	code  []unix.SockFilter
}

func always(action uint32, calls ...uint32) rule {
	return rule{calls, []unix.SockFilter{ret(action)}}
}

// only allows a call whose argument, under mask, is one of values.
func only(call, argument, mask uint32, values ...uint32) rule {
	code := []unix.SockFilter{load(argumentsOffset + 8*argument), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask}}
	for _, value := range values {
		code = append(code, when(value, ret(allow))...)
	}
	return rule{[]uint32{call}, append(code, ret(refuse))}
}

func oneOf(call, argument uint32, values ...uint32) rule {
	return only(call, argument, math.MaxUint32, values...)
}

// openRule refuses the flags under which Landlock would not ask for the right
// to write: truncating a file opened to read, and the mode that does neither.
func openRule(call, flagsArgument uint32) rule {
	return only(call, flagsArgument, unix.O_ACCMODE|unix.O_TRUNC,
		unix.O_RDONLY, unix.O_WRONLY, unix.O_RDWR, unix.O_WRONLY|unix.O_TRUNC, unix.O_RDWR|unix.O_TRUNC)
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func ret(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

// when runs code if the loaded word is value, and skips it otherwise.
func when(value uint32, code ...unix.SockFilter) []unix.SockFilter {
	return append([]unix.SockFilter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(code))}}, code...)
}

func restrictCalls() error {
	// Another architecture's calls, such as 32-bit ones, have other numbers.
	filter := []unix.SockFilter{
		load(archOffset),
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1},
		ret(unix.SECCOMP_RET_KILL_PROCESS),
		load(numberOffset),
	}
	for _, r := range slices.Concat(commonRules(), archRules()) {
		for _, call := range r.calls {
			filter = append(filter, when(call, r.code...)...)
		}
	}
	filter = append(filter, ret(unknown))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Without SPEC_ALLOW, kernels before 5.16 slow the whole build down.
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
